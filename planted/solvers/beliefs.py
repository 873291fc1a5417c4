"""The one belief-propagation core, for XOR systems and for bisection.

An equation with right-hand side b is the factor 1 + θ·b·Πx, where θ = 1 − 2q. An edge of a
bisection is the equation xᵢxⱼ = +1 with θ = (p − q)/(p + q), and the absent edges add the mean
field −θ·dᵢ·Σⱼ dⱼmⱼ / 2m. θ is learnt by climbing the Bethe likelihood, as in Decelle, Krzakala,
Moore and Zdeborová (2011). Beliefs and messages are all means of ±1.
"""

import math
from typing import NamedTuple

import numpy as np

from planted.arrays import Doubles, Singles
from planted.kernels.compiler import fast_kernel, helper
from planted.kernels.sparse import dot
from planted.solvers.contract import Run
from planted.solvers.couplings import Couplings

MOST_THETA = 0.995
MOST_SWEEPS = 300
_TOLERANCE = 0.02
_GROWN_POWER = 0.01  # the mean square of beliefs; a faint start has a third of it
_SLOPE_SAMPLE = 500_000  # entries that the likelihood's slope is measured on
_LONG_DISCOUNT = 12  # a product of beliefs is fainter than one, so long equations need a higher θ
_ONE = np.float32(1)


class _State(NamedTuple):
    means: Singles
    heard: Singles  # for each pair entry, the last message from that neighbour
    sent: Singles  # for each long entry, the last message to that equation
    products: Doubles  # for each long equation, the product of what it was sent
    shares: Singles  # each vertex's dᵢ in the mean field; empty if there is none


