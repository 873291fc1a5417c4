"""Routes only translate between HTTP and the store."""
