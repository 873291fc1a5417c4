"""Two groups of different sizes or densities, which belief propagation's symmetric model misfits.

This is variational EM for the general two-block model (Daudin, Picard and Robin, 2008), corrected
for degree on request (Karrer and Newman, 2011). Its objective is a lower bound on the
log-likelihood ratio, so where it beats the symmetric fit, the asymmetry is real.
"""

import numpy as np

from planted.core.run import Run
from planted.data.graph import Graph
from planted.kernels.arrays import Doubles, Singles

# Chosen on two-block models of unequal sizes, the karate club and the political blogs.
_MOST_ROUNDS = 60
_SETTLED = 1e-4  # the mean change of a belief in one round
# All vertices move at once, and a whole step could overshoot.
_OLD_SHARE = 0.3
_NEW_SHARE = 0.7
# Groups are unequal if the log-ratio of their densities passes this, and this over √m for noise.
_LEAST_GAP = 0.05
_GAP_NOISE = 10
_MOST_EVEN_VARIANCE = 1.5  # of a group's degrees, over their mean
_NEARLY_ZERO = 1e-9  # keeps logarithms finite
_LEAST_SHARE = 0.01  # of the vertices, for a group to count as a side


class Blocks:
    """The best parameters for given beliefs. `rates[a, b]` is relative to the graph's density."""

    def __init__(self, graph: Graph, means: Singles, *, by_degree: bool) -> None:
        self._graph = graph
        self._by_degree = by_degree
        self.means = means
        chance = np.clip((1 + means.astype(float)) / 2, _NEARLY_ZERO, 1 - _NEARLY_ZERO)
        self._beliefs = np.stack([chance, 1 - chance])
        towards = np.clip(graph.multiply(chance.astype(np.float32)), 0, graph.degrees)
        self._links = np.stack([towards, graph.degrees - towards])
        self._shares = graph.degrees.astype(float) if by_degree else np.ones(graph.n)
        self._volumes = (self._beliefs * self._shares).sum(axis=1)
        self._edges = np.einsum("ai,bi->ab", self._beliefs, self._links) + _NEARLY_ZERO
        self._odds = self._edges / np.outer(self._volumes, self._volumes)
        self._flat = np.array(2 * graph.m / self._shares.sum() ** 2)
        self.sizes = self._beliefs.mean(axis=1)
        self.rates = self._odds / self._flat

    def _costs(self, odds: Doubles) -> tuple[Doubles, Doubles]:
        """The log-likelihood gained by an edge, and lost by each pair that could have been one."""
        if self._by_degree:
            return np.log(odds), odds
        absent = -np.log1p(-np.minimum(odds, 1 - _NEARLY_ZERO))
        return np.log(odds) + absent, absent

    def is_lopsided(self) -> bool:
        gap = abs(np.log(self.rates[0, 0] / self.rates[1, 1]))
        return bool(gap > _LEAST_GAP + _GAP_NOISE / np.sqrt(self._graph.m))

    def explains_degrees(self) -> bool:
        """Whether these are communities, not a core and its fringe, each of even degrees."""
        inside = self.rates.diagonal()
        across = self.rates[0, 1]
        sides = [self._graph.degrees[side] for side in (self.means > 0, self.means <= 0)]
        is_even = all(
            len(side) and side.var() < _MOST_EVEN_VARIANCE * side.mean() for side in sides
        )
        return is_even and bool(inside.min() > across or inside.max() < across)

    def evidence(self) -> float:
        if self.sizes.min() < _LEAST_SHARE:
            return 0.0
        (present, absent), (flat_present, flat_absent) = map(self._costs, (self._odds, self._flat))
        pairs = np.outer(self._volumes, self._volumes)
        fit = (self._edges * (present - flat_present) - pairs * (absent - flat_absent)).sum() / 2
        return float(fit - (self._beliefs * np.log(self._beliefs / self.sizes[:, None])).sum())

    def improved(self) -> "Blocks":
        """One round: new beliefs from these parameters, and new parameters from those."""
        present, absent = (costs[0] - costs[1] for costs in self._costs(self._odds))
        field = np.log(self.sizes[0] / self.sizes[1]) + (present[:, None] * self._links).sum(axis=0)
        field -= self._shares * (absent * self._volumes).sum()
        means = (_OLD_SHARE * self.means + _NEW_SHARE * np.tanh(field / 2)).astype(np.float32)
        return Blocks(self._graph, means, by_degree=self._by_degree)


def refit(blocks: Blocks, run: Run) -> Blocks:
    for _ in range(_MOST_ROUNDS):
        before = blocks
        blocks = blocks.improved()
        if np.abs(blocks.means - before.means).mean() < _SETTLED or run.expired():
            break
    return blocks