class Propagation:
    """One run, from one start. `sense` is the sign of θ."""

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
        self._floor = min(1 / math.sqrt(max(branching, 1.0)), 0.9)
        self._size = min(max(self._floor if theta is None else theta, 1e-3), MOST_THETA)
        self._sense, self._learns = sense, learns
        self._state = _State(
            start.copy(),
            np.zeros(len(couplings.pairs.weights), np.float32),
            np.repeat(start, np.diff(couplings.longs.starts)),
            np.ones(len(couplings.long_starts) - 1),
            np.empty(0, np.float32) if shares is None else shares,
        )
        self._strengths, self._strengths_at = couplings, math.inf
        self.sweeps, self.power, self.settled = 0, 0.0, False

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
        if abs(self._size - self._strengths_at) > 0.002 * self._size:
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
        step = 0.0
        if self._learns and self.power > _GROWN_POWER:
            stride = max(1, strengths.entries // _SLOPE_SAMPLE)
            slope = _slope(strengths, scale, self._state, stride) / self._size
            move = (1 - self._size**2) * slope / max(self.power, 0.05)
            size = min(max(self._size + min(max(move, -0.1), 0.1), self._floor), MOST_THETA)
            step, self._size = abs(size - self._size) / size, size
        is_still = moved < _TOLERANCE**2 * self.power and step < _TOLERANCE / 3
        self.settled = is_still or self.power < 1e-8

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
    return (rng.random(n, np.float32) - np.float32(0.5)) * np.float32(0.2)


def expected_overlap(means: Singles) -> float:
    return float(np.abs(means).mean(dtype=np.float64))


def confidence(means: Singles, values: np.ndarray) -> Singles:
    return np.asarray((1 + means * values) / 2, np.float32)


@helper
def _pull(state: _State) -> tuple[float, float]:
    """Σ dᵢmᵢ and Σ dᵢ."""
    pull, total = 0.0, 1e-30
    for i in range(len(state.shares)):
        pull += state.shares[i] * state.means[i]
        total += state.shares[i]
    return pull, total


@helper
def _away_from_zero(message: float) -> float:
    """It will be divided by."""
    return message if abs(message) > 1e-6 else 1e-6


@helper
def _long_message(strength: float, product: float, own: float) -> float:
    return strength * min(max(product / own, -1.0), 1.0)


@helper
def _rescaled(up: float, down: float) -> tuple[float, float]:
    """Keep the two products in range, without letting either reach zero for good."""
    total = up + down
    return max(up / total, 1e-150), max(down / total, 1e-150)


@fast_kernel
def _deliver(couplings: Couplings, scale: float, state: _State) -> None:
    """Send each belief along its pairs, and make the new beliefs of those messages."""
    starts, neighbours, strengths = couplings.pairs
    means, heard = state.means, state.heard
    for slot in range(len(heard)):
        heard[slot] = scale * strengths[slot] * means[np.uint32(neighbours[slot])]
    for i in range(len(means)):
        mean = 0.0
        for slot in range(np.uint32(starts[i]), np.uint32(starts[i + 1])):
            mean = (mean + heard[slot]) / (1 + mean * heard[slot])
        means[i] = mean


@fast_kernel
def _sweep(couplings: Couplings, scale: float, state: _State) -> tuple[float, float]:
    """Update each variable in turn; return the mean squares of the changes and of the beliefs.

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
    pull, total_share = _pull(state)
    theta, moved, power = np.float32(scale), 0.0, 0.0
    for i in range(len(means)):
        own = means[i]
        up, down = 1.0 + theta * couplings.bias[i], 1.0 - theta * couplings.bias[i]
        first, last = pair_starts[i], pair_starts[i + 1]
        while True:
            for slot in range(np.uint32(first), np.uint32(min(first + 48, last))):
                strength, old = theta * pair_strengths[slot], heard[slot]
                other = means[np.uint32(neighbours[slot])]
                top, bottom = strength * (own - old), _ONE - own * old
                message = strength * (other * bottom - top) / (bottom - other * top)
                heard[slot] = message
                up *= _ONE + message
                down *= _ONE - message
            first += 48
            if first >= last:
                break
            up, down = _rescaled(up, down)
        for slot in range(np.uint32(starts[i]), np.uint32(starts[i + 1])):
            product = products[np.uint32(equations[slot])]
            vote = _long_message(theta * long_strengths[slot], product, sent[slot])
            up, down = up * (1 + vote), down * (1 - vote)
            if slot % 32 == 0:
                up, down = _rescaled(up, down)
        if len(shares):
            field = -scale * shares[i] * (pull - shares[i] * own) / total_share
            lean = field - field**3 / 3 if abs(field) < 0.2 else np.tanh(field) * (1 - 1e-15)
            up, down = up * (1 + lean), down * (1 - lean)
        means[i] = mean = (up - down) / (up + down)
        for slot in range(np.uint32(starts[i]), np.uint32(starts[i + 1])):
            equation = np.uint32(equations[slot])
            vote = _long_message(theta * long_strengths[slot], products[equation], sent[slot])
            cavity = _away_from_zero((mean - vote) / (1 - mean * vote))
            products[equation] *= cavity / sent[slot]
            sent[slot] = cavity
        if len(shares):
            pull += shares[i] * (mean - own)
        moved += (mean - own) ** 2
        power += mean * mean
    return moved / len(means), power / len(means)


@fast_kernel
def _slope(couplings: Couplings, scale: float, state: _State, stride: int) -> float:
    """The mean over equations of y/(1 + y), where y = θ·b·Π(messages to the equation).

    This is θ times the slope in θ of the log-likelihood per equation.
    """
    pair_starts, (starts, equations, strengths) = couplings.pairs.starts, couplings.longs
    total = count = 0.0
    for i in range(0, len(state.means), stride):
        mean, paired = state.means[i], np.float32(0)
        for slot in range(np.uint32(pair_starts[i]), np.uint32(pair_starts[i + 1])):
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
    pair_starts, (starts, equations, strengths) = couplings.pairs.starts, couplings.longs
    pull, total_share = _pull(state)
    total = 0.5 * scale * pull * pull / total_share
    for i, mean in enumerate(state.means):
        alone = scale * couplings.bias[i]
        up, down, edges = 0.5 * (1 + alone), 0.5 * (1 - alone), 1.0
        for slot in range(pair_starts[i], pair_starts[i + 1]):
            message = float(state.heard[slot])
            up, down = up * (1 + message), down * (1 - message)
            edges *= (1 - message * message) / (1 - mean * message)
            if slot % 64 == 63:
                total += np.log((up + down) / np.sqrt(edges))
                (up, down), edges = _rescaled(up, down), 1.0
        for slot in range(starts[i], starts[i + 1]):
            equation, own = equations[slot], state.sent[slot]
            arity = couplings.long_starts[equation + 1] - couplings.long_starts[equation]
            vote = _long_message(scale * strengths[slot], state.products[equation], own)
            up, down = up * (1 + vote), down * (1 - vote)
            total += np.log(up + down) - (1 - 1 / arity) * np.log(1 + vote * own)
            up, down = _rescaled(up, down)
        if len(state.shares):
            field = -scale * state.shares[i] * pull / total_share
            fading = np.exp(-2 * min(abs(field), 150.0))
            up, down = (up, down * fading) if field > 0 else (up * fading, down)
            total += abs(field)
        total += np.log((up + down) / np.sqrt(edges))
    return float(total)
