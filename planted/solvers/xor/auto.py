"""The most likely solution, by whichever methods suit the instance's shape.

1. A tiny system is solved by exhaustion, and a consistent one by elimination.
2. Any other is split into parts that share no variable.
3. On each part, annealing takes turns with the searches that suit it: belief propagation and
   coarsening for short equations, Metropolis chains for triples, and decoding for long ones.
4. A part is left once it is proved or confirmed, as `planted.solvers.stopping` describes.
"""

import math
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from planted.arrays import Int8s
from planted.solvers.certificate import is_certified
from planted.solvers.contract import Answer, Run, signs
from planted.solvers.couplings import Couplings, couplings_of_system
from planted.solvers.race import Search, Seat, race, recharged
from planted.solvers.xor import checks, decoding, exhaustive, multilevel, parts
from planted.solvers.xor.anneal import Annealer, Polish
from planted.solvers.xor.best import Best
from planted.solvers.xor.bp import propagate
from planted.solvers.xor.gauss import try_elimination
from planted.solvers.xor.sparse3 import Sparse3
from planted.specs.options import XorOptions
from planted.system import XorSystem

_MOST_EXPECTED_FAILURES = 30  # with more, a system is consistent once in e³⁰ times
_LEAST_SHORT_SHARE = 1 / 4  # equations of one or two variables, for each variable, to start from

# Shares of the time, where annealing has 1. Chosen on benchmarks/reach.py and the Gset graphs.
_START_SHARE = 0.5  # for belief propagation, and for coarsening
_SMALL_TRIPLES = 400  # variables; below this the original equations suffice for the chains
_FEWEST_DERIVED = 100  # variables; below this nearly every short check exists already
_PLAIN_CHAIN_SHARES = (30, 1)  # for a small system, and for a large one
_DERIVED_CHAIN_SHARES = (10, 60)
# Decoding's share is relative to all the other searches together.
_DENSE_ARITY = 4.5  # from this mean on, local search has nothing to hold on to
_DENSE_DECODING_SHARE = 10.0
_UNTOLD_DECODING_SHARES = (0.1, 0.02)  # up to, and beyond, this many variables:
_QUICK_DECODING_VARIABLES = 3000
_MOST_LOG_PIVOTS = 16  # about ten seconds of decoding

# Costs, measured on one AVX-512 core.
_ELIMINATION_PER_SECOND = 5e8  # vector operations
_PROPAGATION_SECONDS_PER_ENTRY = 3e-9
_CERTIFICATE_SECONDS_PER_EQUATION = 2e-7
_HEAD_START_SECONDS = 0.01  # for annealing, whose first run solves many small systems
_POLL_SECONDS = 1e-3


def solve(system: XorSystem, options: XorOptions, run: Run) -> Answer:
    whole = Best(system, run)
    if not whole.is_over():
        _solve_directly(whole, options.q)
    if whole.is_over() or run.expired():
        return whole.answer()

    pieces = parts.split(system)
    # Only the total has a target, so under one no part may rest short of a proof.
    part_run = run if run.target is None else replace(run, target=0.0)
    bests = [Best(piece.system, part_run) for piece in pieces]
    for piece, best in zip(pieces, bests, strict=True):
        best.offer(whole.assignment[piece.variables])
        if len(pieces) == 1:
            best.lower_bound = whole.lower_bound
        elif not best.is_over():
            _solve_directly(best, options.q)

    def has_reached_target() -> bool:
        return run.target is not None and sum(best.unsatisfied for best in bests) <= run.target

    teams = [_Team(best, options.q) for best in bests if not best.is_over()]
    race(
        run,
        lambda seat: [entry for team in teams for entry in team.searches(seat)],
        lambda: has_reached_target() or all(team.best.is_over() for team in teams),
    )
    if not has_reached_target():
        for team in teams:
            team.certify()

    assignment = np.ones(system.n, np.int8)
    for piece, best in zip(pieces, bests, strict=True):
        assignment[piece.variables] = best.assignment
    return Answer(assignment, all(best.optimal for best in bests), whole.metrics)


def _solve_directly(best: Best, q: float | None) -> None:
    system, run = best.system, best.run
    if np.count_nonzero(system.degrees) <= exhaustive.MOST_VARIABLES:
        best.prove(exhaustive.best_assignment(system))
        return
    allowed = (run.target or 0) / system.total_weight if system.distinct_arities == (2,) else 0
    if max(q or 0, allowed) * system.m < _MOST_EXPECTED_FAILURES:
        affordable = _ELIMINATION_PER_SECOND * max(run.time_limit, 1)
        try_elimination(best, most_work=math.inf if q == 0 else affordable)


