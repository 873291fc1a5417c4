"""The parts that the bisection solvers are made of."""
