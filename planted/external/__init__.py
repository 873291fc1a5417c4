"""The user's own solvers, as commands and as Python functions. They run on the user's side only."""
