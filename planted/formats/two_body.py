"""Equations on triples as an Ising model, for solvers that take only pairs. It is only written.

The equation s₁·s₂·s₃ = σ gets one more spin a, and the energy (s₁ + s₂ + s₃ + 2a − σ)²/2 − 4. At
the best a, that is −4 if the equation holds, and −2 if not. The system's own spins come first.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from planted.core.errors import InvalidInput
from planted.data.quadratic import Quadratic
from planted.data.system import XorSystem
from planted.formats import edgelist
from planted.formats.contract import pair_up
from planted.instance import Instance


def write(instance: Instance) -> Iterator[bytes]:
    system = instance.data
    if not isinstance(system, XorSystem) or system.reduced.distinct_arities != (3,):
        raise InvalidInput("format: two-body is for equations on three variables")
    system = system.reduced
    spins = system.rows(3).T
    extra = np.arange(system.n, system.n + system.m)
    sizes = np.abs(system.weights)
    terms = [
        *((first, second, sizes) for first, second in itertools.combinations(spins, 2)),
        *((spin, extra, 2 * sizes) for spin in spins),
        *((spin, spin, -system.weights) for spin in spins),
        (extra, extra, -2 * system.weights),
    ]
    firsts, seconds, weights = map(np.concatenate, zip(*terms, strict=True))
    pairs, places = np.unique(pair_up(firsts, seconds), axis=0, return_inverse=True)
    totals = np.bincount(places.ravel(), weights).astype(float)
    model = Quadratic.from_rows(system.n + system.m, pairs, totals)
    return edgelist.write(Instance("ising", model))
