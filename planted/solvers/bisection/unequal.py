"""Two groups of different sizes or densities, which belief propagation's symmetric model misfits.

This is variational EM for the general two-block model (Daudin, Picard and Robin, 2008), corrected
for degree on request (Karrer and Newman, 2011). Its objective is a lower bound on the
log-likelihood ratio, so where it beats the symmetric fit, the asymmetry is real.
"""

import numpy as np

from planted.arrays import Doubles, Singles
from planted.graph import Graph
from planted.solvers.contract import Run

_MOST_ROUNDS = 60
_LEAST_SHARE = 0.01  # of the vertices, for a group to count as a side


class Blocks:
    """The best parameters for given beliefs. `rates[a, b]` is relative to the graph's density."""

    def __init__(self, graph: Graph, means: Singles, *, by_degree: bool) -> None:
        self._graph, self._by_degree, self.means = graph, by_degree, means
        chance = np.clip((1 + means.astype(float)) / 2, 1e-9, 1 - 1e-9)
        self._beliefs = np.stack([chance, 1 - chance])
        towards = np.clip(graph.multiply(chance.astype(np.float32)), 0, graph.degrees)
        self._links = np.stack([towards, graph.degrees - towards])
        self._shares = graph.degrees.astype(float) if by_degree else np.ones(graph.n)
        self._volumes = (self._beliefs * self._shares).sum(axis=1)
        self._edges = np.einsum("ai,bi->ab", self._beliefs, self._links) + 1e-9
        self._odds = self._edges / np.outer(self._volumes, self._volumes)
        self._flat = np.array(2 * graph.m / self._shares.sum() ** 2)
        self.sizes, self.rates = self._beliefs.mean(axis=1), self._odds / self._flat

    def _costs(self, odds: Doubles) -> tuple[Doubles, Doubles]:
        """The log-likelihood gained by an edge, and lost by each pair that could have been one."""
        if self._by_degree:
            return np.log(odds), odds
        absent = -np.log1p(-np.minimum(odds, 1 - 1e-9))
        return np.log(odds) + absent, absent

    def is_lopsided(self) -> bool:
        gap = abs(np.log(self.rates[0, 0] / self.rates[1, 1]))
        return bool(gap > 0.05 + 10 / np.sqrt(self._graph.m))

    def explains_degrees(self) -> bool:
        """Whether these are communities, not a core and its fringe, each of even degrees."""
        inside, across = self.rates.diagonal(), self.rates[0, 1]
        sides = [self._graph.degrees[side] for side in (self.means > 0, self.means <= 0)]
        is_even = all(len(side) and side.var() < 1.5 * side.mean() for side in sides)
        return is_even and bool(inside.min() > across or inside.max() < across)

    def evidence(self) -> float:
        if self.sizes.min() < _LEAST_SHARE:
            return 0.0
        (present, absent), (flat_present, flat_absent) = map(self._costs, (self._odds, self._flat))
        pairs = np.outer(self._volumes, self._volumes)
        fit = (self._edges * (present - flat_present) - pairs * (absent - flat_absent)).sum() / 2
        return float(fit - (self._beliefs * np.log(self._beliefs / self.sizes[:, None])).sum())

    def improved(self) -> "Blocks":
        present, absent = (costs[0] - costs[1] for costs in self._costs(self._odds))
        field = np.log(self.sizes[0] / self.sizes[1]) + (present[:, None] * self._links).sum(axis=0)
        field -= self._shares * (absent * self._volumes).sum()
        # All vertices move at once, and a whole step could overshoot.
        means = (0.3 * self.means + 0.7 * np.tanh(field / 2)).astype(np.float32)
        return Blocks(self._graph, means, by_degree=self._by_degree)


def refit(blocks: Blocks, run: Run) -> Blocks:
    for _ in range(_MOST_ROUNDS):
        before, blocks = blocks, blocks.improved()
        if np.abs(blocks.means - before.means).mean() < 1e-4 or run.expired():
            break
    return blocks
