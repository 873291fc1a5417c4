"""A system or a graph as each variable sees it: the layout that annealing and BP share."""

from typing import NamedTuple

import numpy as np

from planted.arrays import Int32s, Singles
from planted.graph import Graph
from planted.kernels import sparse
from planted.kernels.sparse import Adjacency
from planted.system import XorSystem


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

    def with_weights(self, bias: Singles, pairs: Singles, longs: Singles) -> "Couplings":
        return self._replace(
            bias=bias,
            pairs=self.pairs._replace(weights=pairs),
            longs=self.longs._replace(weights=longs),
        )


def couplings_of_system(system: XorSystem) -> Couplings:
    """For a reduced system. Weights are scaled to at most 1 unless all are whole."""
    n = system.n
    singles, pairs, longs = (
        system.select(kept)
        for kept in (system.arities == 1, system.arities == 2, system.arities > 2)
    )
    unit = 1.0 if system.is_whole else np.abs(system.weights).max()
    bias = np.bincount(singles.variables, singles.weights / unit, n).astype(np.float32)
    paired = sparse.adjacency(n, pairs.rows(2), (pairs.weights / unit).astype(np.float32))
    starts, equations = sparse.group_rows(n, longs.starts, longs.variables)
    held = Adjacency(starts, equations, (longs.weights / unit).astype(np.float32)[equations])
    return Couplings(bias, sparse.merge_repeats(paired), held, longs.starts, longs.variables)


def couplings_of_graph(graph: Graph) -> Couplings:
    nothing = np.empty(0, np.int32)
    no_longs = Adjacency(np.zeros(graph.n + 1, np.int32), nothing, np.empty(0, np.float32))
    no_bias = np.zeros(graph.n, np.float32)
    return Couplings(no_bias, graph.adjacency, no_longs, np.zeros(1, np.int32), nothing)
