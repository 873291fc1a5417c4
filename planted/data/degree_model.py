"""The random graph that chance would give with a graph's own degrees.

Each pair is joined independently, with odds xᵢ·xⱼ, where x is fitted so that every vertex has its
degree on average. This is the β-model (Chatterjee, Diaconis and Sly, 2011). Under it all graphs
with the same degrees are equally likely, and equal degrees give G(n, p).

Vertices of nearly the same degree share one x, so the fit has a few hundred classes at most.
"""

from typing import NamedTuple

import numpy as np

from planted.kernels.arrays import DoubleRows, Doubles, Int32s
from planted.kernels.compiler import helper, kernel

_CLASS_WIDTH = 0.05  # in the log-odds of degree/(n − 1), so a vertex's own odds are off by 2.5%
_TOLERANCE = 1e-5  # of the same log-odds
_MOST_ROUNDS = 200  # a graph that its degrees nearly force has no finite fit
_SHORT_OF_FULL = 0.25  # of an edge, for a vertex that is joined to all, whose odds are infinite


class DegreeModel(NamedTuple):
    class_of_degree: Int32s  # isolated vertices have class 0, which is joined to nothing
    sizes: Doubles
    chances: DoubleRows  # of an edge between two classes


@helper
def _odds(degree: float, others: float) -> float:
    """Of one pair being an edge."""
    return degree / max(others - degree, _SHORT_OF_FULL)


@kernel
def _classes(degrees: Int32s) -> tuple[Int32s, Doubles, Doubles]:
    """Each degree's class, and each class's size and total degree."""
    counts = np.zeros(degrees.max() + 1)
    for degree in degrees:
        counts[degree] += 1
    others = len(degrees) - counts[0] - 1
    class_of_degree = np.zeros(len(counts), np.int32)
    sizes = np.zeros(len(counts))
    volumes = np.zeros(len(counts))
    current = 0
    highest_odds = 0.0
    for degree in range(1, len(counts)):
        if not counts[degree]:
            continue
        if _odds(degree, others) > highest_odds:
            current += 1
            highest_odds = _odds(degree, others) * (1 + _CLASS_WIDTH)
        class_of_degree[degree] = current
        sizes[current] += counts[degree]
        volumes[current] += counts[degree] * degree
    return class_of_degree, sizes[: current + 1].copy(), volumes[: current + 1].copy()


@kernel
def fit(degrees: Int32s) -> DegreeModel:
    """Each round moves every log x halfway towards what would give its class the right degree."""
    class_of_degree, sizes, volumes = _classes(degrees)
    classes = len(sizes)
    others = sizes.sum() - 1
    x = np.ones(classes)
    x[0] = 0
    chances = np.zeros((classes, classes))
    for _ in range(_MOST_ROUNDS):
        for a in range(1, classes):
            for b in range(1, classes):
                chances[a, b] = x[a] * x[b] / (1 + x[a] * x[b])
        worst = 0.0
        for a in range(1, classes):
            expected = -chances[a, a]
            for b in range(1, classes):
                expected += sizes[b] * chances[a, b]
            ratio = _odds(volumes[a] / sizes[a], others) / _odds(expected, others)
            x[a] *= np.sqrt(ratio)
            worst = max(worst, abs(ratio - 1))
        if worst < _TOLERANCE:
            break
    return DegreeModel(class_of_degree, sizes, chances)


@kernel
def _counts(model: DegreeModel, degrees: Int32s) -> Doubles:
    counts = np.zeros(len(model.sizes))
    for degree in degrees:
        counts[model.class_of_degree[degree]] += 1
    return counts


@kernel
def log_chance_of_clique(model: DegreeModel, degrees: Int32s) -> float:
    """That given vertices with these degrees are all joined."""
    counts = _counts(model, degrees)
    total = 0.0
    for a in range(1, len(counts)):
        for b in range(1, len(counts)):
            pairs = counts[a] * (counts[b] - (a == b)) / 2
            if pairs > 0:
                total += pairs * np.log(model.chances[a, b])
    return total


@kernel
def expected_cut(model: DegreeModel, side_degrees: Int32s) -> float:
    """Between given vertices with these degrees and all the others."""
    counts = _counts(model, side_degrees)
    total = 0.0
    for a in range(1, len(counts)):
        for b in range(1, len(counts)):
            total += counts[a] * (model.sizes[b] - counts[b]) * model.chances[a, b]
    return total
