"""Sparse noisy 3XOR, with far fewer equations than message passing needs.

1. Equations are added up so that variables cancel, which gives many faint checks on one, two and
   three variables (`checks`).
2. Each check is given a coupling J by how far it can be trusted.
3. 512 Metropolis chains run on those couplings, just too warm to freeze (`chains`).
4. A chain that breaks far fewer equations than the rest has fallen into the planted basin. Belief
   propagation on the original equations finishes it, and annealing polishes it.

From a random start the planted solution exerts almost no pull, because a triple tells nothing
until two of its variables are right. Derived pairs and singles do pull, and derived triples widen
the basin.
"""

import itertools
import math
import threading
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from planted.core.answers import signs
from planted.core.run import Run, kernel_seed
from planted.core.stopping import Search
from planted.data.system import XorSystem
from planted.kernels import bits
from planted.kernels.arrays import BitMatrix, Doubles, Int8s
from planted.methods.beliefs import Propagation
from planted.methods.couplings import Couplings
from planted.problems.xor.moves import recombine
from planted.problems.xor.search import chains, checks
from planted.problems.xor.search.annealer import Polish
from planted.problems.xor.search.checks import Checks
from planted.problems.xor.significance import fit_is_significant


class _Recipe(NamedTuple):
    """How to couple checks that are each the sum of L equations, and so hold with bias θᴸ."""

    triple_strength: float  # Σ tanh² J over the triples, for each variable; tanh J goes as θᴸ
    pair_trust: float  # for pairs, tanh J is this times θᴸ
    longest_triple: int  # the highest L of a triple that is used


# The numbers from here to the costs were chosen on planted systems near the limit of the method,
# such as those of benchmarks/reach.py.
_PLAIN = _Recipe(triple_strength=0.75, pair_trust=0.0, longest_triple=1)
# These two run side by side. Their strengths are relative to the one that suits the size.
_DERIVED = (
    _Recipe(triple_strength=1.0, pair_trust=0.67, longest_triple=3),
    _Recipe(triple_strength=0.8, pair_trust=0.65, longest_triple=5),
)
_REFERENCE_N = 1000
_REFERENCE_STRENGTH = 0.47
_STRENGTH_PER_LOG_N = -0.05  # a larger system needs longer to mix, so it runs warmer
_STRENGTH_RANGE = (0.28, 0.5)

# A fit to the method's thresholds: it needs 3000·(n/1000)^1.6 equations at θ = 0.8, and with m
# equations it copes with θ = 0.8·(needed/m)^0.45.
_REFERENCE_THETA = 0.8
_REFERENCE_EQUATIONS = 3000
_EQUATIONS_EXPONENT = 1.6
_THETA_EXPONENT = 0.45
_THETA_RANGE = (0.1, 0.96)

# Checks that cost more time than they bring pull are left out.
_MOST_DERIVED_TRIPLES = 6  # in one level, for each original triple
_ENOUGH_PULL = 1.5  # Σ θ²ᴸ over one variable's pairs, which is their signal-to-noise ratio
_MOST_PAIRS_PER_VARIABLE = 150  # in one level
_FULL_LEVEL_DIVISOR = 12  # nor more than n²/12, which is a sixth of all pairs

# Couplings are rounded to whole weights with at most two set bits, since each bit costs a vote.
_WEIGHTS = np.array([0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64])
_ORIGINAL_WEIGHT = 6
_RESCALING_ROUNDS = 8

_OUTLIER_DEVIATIONS = 7  # median absolute ones; the best of 512 normal draws lies 4.5 out
_SMALL_EQUATIONS = 5000  # below this the planted solution hardly stands out
_FINISHING_BELIEF = 0.6  # about the overlap of a chain that has just fallen in
_FINISHING_SWEEPS = 20
_SWEEPS_PER_TURN = 10  # slices grow by this much, so that an easy system is looked at early

# Costs, measured on one AVX-512 core.
_SECONDS_PER_VOTE = 8e-10
_VOTES_PER_FLIP = 40  # deciding a variable costs as much as counting this many votes
_SECONDS_PER_MESSAGE = 8e-9
_DERIVING_SECONDS_PER_EQUATION = 2e-7
_SLICE_SECONDS = 0.02


