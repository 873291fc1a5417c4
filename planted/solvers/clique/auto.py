"""The largest clique that can be found: heuristics and branch and bound, taking turns."""

import math

import numpy as np

from planted.arrays import Int32s
from planted.graph import DenseGraph, Graph, packs_well
from planted.kernels import bits
from planted.solvers.clique.best import Best
from planted.solvers.clique.exact import Proof
from planted.solvers.clique.hunt import Hunt
from planted.solvers.contract import Answer, Run
from planted.solvers.race import Search, Seat, race
from planted.specs.options import CliqueOptions


def solve(graph: Graph, options: CliqueOptions, run: Run) -> Answer:
    goal = run.target if run.target is not None else options.k or None
    best = Best(graph, goal)
    proof = Proof(graph, best, run)
    names = _dense_part(graph, proof)
    part = graph if len(names) == graph.n else graph.induce(names)
    aim = None if goal is None else min(max(math.ceil(goal), 1), graph.n)
    hunt = Hunt(part, names, aim, best, run) if packs_well(part.n, part.density) else None
    is_random = hunt is not None and _looks_random(part)

    def team(seat: Seat) -> list[tuple[float, Search]]:
        if hunt is None:
            return [(1, proof.search())]
        # In a large random graph nearly all hope lies with the seeds.
        lead = 1 + (60 if is_random else 2) * min(part.n / 2000, 1) ** 2
        searches = [hunt.greedy(), hunt.seeded(seat), hunt.plain(seat), hunt.contrary(seat)]
        metered = map(best.confirmation.metered, searches)
        return [*zip((1, lead, 1, 1), metered, strict=True), (1.5, proof.search())]

    race(run, team, best.is_over)
    return best.answer()


def _dense_part(graph: Graph, proof: Proof) -> Int32s:
    """Where the heuristics should look: everywhere, or in a sparse graph's inner cores."""
    if isinstance(graph, DenseGraph):
        return np.arange(graph.n, dtype=np.int32)
    cores = proof.neighbourhoods.cores
    # Thin cores are no trouble to branch and bound.
    return np.flatnonzero(cores >= max(cores.max() / 2, 30)).astype(np.int32)


def _looks_random(graph: Graph) -> bool:
    """Whether the graph has the spread of degrees and the triangles of G(n, p)."""
    n, degrees = graph.n, graph.degrees
    if n < 30 or not 0 < (p := degrees.mean() / (n - 1)) < 1:
        return False
    if abs(degrees.var() / ((n - 1) * p * (1 - p)) - 1) > 4 * math.sqrt(2 / n):
        return False
    closed = possible = 0
    for vertex in range(0, n, n // 8):
        neighbours = bits.members(graph.bits[vertex])
        closed += int(graph.neighbours_in(graph.indicator(neighbours))[neighbours].sum()) // 2
        possible += math.comb(len(neighbours), 2)
    return bool(abs(closed - p * possible) <= 8 * math.sqrt(possible * p * (1 - p)))
