"""Compiled building blocks that models, formats and solvers share."""
