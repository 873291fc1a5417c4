"""The largest clique that can be found: heuristics and branch and bound, taking turns.

1. Branch and bound works on the whole graph. In a sparse one it soon ends with a proof.
2. In a dense graph, or in the dense cores of a sparse one, the four searches of
   `search.heuristics` take turns with it.
3. It ends at a proof, at the target or a told k, or once its best clique is confirmed.
"""

import math

import numpy as np

from planted.core.run import Answer, Run
from planted.core.stopping import Search
from planted.data.graph import DenseGraph, Graph, packs_well
from planted.kernels import bits
from planted.kernels.arrays import Int32s
from planted.methods.turns import ThreadSlot, take_turns
from planted.problems.clique.options import CliqueOptions
from planted.problems.clique.search.branch_and_bound import BranchAndBound
from planted.problems.clique.search.heuristics import Heuristics

# Shares of the time, where a plain search has 1. Chosen on benchmarks/reach.py and the DIMACS
# graphs. The seeded search's lead grows as n², up to `_LARGE` vertices.
_PROOF_SHARE = 1.5
_SEEDED_LEAD = 2
_SEEDED_LEAD_IF_RANDOM = 60  # in a large random graph nearly all hope lies with the seeds
_LARGE = 2000
_THINNEST_CORE = 30  # thinner ones are no trouble to branch and bound

# The test for G(n, p), in standard errors.
_LEAST_TESTED = 30  # vertices
_DEGREE_ERRORS = 4
_TRIANGLE_ERRORS = 8  # generous, since a hidden clique adds triangles
_SAMPLED_VERTICES = 8


def solve(graph: Graph, options: CliqueOptions, run: Run) -> Answer:
    if run.target is None and options.k:
        run.target = options.k
    proof = BranchAndBound(graph, run)
    vertices = _dense_part(graph, proof)
    part = graph if len(vertices) == graph.n else graph.induce(vertices)
    if not packs_well(part.n, part.density):
        take_turns(run, lambda _: [(1, proof.search())], run.is_over)
        return run.answer()

    goal = None if run.target is None else min(max(math.ceil(run.target), 1), graph.n)
    heuristics = Heuristics(part, vertices, goal, run)
    lead = _SEEDED_LEAD_IF_RANDOM if _looks_random(part) else _SEEDED_LEAD
    seeded_share = 1 + lead * min(part.n / _LARGE, 1) ** 2
    metered = run.confirmation.metered

    def searches(thread: ThreadSlot) -> list[tuple[float, Search]]:
        return [
            (1, metered(heuristics.greedy())),
            (seeded_share, metered(heuristics.from_likely_seeds(thread))),
            (1, metered(heuristics.plain(thread))),
            (1, metered(heuristics.from_unlikely_seeds(thread))),
            (_PROOF_SHARE, proof.search()),
        ]

    take_turns(run, searches, run.is_over)
    return run.answer()


def _dense_part(graph: Graph, proof: BranchAndBound) -> Int32s:
    """Where the heuristics should look: everywhere, or in a sparse graph's inner cores."""
    if isinstance(graph, DenseGraph):
        return np.arange(graph.n, dtype=np.int32)
    cores = proof.neighbourhoods.cores
    return np.flatnonzero(cores >= max(cores.max() / 2, _THINNEST_CORE)).astype(np.int32)


def _looks_random(graph: Graph) -> bool:
    """Whether the graph has the spread of degrees and the triangles of G(n, p)."""
    n = graph.n
    if n < _LEAST_TESTED or not 0 < (p := graph.degrees.mean() / (n - 1)) < 1:
        return False
    variance_ratio = graph.degrees.var() / ((n - 1) * p * (1 - p))
    if abs(variance_ratio - 1) > _DEGREE_ERRORS * math.sqrt(2 / n):
        return False
    triangles = possible = 0
    for vertex in range(0, n, n // _SAMPLED_VERTICES):
        neighbours = bits.members(graph.bits[vertex])
        triangles += int(graph.neighbours_in(graph.indicator(neighbours))[neighbours].sum()) // 2
        possible += math.comb(len(neighbours), 2)
    standard_error = math.sqrt(possible * p * (1 - p))
    return bool(abs(triangles - p * possible) <= _TRIANGLE_ERRORS * standard_error)
