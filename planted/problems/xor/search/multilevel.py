"""A start for annealing that sees a system of pairs whole.

1. Each variable joins the neighbour that it is tied to most strongly, with the sign that
   satisfies that tie. Each cluster becomes one variable of a coarser system.
2. The coarser system is solved in the same way.
3. Its answer is spread back over the clusters, and briefly annealed.

Single flips cannot do this. On a lattice they leave domains, whose walls move ever more slowly; and
they never turn over two variables that a heavy weight binds together. Sums of many ties outvote
the noise, so the coarse levels are the surest.
"""

from collections.abc import Generator

import numpy as np

from planted.core.run import Run
from planted.data.system import XorSystem
from planted.kernels.arrays import Int8s
from planted.kernels.forest import Clusters, strongest_links
from planted.methods.couplings import couplings_of_system
from planted.problems.xor.search import exhaustive
from planted.problems.xor.search.annealer import Annealer

_COARSEST = 12  # variables, which exhaustion solves in microseconds
# Ties lighter than the heaviest by more than this wait for a later level. So there is a level at
# which the heavy ones are settled and the light ones are all still free.
_WIDEST_LEVEL = 64
_JITTER = 0.2  # on the strength of a tie, so that each start has its own clusters
_SECONDS_PER_SLOT = 4e-8  # to make one level, measured


def start(
    system: XorSystem, effort: int, run: Run, rng: np.random.Generator
) -> Generator[float, None, Int8s]:
    """An assignment for a reduced system. `effort` multiplies the length of each level's anneal."""
    levels = []
    while system.n > _COARSEST and (clusters := _cluster(system, rng)).size < system.n:
        coarse = _contract(system, clusters)
        yield len(system.variables) * _SECONDS_PER_SLOT
        levels.append((coarse, clusters))
        system = coarse
    if system.m and system.n <= _COARSEST:
        assignment = exhaustive.best_assignment(system)
    else:
        assignment = rng.choice(np.array([-1, 1], np.int8), system.n)
    for level, clusters in reversed(levels):
        if level.m and level.n > _COARSEST:
            annealer = Annealer(level, couplings_of_system(level), run, rng)
            sweeps = effort * annealer.first_polish_sweeps
            assignment = yield from annealer.reheat(assignment, sweeps)
            yield annealer.closing_seconds(sweeps)
        assignment = clusters.signs * assignment[clusters.numbers]
    return assignment


def _cluster(system: XorSystem, rng: np.random.Generator) -> Clusters:
    pairs = system.select(system.arities == 2)
    strengths = pairs.weights / np.abs(pairs.weights).max(initial=np.finfo(float).tiny)
    strengths[np.abs(strengths) < 1 / _WIDEST_LEVEL] = 0
    strengths *= 1 + _JITTER * rng.random(pairs.m)
    return strongest_links(system.n, pairs.rows(2), strengths.astype(np.float32))


def _contract(system: XorSystem, clusters: Clusters) -> XorSystem:
    weights = system.weights * system.products(clusters.signs)
    variables = clusters.numbers[system.variables]
    return XorSystem(clusters.size, system.starts, variables, weights).reduced
