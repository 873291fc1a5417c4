"""Belief propagation for two groups, which learns how strongly they attract or repel."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planted import chance, limits
from planted.arrays import Singles
from planted.graph import Graph
from planted.solvers import beliefs
from planted.solvers.beliefs import Propagation
from planted.solvers.bisection import dense, unequal
from planted.solvers.bisection.sides import split
from planted.solvers.contract import Answer, Run
from planted.solvers.couplings import couplings_of_graph
from planted.specs.options import BisectionBeliefOptions

SMALL = 100_000  # edges; up to here every start is followed to its end


class Fit(NamedTuple):
    means: Singles
    rates: tuple[float, float]  # p and q, relative to the graph's density
    evidence: float

    @classmethod
    def symmetric(cls, means: Singles, theta: float, evidence: float) -> "Fit":
        return cls(means, (1 + theta, 1 - theta), evidence)


class Hint(NamedTuple):
    """A further start."""

    means: Singles
    sense: int


def solve(graph: Graph, options: BisectionBeliefOptions, run: Run) -> Answer:
    return answer(graph, fit(graph, options, run), options, run)


def answer(graph: Graph, fitted: Fit, options: BisectionBeliefOptions, run: Run) -> Answer:
    sides, optimal = split(graph, fitted.means, fitted.rates[0] - fitted.rates[1], options, run)
    metrics = {
        "fitted_p": min(graph.density * fitted.rates[0], 1),
        "fitted_q": min(graph.density * fitted.rates[1], 1),
        "expected_overlap": beliefs.expected_overlap(fitted.means),
        "evidence": fitted.evidence,
    }
    confidence = beliefs.confidence(fitted.means, sides) if options.confidence else None
    return Answer(sides, optimal, metrics, confidence)


def has_uneven_degrees(graph: Graph) -> bool:
    """Whether the degrees vary far more than they would in G(n, p)."""
    margin = max(0.5, 4 * math.sqrt(2 / graph.n))
    return bool(graph.degrees.var() > (1 + margin) * graph.degrees.mean() * (1 - graph.density))


def is_dense(graph: Graph) -> bool:
    """Whether the absent edges matter too much for a mean field."""
    is_crowded = graph.density > 0.3 or (graph.density > 0.02 and graph.m > 15 * graph.n)
    return is_crowded and (graph.m > limits.EDGES or not has_uneven_degrees(graph))


def fit(graph: Graph, options: BisectionBeliefOptions, run: Run, hint: Hint | None = None) -> Fit:
    """The likeliest of several runs, and of refits of them to unequal groups."""
    if not graph.m:
        return Fit.symmetric(np.zeros(graph.n, np.float32), 0.0, 0.0)
    if is_dense(graph):
        best = Fit.symmetric(*dense.propagate(graph, run))
    else:
        best = _symmetric_fit(graph, options, run, hint if graph.m <= SMALL else None)
    starts = [best.means, hint.means] if hint else [best.means]
    is_uneven = has_uneven_degrees(graph)
    if is_uneven:
        # The degrees may differ only because the groups do, and correcting would then hide them.
        for blocks in _refits(graph, starts[-1:], run, by_degree=False):
            if blocks.explains_degrees() and blocks.evidence() > chance.EVIDENCE:
                return _unequal_fit(blocks)
    to_beat = best.evidence
    if is_uneven and graph.density > 0.05:  # where the mean field overstates the evidence
        to_beat = unequal.Blocks(graph, best.means, by_degree=True).evidence()
    for blocks in _refits(graph, starts, run, by_degree=is_uneven):
        if blocks.evidence() > 1.02 * max(to_beat, 0) + chance.EVIDENCE:
            best, to_beat = _unequal_fit(blocks), blocks.evidence()
    return best


def _refits(
    graph: Graph, starts: list[Singles], run: Run, *, by_degree: bool
) -> Iterator[unequal.Blocks]:
    for start in starts:
        blocks = unequal.Blocks(graph, start, by_degree=by_degree)
        if blocks.is_lopsided() and not run.expired():
            yield unequal.refit(blocks, run)


def _unequal_fit(blocks: unequal.Blocks) -> Fit:
    inside = float(np.average(blocks.rates.diagonal(), weights=blocks.sizes**2))
    return Fit(blocks.means, (inside, blocks.rates[0, 1]), blocks.evidence())


def _symmetric_fit(
    graph: Graph, options: BisectionBeliefOptions, run: Run, hint: Hint | None
) -> Fit:
    couplings = couplings_of_graph(graph)
    shares = graph.degrees.astype(np.float32)
    if not has_uneven_degrees(graph):
        shares[:] = 2 * graph.m / graph.n

    def begin(start: Singles, sense: int, theta: float | None, learns: bool = True) -> Propagation:
        return Propagation(couplings, start, theta=theta, learns=learns, sense=sense, shares=shares)

    faint, p, q = beliefs.faint_start(graph.n, run.rng), options.p, options.q
    if p is not None and q is not None and p != q:
        sense = 1 if p > q else -1
        starts = [faint, hint.means] if hint and hint.sense == sense else [faint]
        runs = [begin(start, sense, abs(p - q) / (p + q), learns=False) for start in starts]
    elif graph.m <= SMALL:
        thetas = (None, 0.8) if graph.n < 2000 else (None,)
        runs = [begin(faint, sense, theta) for sense in (1, -1) for theta in thetas]
        runs += [begin(*hint, 0.6)] if hint else []
    else:
        runs = [_faster_growing(begin(faint, 1, None), begin(faint, -1, None), run)]
    fits = [Fit.symmetric(each.finish(run).means, each.theta, each.evidence()) for each in runs]
    # Where none has real evidence, one that still leans somewhere beats one that died out.
    return max(fits, key=lambda fit: fit.evidence + beliefs.expected_overlap(fit.means))


def _faster_growing(first: Propagation, second: Propagation, run: Run) -> Propagation:
    while not first.finished and not run.expired():
        first.advance()
        second.advance()
        if second.power > first.power:
            first, second = second, first
        if first.power > max(3 * second.power, 0.01):
            break
    return first
