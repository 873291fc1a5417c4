"""A system or a graph as each variable sees it: the layout that annealing and BP share."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from planted.data.graph import Graph
from planted.data.system import XorSystem
from planted.kernels import sparse
from planted.kernels.arrays import Doubles, Int32s, Singles
from planted.kernels.sparse import Adjacency


class Couplings(NamedTuple):
    """The weight to maximise is Σ biasᵢ·xᵢ + Σ pairᵢⱼ·xᵢ·xⱼ + Σ longₑ·Π x over e.

    Row i of `longs` names the equations of three or more variables that hold i.
    """

    bias: Singles
    pairs: Adjacency
    longs: Adjacency
    long_starts: Int32s
    long_variables: Int32s

    @property
    def n(self) -> int:
        return len(self.bias)

    @property
    def entries(self) -> int:
        """The work of one sweep over the variables."""
        return self.n + len(self.pairs.neighbours) + len(self.longs.neighbours)

    @property
    def weights(self) -> tuple[Singles, Singles, Singles]:
        return self.bias, self.pairs.weights, self.longs.weights

    def mean_weight(self) -> float:
        total = sum(float(np.abs(part).sum(dtype=float)) for part in self.weights)
        return total / max(sum(int(np.count_nonzero(part)) for part in self.weights), 1)

    def with_weights(self, bias: Singles, pairs: Singles, longs: Singles) -> "Couplings":
        return self._replace(
            bias=bias,
            pairs=self.pairs._replace(weights=pairs),
            longs=self.longs._replace(weights=longs),
        )


def couplings_of_system(system: XorSystem) -> Couplings:
    """For a reduced system. Its weights are rescaled, so scores come from the system itself."""
    n = system.n
    scaled = replace(system, weights=_rescaled(system))
    singles, pairs, longs = (
        scaled.select(kept)
        for kept in (system.arities == 1, system.arities == 2, system.arities > 2)
    )
    bias = np.bincount(singles.variables, singles.weights, n).astype(np.float32)
    paired = sparse.adjacency(n, pairs.rows(2), pairs.weights.astype(np.float32))
    starts, equations = longs.holders
    held = Adjacency(starts, equations, longs.weights.astype(np.float32)[equations])
    return Couplings(bias, paired, held, longs.starts, longs.variables)


def _rescaled(system: XorSystem) -> Doubles:
    """The weights, brought within what single precision holds.

    A weight that exceeds a variable's lighter ones all together decides it, by whatever factor.
    So each wider gap between magnitudes is narrowed to that, and ratios on either side are kept.
    """
    if system.is_evenly_weighted:
        return np.sign(system.weights)
    _, octaves = np.frexp(system.weights)
    octaves -= octaves.min()
    occupied = np.flatnonzero(np.bincount(octaves))
    widest_gap = int(system.degrees.max()).bit_length() + 1
    excess = np.zeros(occupied[-1] + 1, np.int32)
    excess[occupied[1:]] = np.maximum(np.diff(occupied) - widest_gap, 0)
    weights = np.ldexp(system.weights, -excess.cumsum(dtype=np.int32)[octaves])
    unit = 1 if system.is_whole and not excess.any() else np.abs(weights).max()
    return np.asarray(weights / unit)


def couplings_of_graph(graph: Graph) -> Couplings:
    nothing = np.empty(0, np.int32)
    no_longs = Adjacency(np.zeros(graph.n + 1, np.int32), nothing, np.empty(0, np.float32))
    no_bias = np.zeros(graph.n, np.float32)
    return Couplings(no_bias, graph.adjacency, no_longs, np.zeros(1, np.int32), nothing)
