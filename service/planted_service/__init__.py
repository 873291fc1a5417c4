"""The HTTP API, the pages, the command line and the supervisor of processes."""
