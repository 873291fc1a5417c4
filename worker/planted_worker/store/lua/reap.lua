-- Take back expired leases, replace lost messages, and delete what has expired.
local hints = {}

for _, token in ipairs(call('ZRANGE', key('leases'), '-inf', now, 'BYSCORE', 'LIMIT', 0, 100)) do
  local message = reclaim(token, given.strikes, 'its worker fell silent')
  if message then hints[#hints + 1] = message end
end

-- A message is gone if its queue is empty, or if one sent well after it has started.
local waiting = call('ZRANGE', key('waiting'), '-inf', now - 3, 'BYSCORE', 'LIMIT', 0, 500,
  'WITHSCORES')
for at = 1, #waiting, 2 do
  local id, since = waiting[at], tonumber(waiting[at + 1])
  local lane = field(id, 'lane')
  local overtaken = tonumber(call('ZSCORE', key('started'), lane) or 0) > since + 1
  if overtaken or call('LLEN', key('queue', lane)) == 0 then hints[#hints + 1] = hint(id) end
end

-- Whoever ends a sweep goes on to freeze its result. If they died first, a worker must.
for _, id in ipairs(call('ZRANGE', key('unfrozen'), '-inf', now - 5, 'BYSCORE', 'LIMIT', 0, 100)) do
  call('ZADD', key('unfrozen'), now, id)
  hints[#hints + 1] = {id, '', 'quick'}
end

for _, name in ipairs(call('ZRANGE', key('expiry'), '-inf', now, 'BYSCORE', 'LIMIT', 0, 500)) do
  local kind, id = string.match(name, '(%a+):(.+)')
  if kind == 'job' then delete_job(id) else delete_instance(id) end
end
return hints