class _Team:
    """The searches of one part, and what they share between threads."""

    def __init__(self, best: Best, q: float | None) -> None:
        self.best = best
        self._system = best.system
        self._q = q
        self._certified: Int8s | None = None  # the last assignment that was tried

    @cached_property
    def _couplings(self) -> Couplings:
        return couplings_of_system(self._system)

    @cached_property
    def _chains(self) -> Sparse3:
        return Sparse3(self.best, self._couplings, self._q)

    def searches(self, seat: Seat) -> list[tuple[float, Search]]:
        """One thread's searches, with shares that add up to 1."""
        system, rng = self._system, seat.rng
        metered = self.best.confirmation.metered
        team = [(1.0, metered(self._annealer(rng).explore(self.best)))]
        short = np.count_nonzero(system.arities <= 2)
        if short >= _LEAST_SHORT_SHARE * min(system.n, system.m):
            team.append((_START_SHARE, self._restarts(self._from_beliefs, rng)))
            team.append((_START_SHARE, self._restarts(self._from_coarsening, rng)))
        if 2 * np.count_nonzero(system.arities == 3) >= system.m:
            is_large = system.n >= _SMALL_TRIPLES
            plain = self._chains.plain(rng, self._polisher(rng))
            team.append((_PLAIN_CHAIN_SHARES[is_large], metered(plain)))
            if _FEWEST_DERIVED <= system.n <= checks.MOST_VARIABLES:
                derived = self._chains.derived(rng, self._polisher(rng))
                team.append((_DERIVED_CHAIN_SHARES[is_large], metered(derived)))
        if share := self._decoding_share() * sum(share for share, _ in team):
            team.append((share, metered(decoding.decode(self.best, rng, self._polisher(rng)))))
        if system.distinct_arities == (2,) and seat.index == 0:
            team.append((_START_SHARE, self._certificates()))
        total = sum(share for share, _ in team)
        return [(share / total, self._until_over(search)) for share, search in team]

    def _until_over(self, search: Search) -> Search:
        while not self.best.is_over() and (cost := next(search, None)) is not None:
            yield cost

    def _annealer(self, rng: np.random.Generator) -> Annealer:
        return Annealer(self._system, self._couplings, self.best.run, rng)

    def _polisher(self, rng: np.random.Generator) -> Polish:
        annealer = cache(lambda: self._annealer(rng))  # most searches never need it
        return lambda start: annealer().polish(start, self.best)

    def _restarts(
        self,
        find_start: Callable[[int, np.random.Generator], Generator[float, None, Int8s]],
        rng: np.random.Generator,
    ) -> Search:
        """Find a start and polish it, over and over. Each miss halves this search's share."""
        polish = self._polisher(rng)
        misses = 0

        def charge(cost: float) -> float:
            return math.ldexp(cost, misses)

        def attempt() -> Generator[float, None, bool]:
            start = yield from find_start(misses, rng)
            return (yield from polish(start))

        yield _HEAD_START_SECONDS * _START_SHARE
        while True:
            search = self.best.confirmation.metered(attempt())
            has_arrived = yield from recharged(search, charge)
            misses = 0 if has_arrived else misses + 1

    def _from_beliefs(self, _: int, rng: np.random.Generator) -> Generator[float, None, Int8s]:
        fit = propagate(self._couplings, self._q, self.best.run, rng)
        start = signs(fit.means)
        self.best.offer(start)
        yield fit.sweeps * self._couplings.entries * _PROPAGATION_SECONDS_PER_ENTRY
        return start

    def _from_coarsening(
        self, misses: int, rng: np.random.Generator
    ) -> Generator[float, None, Int8s]:
        return multilevel.start(self._system, 1 + misses, self.best.run, rng)

    def _decoding_share(self) -> float:
        system = self._system
        if system.n > decoding.MOST_VARIABLES or max(system.distinct_arities) <= 2:
            return 0.0
        if len(system.variables) > _DENSE_ARITY * system.m:
            return _DENSE_DECODING_SHARE
        if self._q is None:
            return _UNTOLD_DECODING_SHARES[system.n > _QUICK_DECODING_VARIABLES]
        return float(decoding.log_pivots_needed(system.n, self._q) < _MOST_LOG_PIVOTS)

    def _certificates(self) -> Search:
        """A proof ends the search sooner than confirmation, so each good answer gets a try."""
        judged = None
        while True:
            if judged is self.best.assignment:
                yield _POLL_SECONDS
                continue
            judged = self.best.assignment
            if self.best.is_significant:
                self.certify()
                yield self._system.m * _CERTIFICATE_SECONDS_PER_EQUATION

    def certify(self) -> None:
        best, system = self.best, self._system
        assignment = best.assignment
        if best.optimal or assignment is self._certified or system.distinct_arities != (2,):
            return
        self._certified = assignment
        if is_certified(system.rows(2), system.weights, assignment, best.run):
            best.prove(assignment)
