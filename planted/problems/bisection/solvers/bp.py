"""Belief propagation for two groups, which learns how strongly they attract or repel.

1. Equal groups are fitted from several starts, or in the dense limit, and the likeliest is kept.
2. If its sides plainly differ in size or density, they are fitted again as unequal groups.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from planted.core.run import Answer, Run
from planted.data.graph import Graph
from planted.kernels.arrays import Singles
from planted.methods import beliefs, chance
from planted.methods.beliefs import Propagation
from planted.methods.couplings import couplings_of_graph
from planted.problems.bisection import dense
from planted.problems.bisection.options import BisectionBeliefOptions
from planted.problems.bisection.search import unequal
from planted.problems.bisection.search.preference import Fit, communities_first, told_sense
from planted.problems.bisection.search.sides import split
from planted.problems.bisection.shape import (
    MEAN_FIELD_DENSITY,
    has_uneven_degrees,
    is_dense,
    mean_field_degrees,
)
from planted.problems.bisection.significance import evidence_of_split

# Chosen on planted bisections, the karate club and the political blogs.
SMALL = 100_000  # edges; up to here every start is followed to its end
_TINY = 2000  # vertices; below this a second run starts from a strong θ
_STRONG_THETA = 0.8
_EXTRA_START_THETA = 0.6
_FIRST_LOOK_SWEEPS = 40  # in which beliefs grow from noise at an SNR of 1.3, for n up to 10⁶
_REFIT_MARGIN = 1.02  # by which an unequal fit must lead, since the two estimates differ in kind

ExtraStarts = Callable[[int], Sequence[Singles]]  # besides noise, for a sense


def solve(graph: Graph, options: BisectionBeliefOptions, run: Run) -> Answer:
    return answer(graph, fit(graph, options, run, lambda _: ()), options, run)


def answer(graph: Graph, fitted: Fit, options: BisectionBeliefOptions, run: Run) -> Answer:
    sides, optimal = split(graph, fitted.means, fitted.sense, options, run)
    metrics = {
        "fitted_p": min(graph.density * fitted.rates[0], 1),
        "fitted_q": min(graph.density * fitted.rates[1], 1),
        "expected_overlap": beliefs.expected_overlap(fitted.means),
        "evidence": fitted.evidence,
    }
    confidence = beliefs.confidence(fitted.means, sides) if options.confidence else None
    return Answer(sides, optimal, metrics, confidence)


def fit(graph: Graph, options: BisectionBeliefOptions, run: Run, extra_starts: ExtraStarts) -> Fit:
    if not graph.m:
        return Fit.symmetric(np.zeros(graph.n, np.float32), 0.0, 0.0)

    def look(patience: int) -> Fit:
        return communities_first(
            graph,
            options,
            lambda sense: _fit(graph, options, run, sense, extra_starts(sense), patience),
        )

    # The wrong sense could take all the time, so a large graph first gets a short look at each.
    if graph.m > SMALL and told_sense(options) is None and not is_dense(graph):
        first_look = look(_FIRST_LOOK_SWEEPS)
        if first_look.evidence > chance.EVIDENCE or run.expired():
            return first_look
    return look(beliefs.MOST_SWEEPS)


def _fit(
    graph: Graph,
    options: BisectionBeliefOptions,
    run: Run,
    sense: int,
    extra_starts: Sequence[Singles],
    patience: int,
) -> Fit:
    if is_dense(graph):
        start = run.rng.standard_normal(graph.n, np.float32)
        best = Fit.symmetric(*dense.propagate(graph, start, sense, run.deadline))
    else:
        best = _equal_fit(graph, options, run, sense, extra_starts, patience)
    starts = [best.means, *extra_starts[-1:]]
    is_uneven = has_uneven_degrees(graph)
    if is_uneven:
        # The degrees may differ only because the groups do, and correcting would then hide them.
        for blocks, refit in _refits(graph, starts[-1:], sense, run, by_degree=False):
            if blocks.explains_degrees() and refit.evidence > chance.EVIDENCE:
                return refit
    to_beat = best.evidence
    if is_uneven and graph.density > MEAN_FIELD_DENSITY:
        to_beat = unequal.Blocks(graph, best.means, by_degree=True).evidence()
    for _, refit in _refits(graph, starts, sense, run, by_degree=is_uneven):
        if refit.evidence > _REFIT_MARGIN * max(to_beat, 0) + chance.EVIDENCE:
            best = refit
            to_beat = refit.evidence
    return best


def _refits(
    graph: Graph, starts: list[Singles], sense: int, run: Run, *, by_degree: bool
) -> Iterator[tuple[unequal.Blocks, Fit]]:
    for start in starts:
        blocks = unequal.Blocks(graph, start, by_degree=by_degree)
        if not blocks.is_lopsided() or run.expired():
            continue
        blocks = unequal.refit(blocks, run)
        inside = float(np.average(blocks.rates.diagonal(), weights=blocks.sizes**2))
        refit = Fit(blocks.means, (inside, blocks.rates[0, 1]), blocks.evidence())
        if refit.sense == sense:
            yield blocks, refit


def _equal_fit(
    graph: Graph,
    options: BisectionBeliefOptions,
    run: Run,
    sense: int,
    extra_starts: Sequence[Singles],
    patience: int,
) -> Fit:
    couplings = couplings_of_graph(graph)
    shares = mean_field_degrees(graph)
    faint = beliefs.faint_start(graph.n, run.rng)
    is_told = told_sense(options) is not None
    starts: list[tuple[Singles, float | None]]
    if is_told:
        p, q = options.p or 0, options.q or 0
        starts = [(start, abs(p - q) / (p + q)) for start in (*extra_starts, faint)]
    else:
        starts = [(start, _EXTRA_START_THETA) for start in extra_starts] + [(faint, None)]
        starts += [(faint, _STRONG_THETA)] * (graph.n < _TINY)
    fits = []
    for start, theta in starts:
        propagation = Propagation(
            couplings, start, theta=theta, learns=not is_told, sense=sense, shares=shares
        )
        if start is not faint:
            propagation.warmed()
        propagation.finish(run, patience)
        evidence = propagation.evidence()
        if len(starts) > 1 or not propagation.settled:
            # A run that never settles, as on a lattice, still has its split to show.
            evidence = max(evidence, evidence_of_split(graph, propagation.means > 0))
        fits.append(Fit.symmetric(propagation.means, propagation.theta, evidence))
    # Where none has real evidence, one that still leans somewhere beats one that died out.
    return max(fits, key=lambda fit: fit.evidence + beliefs.expected_overlap(fit.means))
