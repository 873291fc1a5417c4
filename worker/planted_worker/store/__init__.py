"""All that is kept in Redis, and the scripts that change it. It knows nothing of Celery."""
