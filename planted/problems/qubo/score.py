"""The energy of some bits. The data knows that its variables are binary."""

from planted.problems.ising.score import Scorer

__all__ = ["Scorer"]
