"""Sweeps and threshold searches, as pure functions of their requests and their tallies."""
