"""The parts that the solvers of equations are made of."""