class _Energy(NamedTuple):
    """What a set of chains runs on."""

    votes: chains.Votes
    beta: float


def _clipped(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])


def _derived_recipes(n: int) -> list[_Recipe]:
    strength = _REFERENCE_STRENGTH + _STRENGTH_PER_LOG_N * math.log(n / _REFERENCE_N)
    strength = _clipped(strength, _STRENGTH_RANGE)
    return [each._replace(triple_strength=each.triple_strength * strength) for each in _DERIVED]


def _borderline_theta(n: int, m: int) -> float:
    """The θ at which m equations barely suffice.

    Assuming it costs nothing when q is not told: with less noise the instance is easy anyway, and
    with more it is out of reach.
    """
    needed = _REFERENCE_EQUATIONS * (n / _REFERENCE_N) ** _EQUATIONS_EXPONENT
    return float(_REFERENCE_THETA * (needed / m) ** _THETA_EXPONENT)


def _original_checks(system: XorSystem, arity: int) -> Checks:
    part = system.select(system.arities == arity)
    variables = np.full((part.m, 3), system.n, np.int32)
    variables[:, :arity] = part.rows(arity)
    return Checks(arity, 1, variables, (part.weights < 0).astype(np.int32))


class Sparse3:
    """What the threads of one solve share. Equations of more than three variables are left out."""

    def __init__(self, system: XorSystem, couplings: Couplings, q: float | None, run: Run) -> None:
        self._system = system
        self._couplings = couplings
        self._run = run
        self._originals = [_original_checks(system, arity) for arity in (3, 2, 1)]
        self._triples = self._originals[0]
        self._n = int(np.count_nonzero(system.degrees))
        theta = _borderline_theta(self._n, len(self._triples.odd)) if q is None else 1 - 2 * q
        self._theta = _clipped(theta, _THETA_RANGE)
        self._derived_energies: list[_Energy] | None = None
        self._lock = threading.Lock()

    def plain(self, rng: np.random.Generator, polish: Polish) -> Search:
        """Chains on the original equations alone, which is all that a small system needs."""
        yield from self._run_chains([self._energy(self._originals, _PLAIN)], rng, polish)

    def derived(self, rng: np.random.Generator, polish: Polish) -> Search:
        """Chains on the original equations and the checks that follow from them."""
        # Charged in advance, so that the cheaper searches get the first chance.
        yield _DERIVING_SECONDS_PER_EQUATION * self._system.m
        with self._lock:
            if self._derived_energies is None:
                levels = self._originals + checks.derive(
                    self._system.n, self._triples.variables, self._triples.odd, self._run.deadline
                )
                if self._run.expired():
                    return
                recipes = _derived_recipes(self._n)
                self._derived_energies = [self._energy(levels, recipe) for recipe in recipes]
        yield from self._run_chains(self._derived_energies, rng, polish)

    def _useful(self, levels: Sequence[Checks], recipe: _Recipe) -> list[Checks]:
        """Short triples; and pairs and singles, shortest first, until they pull hard enough."""
        n = self._n
        most_triples = _MOST_DERIVED_TRIPLES * len(self._triples.odd)
        most_pairs = min(n * n / _FULL_LEVEL_DIVISOR, _MOST_PAIRS_PER_VARIABLE * n)
        useful = []
        pull = 0.0
        has_enough = False
        for level in levels:
            count = len(level.odd)
            if level.arity == 3:
                if level.length <= recipe.longest_triple and 0 < count <= most_triples:
                    useful.append(level)
                continue
            if level.arity == 2 and level.length > 1:
                has_enough |= pull > _ENOUGH_PULL or count > most_pairs
                pull += 2 * count * self._theta ** (2 * level.length) / n
            if count and not has_enough:
                useful.append(level)
        return useful

    def _energy(self, levels: Sequence[Checks], recipe: _Recipe) -> _Energy:
        """Give each level its coupling, as a whole weight times β."""
        levels = self._useful(levels, recipe)
        counts = np.array([len(level.odd) for level in levels])
        is_triple = np.array([level.arity == 3 for level in levels])
        lengths = np.array([level.length for level in levels])
        biases = self._theta**lengths
        full_strength = (counts * biases**2)[is_triple].sum()
        triple_trust = math.sqrt(recipe.triple_strength * self._n / full_strength)
        trust = np.where(is_triple, triple_trust, np.where(lengths == 1, 1.0, recipe.pair_trust))
        couplings = np.arctanh(np.minimum(trust * biases, self._theta))
        beta = couplings[0] / (_ORIGINAL_WEIGHT if len(levels) > 1 else 1)
        weights = _WEIGHTS[np.abs(couplings[:, None] / beta - _WEIGHTS).argmin(axis=1)]

        def strength(values: Doubles) -> float:
            return float((counts * np.tanh(values) ** 2)[is_triple].sum())

        for _ in range(_RESCALING_ROUNDS):  # undo the drift that rounding caused
            beta *= math.sqrt(strength(couplings) / strength(weights * beta))
        return _Energy(chains.lay_out(self._system.n, levels, weights.tolist()), beta)

    def _run_chains(
        self, energies: Sequence[_Energy], rng: np.random.Generator, polish: Polish
    ) -> Search:
        """512 chains on each energy in turn, without end."""
        n = self._system.n
        states = [chains.random_state(n, rng) for _ in energies]
        records = [math.inf] * len(energies)
        for turn in itertools.count(1):
            for place, ((votes, beta), state) in enumerate(zip(energies, states, strict=True)):
                seconds = (len(votes.rows) / 2 + _VOTES_PER_FLIP * n) * _SECONDS_PER_VOTE
                sweeps = max(1, min(int(_SLICE_SECONDS / seconds), _SWEEPS_PER_TURN * turn))
                chains.sweep(votes, state.ravel(), beta, sweeps, kernel_seed(rng))
                yield sweeps * seconds
                records[place] = yield from self._finish_best(state, records[place], rng, polish)

    def _finish_best(
        self, state: BitMatrix, record: float, rng: np.random.Generator, polish: Polish
    ) -> Generator[float, None, float]:
        """Finish the chains that may have fallen into a basin, and start those that had afresh.

        `record` is the fewest equations broken by a chain that came to nothing, which another
        must beat to be worth a try. Returns the new record.
        """
        system = self._system
        triples = self._triples
        broken = chains.violations(state.ravel(), triples.variables, triples.odd)
        middle = np.median(broken)
        outlying = middle - _OUTLIER_DEVIATIONS * np.median(np.abs(broken - middle))
        for chain in np.argsort(broken, kind="stable").tolist():
            stands_out = broken[chain] < outlying
            share = broken[chain] / len(triples.odd)
            has_fallen = stands_out or self._is_significant(share * system.total_weight)
            if broken[chain] >= record or not (has_fallen or len(triples.odd) < _SMALL_EQUATIONS):
                break
            column = state[: system.n, chain >> 6]
            mask = bits.ONE << np.uint64(chain & 63)
            assignment = yield from self._finish(np.where(column & mask, np.int8(-1), np.int8(1)))
            if not self._is_significant(system.unsatisfied(assignment)):
                return float(broken[chain])
            has_arrived = yield from polish(assignment)
            if not (has_arrived or stands_out):
                return float(broken[chain])
            column ^= mask * rng.integers(2, size=system.n, dtype=np.uint64)
        return record

    def _is_significant(self, unsatisfied: float) -> bool:
        return fit_is_significant(self._system, unsatisfied)

    def _finish(self, start: Int8s) -> Generator[float, None, Int8s]:
        beliefs = start * np.float32(_FINISHING_BELIEF)
        fit = Propagation(self._couplings, beliefs, theta=self._theta)
        while fit.sweeps < _FINISHING_SWEEPS and not (fit.finished or self._run.expired()):
            fit.advance()
        assignment = recombine(self._system, start, signs(fit.means)).assignment
        self._run.offer(assignment)
        yield fit.sweeps * self._couplings.entries * _SECONDS_PER_MESSAGE
        return assignment
