"""Ising models and QUBOs, held as their user wrote them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from planted.data.system import XorSystem
from planted.kernels.arrays import Doubles, IndexRows, Int8s, unsigned
from planted.kernels.compiler import kernel
from planted.kernels.sums import two_sum

# Of all the terms together: a few roundings of a double. Penalties leave no room for more.
_ROUNDING = 2.0**-51


@dataclass(frozen=True, eq=False)
class Quadratic(XorSystem):
    """The energy is the offset plus a term w·xᵢ·xⱼ for each row (i, j), where a row (i, i) is the
    linear term w·xᵢ. Answers are held as spins s, and a binary variable is x = (1 + s)/2.

    Files and pictures take its rows as weighted edges. Solvers take `reduced`.
    """

    is_binary: bool = False
    offset: float = 0.0
    sense: Literal[1, -1] = -1  # +1 if the greatest energy is wanted

    @property
    def unit(self) -> int:
        """`reduced` is scaled by this, so that whole weights stay whole."""
        return 4 if self.is_binary else 1

    @property
    def rounding(self) -> float:
        if not super().rounding and float(self.offset).is_integer():
            return 0.0
        return _ROUNDING * (self.total_weight + abs(self.offset))

    @property
    def has_sign_symmetry(self) -> bool:
        return self.reduced.has_sign_symmetry

    def energy(self, spins: Int8s) -> float:
        values = (spins + 1) >> 1 if self.is_binary else spins
        return _energy(self.rows(2), self.weights, values, self.offset)

    @cached_property
    def reduced(self) -> XorSystem:
        """The equations on one and two spins of which the best answer satisfies the most weight."""
        pairs = self.rows(2)
        is_linear = pairs[:, 0] == pairs[:, 1]
        fields = np.bincount(pairs[is_linear, 0], self.weights[is_linear], self.n)
        couplings = XorSystem(self.n, self.starts, self.variables, self.weights).reduced
        if self.is_binary:  # 4·xᵢ = 2 + 2·sᵢ, and 4·xᵢ·xⱼ = 1 + sᵢ + sⱼ + sᵢ·sⱼ
            shares = np.repeat(couplings.weights, 2)
            fields = 2 * fields + np.bincount(couplings.variables, shares, self.n)
        held = np.flatnonzero(fields).astype(np.int32)
        steps = np.arange(1, len(held) + 1, dtype=np.int32)
        return XorSystem(
            self.n,
            np.concatenate([couplings.starts, couplings.starts[-1] + steps]),
            np.concatenate([couplings.variables, held]),
            self.sense * np.concatenate([couplings.weights, fields[held]]),
        )


@kernel
def _energy(pairs: IndexRows, weights: Doubles, values: Int8s, offset: float) -> float:
    """With its rounding errors kept apart, since penalties cancel and leave the small terms."""
    total = offset
    error = 0.0
    for row in range(len(weights)):
        first = unsigned(pairs[row, 0])
        second = unsigned(pairs[row, 1])
        product = values[first] * (1 if first == second else values[second])
        total, rounding = two_sum(total, weights[row] * product)
        error += rounding
    return total + error + 0.0
