"""What solvers work on: graphs, and systems of equations."""
