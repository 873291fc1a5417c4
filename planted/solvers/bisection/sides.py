"""From a score for each vertex to two sides."""

import math
from collections.abc import Callable

import numpy as np

from planted.arrays import Int8s, Singles
from planted.graph import Graph
from planted.kernels.eigen import Eigenpair, extreme_pair
from planted.kernels.sparse import dot
from planted.solvers.certificate import is_certified
from planted.solvers.contract import Run, signs
from planted.specs.options import SplitOptions

_MOST_CERTIFIED_EDGES = 20_000_000


def second_pair(
    multiply: Callable[[Singles], Singles], guess: Singles, tolerance: float, run: Run
) -> Eigenpair:
    """The eigenpair second largest in magnitude of a non-negative matrix, given a guess at the
    first. Taking the first out, rather than asking for two, also copes with a tie between them."""
    first = extreme_pair(multiply, guess, which="largest", tolerance=tolerance, alarm=run.alarm)

    def deflated(x: Singles) -> Singles:
        product = multiply(x)
        product -= first.value * dot(first.vector, x) * first.vector
        return product

    start = run.rng.standard_normal(len(guess), np.float32)
    return extreme_pair(deflated, start, which="magnitude", tolerance=tolerance, alarm=run.alarm)


def split(
    graph: Graph, scores: Singles, sense: float, options: SplitOptions, run: Run
) -> tuple[Int8s, bool]:
    """The sides, and whether they are proved optimal among exact halves.

    Optimal is the least cut if p > q and the greatest if p < q: as told, or else as `sense`'s sign.
    """
    balanced, p, q = options.balanced, options.p, options.q
    sense = math.copysign(1, sense if p is None or q is None or p == q else p - q)
    scores = np.where(graph.degrees > 0, scores, np.float32(0))
    sides = signs(scores)
    # Vertices that nothing speaks for even out the sides.
    idle = np.flatnonzero(scores == 0)
    sides[idle[: max(int(sides.sum(dtype=np.int64)), 0) // 2]] = -1
    if not balanced and sides.min() < sides.max():
        return sides, False
    sides = _halves(scores)
    if not balanced or not 0 < graph.m <= _MOST_CERTIFIED_EDGES:
        return sides, balanced and not graph.m
    candidate = sides
    for _ in range(3):  # near exact recovery, majority votes mend the last few vertices
        votes = graph.multiply(candidate.astype(np.float32))
        candidate = _halves(sense * votes + 0.5 * candidate)
    centre = graph.density if sense > 0 else 0.0
    if is_certified(graph.edges, np.full(graph.m, sense), candidate, run, centre=centre):
        return candidate, True
    return sides, False


def _halves(scores: np.ndarray) -> Int8s:
    sides = np.ones(len(scores), np.int8)
    sides[np.argsort(scores, kind="stable")[: len(scores) // 2]] = -1
    return sides
