"""The most likely solution, by whichever methods suit the instance's shape."""

import math

import numpy as np

from planted import chance
from planted.solvers.certificate import is_certified
from planted.solvers.contract import Answer, Run, signs
from planted.solvers.couplings import Couplings, couplings_of_system
from planted.solvers.race import Search, Seat, race
from planted.solvers.xor import checks, decoding, exhaustive
from planted.solvers.xor.anneal import Annealer
from planted.solvers.xor.best import Best
from planted.solvers.xor.bp import propagate
from planted.solvers.xor.gauss import try_elimination
from planted.solvers.xor.sparse3 import Sparse3
from planted.specs.options import XorOptions
from planted.system import XorSystem

_SMALL = 5000  # variables; up to here annealing finds whatever belief propagation would
_ELIMINATION_PER_SECOND = 5e8  # vector operations


def solve(system: XorSystem, options: XorOptions, run: Run) -> Answer:
    best, used = Best(system, run), int(np.count_nonzero(system.degrees))
    if best.is_over():
        return best.answer()
    if used <= exhaustive.MOST_VARIABLES:
        best.floor = best.offer(exhaustive.best_assignment(system))
        return best.answer()
    # With dozens of equations expected to fail, there is no solution to look for.
    allowed = (run.target or 0) / system.total_weight if system.distinct_arities == (2,) else 0
    if max(options.q or 0, allowed) * system.m < 30:
        affordable = _ELIMINATION_PER_SECOND * max(run.time_limit, 1)
        try_elimination(best, most_work=math.inf if options.q == 0 else affordable)
    if not best.is_over() and not run.expired():
        _search(best, couplings_of_system(system), used, options.q)
    return best.answer()


def _search(best: Best, couplings: Couplings, used: int, q: float | None) -> None:
    run, system = best.run, best.system
    # Belief propagation needs short equations to start from.
    has_foothold = 4 * np.count_nonzero(system.arities <= 2) >= min(used, system.m)
    if has_foothold and (used > _SMALL or run.target is None):
        fit = propagate(couplings, q, run)
        best.offer(signs(fit.means))
        best.metrics["evidence"] = evidence = fit.evidence()
        best.significant |= evidence > chance.EVIDENCE
    mostly_triples = 2 * np.count_nonzero(system.arities == 3) >= system.m
    sparse3 = Sparse3(best, couplings, q) if mostly_triples else None

    def explorers(seat: Seat) -> list[tuple[float, Search]]:
        team = [(1.0, Annealer(couplings, best, seat.rng).explore())]
        if sparse3:
            team.append((30 if used < 400 else 1, sparse3.plain(seat.rng)))
            if used >= 100 and system.n <= checks.MOST_VARIABLES:
                team.append((10 if used < 400 else 60, sparse3.derived(seat.rng)))
        if share := _decoding_share(system, used, q):
            team.append((share * sum(share for share, _ in team), decoding.decode(best, seat.rng)))
        return team

    def polishers(seat: Seat) -> list[tuple[float, Search]]:
        return [(1.0, Annealer(couplings, best, seat.rng).polish())]

    # Pairs have no hidden basin to fall into, so annealing simply goes on to the end.
    is_pairwise = max(system.distinct_arities) <= 2
    if not (is_pairwise and used <= _SMALL):
        race(run, explorers, lambda: best.is_over() or best.significant)
    if best.significant and not _certify(best) and not run.expired():
        race(run, polishers, best.is_over)
        best.settled |= (not is_pairwise or used > _SMALL) and _fits_noise(best, q)
    if not _certify(best) and not best.is_over() and not run.expired():
        race(run, explorers, best.is_over)
        _certify(best)


def _fits_noise(best: Best, q: float | None) -> bool:
    """Whether the answer is as good as the planted one could be expected to be."""
    share = best.unsatisfied / best.system.total_weight
    return q is None or share <= q + 5 * math.sqrt(max(q, 0.01) / best.system.m)


def _decoding_share(system: XorSystem, used: int, q: float | None) -> float:
    """Information-set decoding's time, relative to that of all the other searches together."""
    if used > decoding.MOST_VARIABLES or max(system.distinct_arities) <= 2:
        return 0.0
    if len(system.variables) > 4.5 * system.m:
        return 10.0  # dense parities give local search nothing to hold on to
    if q is None:
        return 0.1 if used <= 3000 else 0.02
    return 1.0 if decoding.log_pivots_needed(used, q) < 16 else 0.0


def _certify(best: Best) -> bool:
    system = best.system
    is_enough = best.run.target is not None and best.is_over()
    if not (best.optimal or is_enough) and system.distinct_arities == (2,):
        if is_certified(system.rows(2), system.weights, best.assignment, best.run):
            best.floor = best.unsatisfied
    return best.optimal
