"""The most likely solution, by whichever methods suit the instance's shape.

1. A tiny system is solved by exhaustion, and a consistent one by elimination.
2. Any other is split into parts that share no variable.
3. On each part, annealing takes turns with the searches that suit it: belief propagation and
   coarsening for short equations, tabu search for dense pairs or fields, Metropolis chains for
   triples, and decoding for long ones.
4. A part is left once it is proved or confirmed, as `planted.core.stopping` describes.
"""

import math
from collections.abc import Callable, Generator
from functools import cache, cached_property, partial

import numpy as np

from planted.core.answers import signs
from planted.core.run import Answer, Run
from planted.core.stopping import Search, recharged
from planted.data.system import XorSystem
from planted.kernels.arrays import Int8s
from planted.methods.certificate import is_certified
from planted.methods.couplings import Couplings, couplings_of_system
from planted.methods.turns import ThreadSlot, take_turns
from planted.problems.xor.options import XorOptions
from planted.problems.xor.score import LeastUnsatisfied
from planted.problems.xor.search import checks, decoding, exhaustive, multilevel, parts
from planted.problems.xor.search.annealer import Annealer, Polish
from planted.problems.xor.search.dense import is_dense
from planted.problems.xor.search.sparse3 import Sparse3
from planted.problems.xor.search.tabu import tabu_search
from planted.problems.xor.significance import fit_is_significant
from planted.problems.xor.solvers.bp import propagate
from planted.problems.xor.solvers.gauss import try_elimination

_MOST_EXPECTED_FAILURES = 30  # with more, a system is consistent once in e³⁰ times
_LEAST_SHORT_SHARE = 1 / 4  # equations of one or two variables, for each variable, to start from

# Shares of the time, where annealing has 1. Chosen on benchmarks/reach.py and the Gset graphs.
_START_SHARE = 0.5  # for belief propagation, and for coarsening
_WARM_SHARE = 1.0  # for a start that was given
_SMALL_TRIPLES = 400  # variables; below this the original equations suffice for the chains
_FEWEST_DERIVED = 100  # variables; below this nearly every short check exists already
_PLAIN_CHAIN_SHARES = (30, 1)  # for a small system, and for a large one
_DERIVED_CHAIN_SHARES = (10, 60)
# Of annealing and tabu search, the one that is behind gets so many times less. Chosen on the QUBOs
# of benchmarks/energies.py: on dense ones the lead changes often, and on sparse ones seldom.
_DENSE_HANDICAP = 4
_SPARSE_HANDICAP = 12
_MOST_TABU_VARIABLES = 20_000  # since each of its steps looks at them all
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
_TABU_LEAD_SECONDS_PER_ENTRY = 1e-6  # beside tabu search: several runs of belief propagation
_TABU_FIRST_SECONDS_PER_ENTRY = 5e-8  # on dense pairs, where its own starts are anneals
_POLL_SECONDS = 1e-3


def solve(system: XorSystem, options: XorOptions, run: Run) -> Answer:
    if not run.is_over():
        _solve_directly(system, options.q, run)
    if run.is_over() or run.expired():
        return run.answer()

    pieces = parts.split(system)
    part_runs = _runs_for(pieces, options.q, run)
    portfolios = [
        _Portfolio(piece.system, options.q, part_run)
        for piece, part_run in zip(pieces, part_runs, strict=True)
        if not part_run.is_over()
    ]

    def has_reached_target() -> bool:
        return run.target is not None and sum(each.value for each in part_runs) <= run.target

    take_turns(
        run,
        lambda thread: [entry for each in portfolios for entry in each.searches(thread)],
        lambda: has_reached_target() or all(each.is_over() for each in part_runs),
    )
    if not has_reached_target():
        for portfolio in portfolios:
            portfolio.certify()
    return Answer(run.best, all(each.is_optimal for each in part_runs), run.metrics)


def _runs_for(pieces: list[parts.Part], q: float | None, whole: Run) -> list[Run]:
    """A run for each part, which starts from what is known of the whole."""
    # Only the total has a target, so under one no part may rest short of a proof.
    target = None if whole.target is None else 0.0
    # A part's own random numbers go only into its certificates.
    rng = whole.rng if target is None else np.random.default_rng(whole.seed)
    runs = []
    for piece in pieces:
        run = whole.for_part(LeastUnsatisfied(piece.system), target, piece.variables)
        run.rng = rng
        if len(pieces) == 1:
            run.bound = whole.bound
        elif not run.is_over():
            _solve_directly(piece.system, q, run)
        runs.append(run)
    return runs


def _solve_directly(system: XorSystem, q: float | None, run: Run) -> None:
    """By exhaustion if it is tiny, and by elimination if it may well be consistent."""
    if np.count_nonzero(system.degrees) <= exhaustive.MOST_VARIABLES:
        run.prove(exhaustive.best_assignment(system))
        return
    allowed = (run.target or 0) / system.total_weight if max(system.distinct_arities) == 2 else 0
    if max(q or 0, allowed) * system.m < _MOST_EXPECTED_FAILURES:
        affordable = _ELIMINATION_PER_SECOND * max(run.time_limit, 1)
        try_elimination(system, run, most_work=math.inf if q == 0 else affordable)


