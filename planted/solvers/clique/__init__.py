"""Solvers for cliques."""
