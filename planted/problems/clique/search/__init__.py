"""The parts that the clique solvers are made of."""