class _Portfolio:
    """The searches of one part, and what they share between threads."""

    def __init__(self, system: XorSystem, q: float | None, run: Run) -> None:
        self._system = system
        self._q = q
        self._run = run
        self._certified: Int8s | None = None  # the last assignment that was tried

    @cached_property
    def _couplings(self) -> Couplings:
        return couplings_of_system(self._system)

    @cached_property
    def _chains(self) -> Sparse3:
        return Sparse3(self._system, self._couplings, self._q, self._run)

    def searches(self, thread: ThreadSlot) -> list[tuple[float, Search]]:
        """One thread's searches, with shares that add up to 1."""
        system = self._system
        rng = thread.rng
        metered = self._run.confirmation.metered
        if self._suits_tabu:
            searches = [(1.0, self._annealing_against_tabu(rng))]
        else:
            searches = [(1.0, metered(self._annealer(rng).explore()))]
        if self._run.is_warm:
            searches.append((_WARM_SHARE, metered(self._annealer(rng).refine())))
        short = np.count_nonzero(system.arities <= 2)
        if short >= _LEAST_SHORT_SHARE * min(system.n, system.m):
            searches.append((_START_SHARE, self._restarts(self._from_beliefs, rng)))
            searches.append((_START_SHARE, self._restarts(self._from_coarsening, rng)))
        if 2 * np.count_nonzero(system.arities == 3) >= system.m:
            is_large = system.n >= _SMALL_TRIPLES
            plain = self._chains.plain(rng, self._polisher(rng))
            searches.append((_PLAIN_CHAIN_SHARES[is_large], metered(plain)))
            if _FEWEST_DERIVED <= system.n <= checks.MOST_VARIABLES:
                derived = self._chains.derived(rng, self._polisher(rng))
                searches.append((_DERIVED_CHAIN_SHARES[is_large], metered(derived)))
        if share := self._decoding_share() * sum(share for share, _ in searches):
            searches.append(
                (share, metered(decoding.decode(system, self._run, rng, self._polisher(rng))))
            )
        if system.distinct_arities == (2,) and thread.index == 0:
            searches.append((_START_SHARE, self._certificates()))
        total = sum(share for share, _ in searches)
        return [(share / total, self._until_over(search)) for share, search in searches]

    @cached_property
    def _suits_tabu(self) -> bool:
        """Dense pairs do; and so may pairs with fields, which is the form that penalties take."""
        system = self._system
        if max(system.distinct_arities) != 2:
            return False
        has_fields = system.distinct_arities == (1, 2)
        return is_dense(self._couplings) or (has_fields and system.n <= _MOST_TABU_VARIABLES)

    def _annealing_against_tabu(self, rng: np.random.Generator) -> Search:
        """The one whose own best answer is the better gets most of the time."""
        records = [math.inf, math.inf]

        def note(which: int, answer: Int8s) -> None:
            records[which] = min(records[which], self._system.unsatisfied(answer))

        def annealing() -> Search:
            yield from self._annealer(rng).explore(note=partial(note, 1))

        tabu = tabu_search(self._system, self._couplings, self._run, rng, partial(note, 0))
        rivals = [self._run.confirmation.metered(each) for each in (tabu, annealing())]
        handicap = _DENSE_HANDICAP if is_dense(self._couplings) else _SPARSE_HANDICAP
        spent = [
            0.0,
            self._couplings.entries * _TABU_FIRST_SECONDS_PER_ENTRY * is_dense(self._couplings),
        ]
        while True:
            turn = spent.index(min(spent))
            cost = next(rivals[turn])
            is_behind = math.inf > records[turn] > records[1 - turn]
            spent[turn] += cost * (handicap if is_behind else 1)
            yield cost

    def _until_over(self, search: Search) -> Search:
        while not self._run.is_over() and (cost := next(search, None)) is not None:
            yield cost

    def _annealer(self, rng: np.random.Generator) -> Annealer:
        return Annealer(self._system, self._couplings, self._run, rng)

    def _polisher(self, rng: np.random.Generator) -> Polish:
        annealer = cache(lambda: self._annealer(rng))  # most searches never need it
        return lambda start: annealer().polish(start)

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

        wait = self._couplings.entries * _TABU_LEAD_SECONDS_PER_ENTRY * self._suits_tabu
        yield max(_HEAD_START_SECONDS, wait) * _START_SHARE
        while True:
            search = self._run.confirmation.metered(attempt())
            has_arrived = yield from recharged(search, charge)
            misses = 0 if has_arrived else misses + 1

    def _from_beliefs(self, _: int, rng: np.random.Generator) -> Generator[float, None, Int8s]:
        fit = propagate(self._couplings, self._q, self._run, rng)
        start = signs(fit.means)
        self._run.offer(start)
        yield fit.sweeps * self._couplings.entries * _PROPAGATION_SECONDS_PER_ENTRY
        return start

    def _from_coarsening(
        self, misses: int, rng: np.random.Generator
    ) -> Generator[float, None, Int8s]:
        return multilevel.start(self._system, 1 + misses, self._run, rng)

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
            if judged is self._run.best:
                yield _POLL_SECONDS
                continue
            judged = self._run.best
            if fit_is_significant(self._system, self._run.value):
                self.certify()
                yield self._system.m * _CERTIFICATE_SECONDS_PER_EQUATION

    def certify(self) -> None:
        system = self._system
        assignment = self._run.best
        if self._run.is_optimal or assignment is self._certified or system.distinct_arities != (2,):
            return
        self._certified = assignment
        if is_certified(system.rows(2), system.weights, assignment, self._run):
            self._run.prove(assignment)
