"""The Celery pools, and the one task that they run against the store."""
