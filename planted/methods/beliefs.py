"""The one belief-propagation core, for XOR systems and for bisection.

An equation with right-hand side b is the factor 1 + θ·b·Πx, where θ = 1 − 2q. An edge of a
bisection is the equation xᵢxⱼ = +1 with θ = (p − q)/(p + q), and the absent edges add the mean
field −θ·dᵢ·Σⱼ dⱼmⱼ / 2m. θ is learnt by climbing the Bethe likelihood, as in Decelle, Krzakala,
Moore and Zdeborová (2011). Beliefs and messages are all means of ±1.
"""

import math
from typing import NamedTuple

import numpy as np

from planted.core.run import Run
from planted.kernels.arrays import TINY, Doubles, Singles, unsigned
from planted.kernels.compiler import fast_kernel, helper
from planted.kernels.sparse import dot
from planted.methods.couplings import Couplings

# Chosen on planted pairs and bisections near the Kesten–Stigum threshold, sparse and with hubs.
MOST_SWEEPS = 300
_TOLERANCE = 0.02  # a run has settled once a sweep moves the beliefs by this share of their size
_THETA_TOLERANCE = _TOLERANCE / 3  # and θ by this share of its own
_FAINT_WIDTH = 0.2  # of the range that random first beliefs are drawn from
# The *power* is the mean square of the beliefs.
_GROWN_POWER = 0.01  # a faint start has a third of it
_DEAD_POWER = 1e-8

# Learning θ.
_LEAST_THETA = 1e-3
MOST_THETA = 0.995  # at 1 a single wrong equation could not be outvoted
_HIGHEST_FLOOR = 0.9  # of the threshold below which θ is not lowered
_LONG_DISCOUNT = 12  # a product of beliefs is fainter than one, so long equations need a higher θ
_SLOPE_SAMPLE = 500_000  # entries that the likelihood's slope is measured on
_LEAST_STEP_POWER = 0.05  # the likelihood's curvature goes as the power, and a step divides by it
_LONGEST_STEP = 0.1
_STALE_THETA = 0.002  # the relative change at which uneven weights get new strengths

# Products of messages are rescaled this often, which keeps them within a double's range.
_PAIRS_PER_RESCALING = 48
_LONGS_PER_RESCALING = 32
_PAIRS_PER_LOGARITHM = 64
_LEAST_PRODUCT = 1e-150
_LEAST_MESSAGE = 1e-6
_STRONGEST_FIELD = 150.0  # so that e^(−2·field) stays above the least product
_SMALL_FIELD = 0.2  # below this, two terms of tanh's series are within 10⁻⁴
_ALMOST_ONE = 1 - 1e-15
_ONE = np.float32(1)


class _State(NamedTuple):
    means: Singles
    heard: Singles  # for each pair entry, the last message from that neighbour
    sent: Singles  # for each long entry, the last message to that equation
    products: Doubles  # for each long equation, the product of what it was sent
    shares: Singles  # each vertex's dᵢ in the mean field; empty if there is none


