"""Sparse noisy 3XOR, with far fewer equations than message passing needs.

From a random start the planted solution exerts almost no pull, because a triple tells nothing
until two of its variables are right. Derived pairs and singles do pull, and derived triples widen
the basin. So hundreds of chains wander at a fixed temperature, just too warm to freeze, until one
falls in. Belief propagation on the original equations then finishes it.
"""

import math
import threading
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from planted import chance
from planted.arrays import BitMatrix, Int8s
from planted.kernels import bits
from planted.kernels.vector import WORDS, aligned_zeros
from planted.solvers.beliefs import Propagation
from planted.solvers.contract import kernel_seed, signs
from planted.solvers.couplings import Couplings
from planted.solvers.race import Search
from planted.solvers.xor import chains, checks
from planted.solvers.xor.anneal import Polish
from planted.solvers.xor.best import Best
from planted.solvers.xor.checks import Checks
from planted.solvers.xor.moves import recombine

_SECONDS_PER_VOTE = 8e-10
_SLICE_SECONDS = 0.02
_SECONDS_PER_MESSAGE = 8e-9
_OUTLIER_DEVIATIONS = 7  # median absolute ones; the best of 512 normal draws lies 4.5 out
_SMALL_EQUATIONS = 5000  # below this the planted solution hardly stands out
_FINISHING_BELIEF = 0.6  # about the overlap of a chain that has just fallen in
_FINISHING_SWEEPS = 20
_GRAIN = 6  # the whole weight of an original equation
_WEIGHTS = np.array([0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64])  # at most two bits each


class Blend(NamedTuple):
    """How to couple checks: tanh J is `trust`·θᴸ for pairs and singles. For triples up to length
    `longest` it is in proportion to θᴸ, with Σ tanh² J = `heat`·n."""

    heat: float
    trust: float
    longest: int


class _Landscape(NamedTuple):
    votes: chains.Votes
    beta: float


_PLAIN = Blend(heat=0.75, trust=0.0, longest=1)


def blends(n: int) -> list[Blend]:
    """Larger systems want it warmer: their chains need longer to mix, and get fewer sweeps."""
    heat = min(max(0.47 - 0.05 * math.log(n / 1000), 0.28), 0.5)
    return [Blend(heat, 0.67, 3), Blend(0.8 * heat, 0.65, 5)]


def borderline_theta(n: int, m: int) -> float:
    """The θ at which m equations barely suffice, by a fit to this method's thresholds.

    Assuming it costs nothing when q is not told: with less noise the instance is easy anyway, and
    with more it is out of reach.
    """
    needed_at_point_eight = 3000 * (n / 1000) ** 1.6
    return min(max(float(0.8 * (needed_at_point_eight / m) ** 0.45), 0.1), 0.96)


