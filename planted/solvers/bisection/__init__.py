"""Solvers for bisection."""