class Propagation:
    """One run, from one start.

    `theta` is the first |θ|, by default the threshold's, and `sense` is its sign. `shares` gives a
    bisection's degrees for the mean field.
    """

    def __init__(
        self,
        couplings: Couplings,
        start: Singles,
        *,
        theta: float | None = None,
        learns: bool = True,
        sense: int = 1,
        shares: Singles | None = None,
    ) -> None:
        self._weights = couplings
        squares = sum(dot(part, part) for part in couplings.weights)
        count = max(sum(int(np.count_nonzero(part)) for part in couplings.weights), 1)
        self._typical_weight = math.sqrt(squares / count) or 1.0
        largest = max(max(w.max(initial=0), -w.min(initial=0)) for w in couplings.weights)
        self._is_even = bool(largest == self._typical_weight == 1)
        # Below the Kesten–Stigum threshold beliefs die out and nothing more is learnt.
        degrees = np.diff(couplings.pairs.starts).astype(np.float32)
        branching = dot(degrees, degrees) / max(len(couplings.pairs.weights), 1) - 1
        branching += len(couplings.longs.weights) / couplings.n / _LONG_DISCOUNT
        self._floor = min(1 / math.sqrt(max(branching, 1.0)), _HIGHEST_FLOOR)
        self._size = min(max(self._floor if theta is None else theta, _LEAST_THETA), MOST_THETA)
        self._sense = sense
        self._learns = learns
        self._state = _State(
            start.copy(),
            np.zeros(len(couplings.pairs.weights), np.float32),
            np.repeat(start, np.diff(couplings.longs.starts)),
            np.ones(len(couplings.long_starts) - 1),
            np.empty(0, np.float32) if shares is None else shares,
        )
        self._strengths = couplings
        self._strengths_at = math.inf
        self.sweeps = 0
        self.power = 0.0
        self.settled = False

    @property
    def means(self) -> Singles:
        return self._state.means

    @property
    def theta(self) -> float:
        return self._sense * self._size

    @property
    def finished(self) -> bool:
        return self.settled or self.sweeps >= MOST_SWEEPS

    def _factors(self) -> tuple[Couplings, float]:
        """Strengths and a scale, whose product is each equation's θ·b.

        A weight w counts as w repeats, so its θ is tanh(βw).
        """
        if self._is_even:
            return self._weights, self.theta
        if abs(self._size - self._strengths_at) > _STALE_THETA * self._size:
            beta = np.float32(math.atanh(self._size) / self._typical_weight)
            parts = (np.tanh(beta * part) for part in self._weights.weights)
            self._strengths = self._weights.with_weights(
                *(part.clip(-MOST_THETA, MOST_THETA) for part in parts)
            )
            self._strengths_at = self._size
        return self._strengths, float(self._sense)

    def warmed(self) -> "Propagation":
        """Take the start as the messages that each variable has already sent.

        A sweep takes i's last message out of j's belief. A firm start that held no such messages
        would be largely undone by that, and in a sparse graph even reversed.
        """
        _deliver(*self._factors(), self._state)
        return self

    def advance(self) -> None:
        strengths, scale = self._factors()
        moved, self.power = _sweep(strengths, scale, self._state)
        self.sweeps += 1
        change = self._learn(strengths, scale) if self._learns and self.power > _GROWN_POWER else 0
        is_still = moved < _TOLERANCE**2 * self.power and change < _THETA_TOLERANCE
        self.settled = is_still or self.power < _DEAD_POWER

    def _learn(self, strengths: Couplings, scale: float) -> float:
        """Move |θ| up the likelihood by about one Newton step. Returns its relative change."""
        old = self._size
        stride = max(1, strengths.entries // _SLOPE_SAMPLE)
        slope = _slope(strengths, scale, self._state, stride) / old
        step = (1 - old**2) * slope / max(self.power, _LEAST_STEP_POWER)
        step = min(max(step, -_LONGEST_STEP), _LONGEST_STEP)
        self._size = min(max(old + step, self._floor), MOST_THETA)
        return abs(self._size - old) / self._size

    def finish(self, run: Run, patience: int = MOST_SWEEPS) -> "Propagation":
        """Beliefs that have not grown after `patience` sweeps are given up."""
        while not self.finished and not run.expired():
            self.advance()
            if self.sweeps >= patience and self.power < _GROWN_POWER:
                break
        return self

    def evidence(self) -> float:
        """The Bethe estimate of log P(data | θ) − log P(data | no structure).

        It holds only at a fixed point, so an unsettled run claims nothing.
        """
        return _evidence(*self._factors(), self._state) if self.settled else 0.0


def faint_start(n: int, rng: np.random.Generator) -> Singles:
    return (rng.random(n, np.float32) - np.float32(0.5)) * np.float32(_FAINT_WIDTH)


def expected_overlap(means: Singles) -> float:
    return float(np.abs(means).mean(dtype=np.float64))


def confidence(means: Singles, values: np.ndarray) -> Singles:
    return np.asarray((1 + means * values) / 2, np.float32)


@helper
def _field_sums(state: _State) -> tuple[float, float]:
    """Σ dᵢmᵢ and Σ dᵢ."""
    magnetisation = 0.0
    total = TINY
    for i in range(len(state.shares)):
        magnetisation += state.shares[i] * state.means[i]
        total += state.shares[i]
    return magnetisation, total


@helper
def _away_from_zero(message: float) -> float:
    """It will be divided by."""
    return message if abs(message) > _LEAST_MESSAGE else _LEAST_MESSAGE


@helper
def _long_message(strength: float, product: float, own: float) -> float:
    return strength * min(max(product / own, -1.0), 1.0)


@helper
def _rescaled(up: float, down: float) -> tuple[float, float]:
    """Keep the two products in range, without letting either reach zero for good."""
    total = up + down
    return max(up / total, _LEAST_PRODUCT), max(down / total, _LEAST_PRODUCT)


@fast_kernel
def _deliver(couplings: Couplings, scale: float, state: _State) -> None:
    """Send each belief along its pairs, and make the new beliefs of those messages."""
    starts, neighbours, strengths = couplings.pairs
    means = state.means
    heard = state.heard
    for slot in range(len(heard)):
        heard[slot] = scale * strengths[slot] * means[unsigned(neighbours[slot])]
    for i in range(len(means)):
        mean = 0.0
        for slot in range(unsigned(starts[i]), unsigned(starts[i + 1])):
            mean = (mean + heard[slot]) / (1 + mean * heard[slot])
        means[i] = mean


@fast_kernel
def _sweep(couplings: Couplings, scale: float, state: _State) -> tuple[float, float]:
    """Update each variable in turn; return the mean squares of the changes and of the beliefs.

    `up` and `down` are the products of 1 + u and of 1 − u over the messages u that i hears, and
    its new belief is (up − down)/(up + down).

    A pair needs no index of its reverse entry: i works out what it sent to j from its own belief
    and what it last heard, and takes that out of j's belief.
    """
    pair_starts, neighbours, pair_strengths = couplings.pairs
    starts, equations, long_strengths = couplings.longs
    means, heard, sent, products, shares = state
    products[:] = 1
    for slot in range(len(sent)):
        sent[slot] = _away_from_zero(sent[slot])
        products[equations[slot]] *= sent[slot]
    magnetisation, total_share = _field_sums(state)
    theta = np.float32(scale)
    moved = 0.0
    power = 0.0
    for i in range(len(means)):
        own = means[i]
        up, down = 1.0 + theta * couplings.bias[i], 1.0 - theta * couplings.bias[i]
        first, last = pair_starts[i], pair_starts[i + 1]
        while True:
            for slot in range(unsigned(first), unsigned(min(first + _PAIRS_PER_RESCALING, last))):
                strength = theta * pair_strengths[slot]
                old = heard[slot]
                other = means[unsigned(neighbours[slot])]
                top, bottom = strength * (own - old), _ONE - own * old
                message = strength * (other * bottom - top) / (bottom - other * top)
                heard[slot] = message
                up *= _ONE + message
                down *= _ONE - message
            first += _PAIRS_PER_RESCALING
            if first >= last:
                break
            up, down = _rescaled(up, down)
        for slot in range(unsigned(starts[i]), unsigned(starts[i + 1])):
            product = products[unsigned(equations[slot])]
            vote = _long_message(theta * long_strengths[slot], product, sent[slot])
            up, down = up * (1 + vote), down * (1 - vote)
            if slot % _LONGS_PER_RESCALING == 0:
                up, down = _rescaled(up, down)
        if len(shares):
            field = -scale * shares[i] * (magnetisation - shares[i] * own) / total_share
            field_message = (
                field - field**3 / 3 if abs(field) < _SMALL_FIELD else np.tanh(field) * _ALMOST_ONE
            )
            up, down = up * (1 + field_message), down * (1 - field_message)
        means[i] = mean = (up - down) / (up + down)
        for slot in range(unsigned(starts[i]), unsigned(starts[i + 1])):
            equation = unsigned(equations[slot])
            vote = _long_message(theta * long_strengths[slot], products[equation], sent[slot])
            cavity = _away_from_zero((mean - vote) / (1 - mean * vote))
            products[equation] *= cavity / sent[slot]
            sent[slot] = cavity
        if len(shares):
            magnetisation += shares[i] * (mean - own)
        moved += (mean - own) ** 2
        power += mean * mean
    return moved / len(means), power / len(means)


@fast_kernel
def _slope(couplings: Couplings, scale: float, state: _State, stride: int) -> float:
    """The mean over equations of y/(1 + y), where y = θ·b·Π(messages to the equation).

    This is θ times the slope in θ of the log-likelihood per equation.
    """
    pair_starts = couplings.pairs.starts
    starts, equations, strengths = couplings.longs
    total = count = 0.0
    for i in range(0, len(state.means), stride):
        mean = state.means[i]
        paired = np.float32(0)
        for slot in range(unsigned(pair_starts[i]), unsigned(pair_starts[i + 1])):
            message = state.heard[slot]
            agreement = message * (mean - message)
            paired += agreement / (_ONE - mean * message + agreement)
        total += float(paired) / 2
        count += (pair_starts[i + 1] - pair_starts[i]) / 2
        alone = scale * couplings.bias[i]
        if alone:
            total += alone * (mean - alone) / (1 - alone * alone)
            count += 1
        for slot in range(starts[i], starts[i + 1]):
            equation = equations[slot]
            arity = couplings.long_starts[equation + 1] - couplings.long_starts[equation]
            y = scale * strengths[slot] * state.products[equation]
            total += y / (1 + y) / arity
            count += 1 / arity
    return total / max(count, 1.0)


@fast_kernel
def _evidence(couplings: Couplings, scale: float, state: _State) -> float:
    """Σᵢ log ½(Π(1 + u) + Π(1 − u)) − Σₑ (arity − 1)·log(1 + yₑ), over messages u into i."""
    pair_starts = couplings.pairs.starts
    starts, equations, strengths = couplings.longs
    magnetisation, total_share = _field_sums(state)
    total = 0.5 * scale * magnetisation * magnetisation / total_share
    for i, mean in enumerate(state.means):
        alone = scale * couplings.bias[i]
        up = 0.5 * (1 + alone)
        down = 0.5 * (1 - alone)
        edges = 1.0
        for slot in range(pair_starts[i], pair_starts[i + 1]):
            message = float(state.heard[slot])
            up, down = up * (1 + message), down * (1 - message)
            edges *= (1 - message * message) / (1 - mean * message)
            if (slot + 1) % _PAIRS_PER_LOGARITHM == 0:
                total += np.log((up + down) / np.sqrt(edges))
                up, down = _rescaled(up, down)
                edges = 1.0
        for slot in range(starts[i], starts[i + 1]):
            equation = equations[slot]
            own = state.sent[slot]
            arity = couplings.long_starts[equation + 1] - couplings.long_starts[equation]
            vote = _long_message(scale * strengths[slot], state.products[equation], own)
            up, down = up * (1 + vote), down * (1 - vote)
            total += np.log(up + down) - (1 - 1 / arity) * np.log(1 + vote * own)
            up, down = _rescaled(up, down)
        if len(state.shares):
            field = -scale * state.shares[i] * magnetisation / total_share
            fading = np.exp(-2 * min(abs(field), _STRONGEST_FIELD))
            up, down = (up, down * fading) if field > 0 else (up * fading, down)
            total += abs(field)
        total += np.log((up + down) / np.sqrt(edges))
    return float(total)
