"""What every problem is built on: errors, limits, the `Problem` record, and a solver's `Run`."""
