"""Ising models. A planted one is drawn with all spins up, and then given a random gauge.

The terms are in the order of their spins, which tells nothing.
"""

import math

import numpy as np

from planted.data.graph import pair_keys
from planted.data.quadratic import Quadratic
from planted.kernels.arrays import DoubleRows, Doubles, IndexRows, Int8s
from planted.kernels.compiler import kernel
from planted.methods.source import Source
from planted.problems.ising.model import IsingModel


def draw(model: IsingModel, source: Source) -> tuple[Quadratic, Int8s | None]:
    n = model.n
    if model.family == "tile":
        pairs, weights = _tiles(math.isqrt(n), model.tile_shares, source)
    else:
        pairs = np.ascontiguousarray(np.transpose(np.triu_indices(n, 1)), np.int32)
        if model.family == "sk":
            return Quadratic.from_rows(n, pairs, source.normals(len(pairs)) / math.sqrt(n)), None
        weights = _wishart(source.normals(model.patterns * n).reshape(-1, n))
    truth = source.signs(n)
    return Quadratic.from_rows(n, pairs, weights * truth[pairs[:, 0]] * truth[pairs[:, 1]]), truth


@kernel
def _wishart(patterns: DoubleRows) -> Doubles:
    """The couplings (1/n)·Σ wᵢ·wⱼ for i < j (Hamze and others, 2020).

    Each Gaussian pattern w is made orthogonal to the planted state, and scaled back to unit
    variance. The energy is then Σ (w·s)²/2n less a constant, which is least at that state. The sums
    are in a fixed order, so that every machine draws the same.
    """
    n = patterns.shape[1]
    for pattern in patterns:
        total = 0.0
        for entry in pattern:
            total += entry
        pattern -= total / n
    couplings = np.zeros(n * (n - 1) // 2)
    first = 0
    for i in range(n - 1):
        row = couplings[first : first + n - 1 - i]
        for pattern in patterns:
            own = pattern[i]
            later = pattern[i + 1 :]
            for j in range(len(row)):
                row[j] += own * later[j]
        first += len(row)
    couplings /= n - 1
    return couplings


def _tiles(side: int, shares: list[float], source: Source) -> tuple[IndexRows, Doubles]:
    """A torus whose black squares are frustrated tiles (Perera, Hamze, Raymond, Weigel and
    Katzgraber, 2020). They share no edge, so a state that is best in each is best in all.

    A tile with g ground states has g edges of strength 1, and the others of strength 2. One of the
    weak edges is against the planted state.
    """
    rows, columns = np.nonzero(np.add.outer(np.arange(side), np.arange(side)) % 2 == 0)
    around = [(0, 0), (0, 1), (1, 1), (1, 0)]
    corners = np.transpose(
        [(rows + down) % side * side + (columns + right) % side for down, right in around]
    )
    ends = np.stack([corners, np.roll(corners, 1, axis=1)], axis=2)
    pairs = np.sort(ends.reshape(-1, 2)).astype(np.int32)

    ground_states = 1 + np.searchsorted(np.cumsum(shares), source.uniforms(len(rows)), "right")
    ranks = np.argsort(source.words(4 * len(rows)).reshape(-1, 4), kind="stable")
    weights = np.where(ranks < ground_states[:, None], -1.0, -2.0)
    weights[ranks == 0] = 1
    order = np.argsort(pair_keys(pairs))
    return pairs[order], weights.ravel()[order]