class Sparse3:
    """What the threads of one solve share. Equations of more than three variables are left out."""

    def __init__(self, best: Best, couplings: Couplings, q: float | None) -> None:
        self._best, self._couplings, system = best, couplings, best.system
        self._originals = []
        for arity in (3, 2, 1):
            part = system.select(system.arities == arity)
            variables = np.full((part.m, 3), system.n, np.int32)
            variables[:, :arity] = part.rows(arity)
            self._originals.append(Checks(arity, 1, variables, (part.weights < 0).astype(np.int32)))
        self._n = int(np.count_nonzero(system.degrees))
        guess = borderline_theta(self._n, len(self._originals[0].odd))
        self._theta = guess if q is None else min(max(1 - 2 * q, 0.1), 0.96)
        self._landscapes: list[_Landscape] | None = None
        self._lock = threading.Lock()

    def plain(self, rng: np.random.Generator, polish: Polish) -> Search:
        """Chains on the original equations alone, which is all that a small system needs."""
        yield from self._wander([self._couple(self._originals, _PLAIN)], rng, polish)

    def derived(self, rng: np.random.Generator, polish: Polish) -> Search:
        system, triples = self._best.system, self._originals[0]
        # Charged in advance, so that the cheaper searches get the first chance.
        yield 2e-7 * system.m
        with self._lock:
            if self._landscapes is None:
                levels = checks.derive(
                    system.n, triples.variables, triples.odd, self._best.run.alarm
                )
                levels = self._originals + levels
                self._landscapes = [self._couple(levels, blend) for blend in blends(self._n)]
        yield from self._wander(self._landscapes, rng, polish)

    def _useful(self, levels: Sequence[Checks], blend: Blend) -> list[Checks]:
        """Leave out what would cost more time than it brings pull."""
        n, most_triples = self._n, 6 * len(levels[0].odd)
        useful, pull, enough = [], 0.0, False
        for level in levels:
            count = len(level.odd)
            if level.arity == 3:
                if level.length <= blend.longest and 0 < count <= most_triples:
                    useful.append(level)
                continue
            if level.arity == 2 and level.length > 1:
                enough |= pull > 1.5 or count > min(n * n / 12, 150 * n)
                pull += 2 * count * self._theta ** (2 * level.length) / n
            if count and not enough:
                useful.append(level)
        return useful

    def _couple(self, levels: Sequence[Checks], blend: Blend) -> _Landscape:
        levels = self._useful(levels, blend)
        counts = np.array([len(level.odd) for level in levels])
        is_triple = np.array([level.arity == 3 for level in levels])
        lengths = np.array([level.length for level in levels])
        biases = self._theta**lengths
        triple_trust = math.sqrt(blend.heat * self._n / (counts * biases**2)[is_triple].sum())
        trust = np.where(is_triple, triple_trust, np.where(lengths == 1, 1.0, blend.trust))
        couplings = np.arctanh(np.minimum(trust * biases, self._theta))
        unit = couplings[0] / (_GRAIN if len(levels) > 1 else 1)
        weights = _WEIGHTS[np.abs(couplings[:, None] / unit - _WEIGHTS).argmin(axis=1)]

        def heat(values: np.ndarray) -> float:
            return float((counts * np.tanh(values) ** 2)[is_triple].sum())

        for _ in range(8):  # undo the drift that rounding caused
            unit *= math.sqrt(heat(couplings) / heat(weights * unit))
        return _Landscape(chains.lay_out(self._best.system.n, levels, weights.tolist()), unit)

    def _wander(
        self, landscapes: Sequence[_Landscape], rng: np.random.Generator, polish: Polish
    ) -> Search:
        n = self._best.system.n
        states = [aligned_zeros((n + 2, WORDS), np.uint64) for _ in landscapes]
        for state in states:
            state[:n] = rng.integers(2**64, size=(n, WORDS), dtype=np.uint64)
            state[n + 1] = 2**64 - 1
        records = [math.inf] * len(landscapes)
        for turn in range(1, 2**62):
            for place, ((votes, beta), state) in enumerate(zip(landscapes, states, strict=True)):
                seconds = (len(votes.rows) / 2 + 40 * n) * _SECONDS_PER_VOTE
                sweeps = max(1, min(int(_SLICE_SECONDS / seconds), 10 * turn))
                chains.sweep(votes, state.ravel(), beta, sweeps, kernel_seed(rng))
                yield sweeps * seconds
                records[place] = yield from self._harvest(state, records[place], rng, polish)

    def _harvest(
        self, state: BitMatrix, record: float, rng: np.random.Generator, polish: Polish
    ) -> Generator[float, None, float]:
        """Finish the chains that may have fallen into a basin, and start those that had afresh.

        `record` is the fewest equations broken by a chain that came to nothing, which another
        must beat to be worth a try. Returns the new record.
        """
        system, triples = self._best.system, self._originals[0]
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
        return chance.fit_is_significant(self._best.system, unsatisfied)

    def _finish(self, start: Int8s) -> Generator[float, None, Int8s]:
        beliefs = start * np.float32(_FINISHING_BELIEF)
        fit = Propagation(self._couplings, beliefs, theta=self._theta)
        while fit.sweeps < _FINISHING_SWEEPS and not (fit.finished or self._best.run.expired()):
            fit.advance()
        assignment = recombine(self._best.system, start, signs(fit.means)).assignment
        self._best.offer(assignment)
        yield fit.sweeps * self._couplings.entries * _SECONDS_PER_MESSAGE
        return assignment
