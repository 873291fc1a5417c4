"""Solvers for XOR systems and Max-Cut."""
