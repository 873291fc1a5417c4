# Needs PLANTED_API_KEY and REDIS_PASSWORD (letters and digits), in the environment or in .env.
x-planted: &planted
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on: [redis]

services:
  redis:
    image: redis:7.4
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set REDIS_PASSWORD}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      - --rdbcompression
      - "no"
      - --maxmemory-policy
      - noeviction
    volumes:
      - data:/data

  api:
    <<: *planted
    command: [api, --host, 0.0.0.0, --port, "8000"]
    environment:
      PLANTED_REDIS_URL: redis://:${REDIS_PASSWORD}@redis:6379/0
      PLANTED_API_KEY: ${PLANTED_API_KEY:?set PLANTED_API_KEY}
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *planted
    command: [worker, --concurrency, "1"]
    environment:
      PLANTED_REDIS_URL: redis://:${REDIS_PASSWORD}@redis:6379/0

volumes:
  data:
