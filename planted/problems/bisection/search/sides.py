"""From a score for each vertex to two sides."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from planted.core.answers import signs
from planted.core.run import Run
from planted.data.graph import Graph
from planted.kernels.arrays import Int8s, Singles
from planted.kernels.eigen import Eigenpair, extreme_pair
from planted.kernels.sparse import dot
from planted.methods.certificate import is_certified
from planted.problems.bisection.options import SplitOptions
from planted.problems.bisection.search.preference import ACROSS

_TOLERANCE = 2e-3  # of an eigenvector; only its signs are used, so it may be rough
_MOST_CERTIFIED_EDGES = 20_000_000  # each of the certificate's steps reads them all
_VOTING_ROUNDS = 3
_OWN_VOTE = 0.5  # which only breaks ties


def second_pair(
    multiply: Callable[[Singles], Singles], guess: Singles, sense: int | None, run: Run
) -> Eigenpair:
    """After the first eigenpair of a non-negative matrix, for which `guess` is a start: the highest
    for a sense of +1, the lowest for −1, and for None the largest in magnitude.

    Taking the first out, rather than asking for two, also copes with a tie between them.
    """
    first = extreme_pair(
        multiply, guess, which="largest", tolerance=_TOLERANCE, deadline=run.deadline
    )

    def deflated(x: Singles) -> Singles:
        product = multiply(x)
        product -= first.value * dot(first.vector, x) * first.vector
        return -product if sense == ACROSS else product

    start = run.rng.standard_normal(len(guess), np.float32)
    which: Literal["magnitude", "largest"] = "magnitude" if sense is None else "largest"
    return extreme_pair(deflated, start, which=which, tolerance=_TOLERANCE, deadline=run.deadline)


def split(
    graph: Graph, scores: Singles, sense: int, options: SplitOptions, run: Run
) -> tuple[Int8s, bool]:
    """The sides, and whether they are proved optimal among exact halves.

    Optimal is the least cut for a sense of +1, and the greatest for −1.
    """
    balanced = options.balanced
    scores = np.where(graph.degrees > 0, scores, np.float32(0))
    sides = signs(scores)
    # Vertices that nothing speaks for even out the sides. A file's order must not choose them,
    # since files are often sorted by the very labels that a split is then judged against.
    idle = run.rng.permutation(np.flatnonzero(scores == 0))
    sides[idle[: max(int(sides.sum(dtype=np.int64)), 0) // 2]] = -1
    if not balanced and sides.min() < sides.max():
        return sides, False
    sides = _halves(scores, run)
    if not balanced or not 0 < graph.m <= _MOST_CERTIFIED_EDGES:
        return sides, balanced and not graph.m
    candidate = sides
    for _ in range(
        _VOTING_ROUNDS
    ):  # near exact recovery, majority votes mend the last few vertices
        votes = graph.multiply(candidate.astype(np.float32))
        candidate = _halves(sense * votes + _OWN_VOTE * candidate, run)
    centre = graph.density if sense > 0 else 0.0
    if is_certified(graph.edges, np.full(graph.m, float(sense)), candidate, run, centre=centre):
        return candidate, True
    return sides, False


def _halves(scores: np.ndarray, run: Run) -> Int8s:
    sides = np.ones(len(scores), np.int8)
    shuffled = run.rng.permutation(len(scores))  # which breaks ties
    sides[shuffled[np.argsort(scores[shuffled], kind="stable")][: len(scores) // 2]] = -1
    return sides
