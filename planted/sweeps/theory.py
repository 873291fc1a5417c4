"""What theory says, in whichever form of its parameters a model was given.

All of it is for large n. Parameters are taken as real numbers, so that a landmark can be found
along any of them by solving for where its condition changes sign.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from planted.specs.success import Success

Fields = Mapping[str, Any]


def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _clique(fields: Fields) -> tuple[float, float, float]:
    n = fields["n"]
    return n, fields["k"] if "k" in fields else fields["c"] * math.sqrt(n), fields.get("p", 0.5)


def _degree_and_theta(fields: Fields) -> tuple[float, float]:
    """The mean degree, and the correlation of an edge or equation with the truth."""
    n = fields["n"]
    if fields["problem"] == "bisection":
        if "snr" in fields:
            return fields["degree"], math.sqrt(fields["snr"] / fields["degree"])
        a, b = (fields["a"], fields["b"]) if "a" in fields else (n * fields["p"], n * fields["q"])
        return (a + b) / 2, abs(a - b) / (a + b)
    arity, theta = fields["arity"], 1 - 2 * fields["q"]
    if "degree" in fields or "m" in fields:
        return fields["degree"] if "degree" in fields else arity * fields["m"] / n, theta
    p = fields["p"] if "p" in fields else fields["c"] / (n if arity == 2 else n * math.log2(n))
    return p * math.exp(_log_choose(n - 1, arity - 1)), theta


def is_overlap_landmark(name: str) -> bool:
    return name.startswith("overlap ")


def bears_on(rule: Success, name: str, fields: Fields) -> bool:
    """Whether this landmark is where theory expects that rule to begin to hold."""
    overlap = rule.least_overlap
    if name == "Kesten–Stigum":
        return rule.metric == "significant"
    if name == "exact recovery":
        return overlap == 1
    # The rest mark a jump from nothing to nearly all, or were worked out for this very rule.
    return overlap is not None or (rule.metric == "significant" and fields["problem"] == "clique")


def _margins(fields: Fields, overlap: float | None) -> dict[str, float]:
    """For each landmark, a number that is positive on its easy side."""
    if fields["problem"] == "clique":
        n, k, p = _clique(fields)
        noise, size = math.sqrt(n * p / (1 - p)), min(max(k, 2), n)
        return {
            "first moment": -_log_choose(n, size) - size * (size - 1) / 2 * math.log(p),
            "√(n/e)": k - noise / math.sqrt(math.e),
            "2√n": k - 2 * noise,
        }
    n, (degree, theta) = fields["n"], _degree_and_theta(fields)
    # An absent edge says something too, which matters once the graph is dense.
    sparsity = 1 - degree / n if fields["problem"] == "bisection" else 1
    margins = {"exact recovery": degree * (1 - math.sqrt(1 - theta**2)) / sparsity - math.log(n)}
    if fields.get("arity", 2) == 2:
        margins["Kesten–Stigum"] = degree * theta**2 / sparsity - 1
        if overlap is not None and 0 < overlap < 1:
            best = optimal_overlap(degree / sparsity, theta)
            margins[f"overlap {overlap:g} possible"] = best - overlap
    elif fields["arity"] == 3:
        margins["p = 1/(n log₂ n)"] = degree - (n - 1) * (n - 2) / (2 * n * math.log2(n))
    return margins


def _margins_at(
    fields: Fields, parameter: str, overlap: float | None, value: float
) -> dict[str, float]:
    try:
        return _margins({**fields, parameter: value}, overlap)
    except (ValueError, ArithmeticError):  # outside the model's domain
        return {}


def landmarks(
    fields: Fields, parameter: str, low: float, high: float, overlap: float | None = None
) -> Iterator[tuple[str, float]]:
    """Each landmark's name and place along the parameter, within or near a range of it.

    With `overlap`, one more is where the best possible overlap reaches that.
    """
    values = np.union1d(
        np.linspace(low, high, 12), np.geomspace(max(low, high / 1e3) / 8, 8 * high, 24)
    )
    if parameter == "q" and fields["problem"] == "xor":
        values = np.append(values[values < 0.5], 0.5)
    probes = [(value, _margins_at(fields, parameter, overlap, value)) for value in values.tolist()]
    for (start, before), (end, after) in itertools.pairwise(probes):
        for name in [name for name in before if name in after]:
            if (before[name] > 0) != (after[name] > 0):
                # Only the overlap's own landmark needs density evolution, which is slow.
                asked = overlap if is_overlap_landmark(name) else None
                margins_at = functools.partial(_margins_at, fields, parameter, asked)
                yield name, _change_of_sign(margins_at, name, start, end)


def _change_of_sign(
    margins_at: Callable[[float], dict[str, float]], name: str, left: float, right: float
) -> float:
    """By bisection, to six digits."""
    starts_positive = margins_at(left)[name] > 0
    for _ in range(30):
        middle = (left + right) / 2
        margin = margins_at(middle).get(name)
        if margin == 0:
            return float(f"{middle:.6g}")
        if (margin is not None and margin > 0) == starts_positive:
            left = middle
        else:
            right = middle
    return float(f"{left:.6g}")


def predictions(fields: Fields) -> dict[str, float]:
    """Means that theory predicts, by the name of their metric."""
    try:
        if fields["problem"] == "clique":
            n, k, p = _clique(fields)
            spike = max(k * math.sqrt((1 - p) / p), math.sqrt(n))
            chance = [
                size
                for name, size in landmarks({**fields, "k": 0}, "k", 2, n)
                if name == "first moment"
            ]
            return {"operator_norm": spike + n / spike, "size": max([k, *chance])}
        if fields.get("arity", 2) != 2:
            return {}
        degree, theta = _degree_and_theta(fields)
        sparsity = 1 - degree / fields["n"] if fields["problem"] == "bisection" else 1
        return {"overlap": optimal_overlap(degree / sparsity, theta)}
    except (ValueError, ArithmeticError):
        return {}


@functools.lru_cache(maxsize=4096)
def optimal_overlap(degree: float, theta: float) -> float:
    """The overlap of belief propagation on a Poisson tree, by density evolution.

    A variable's field is a Poisson sum of messages artanh(θ·tanh h), each with the wrong sign at
    rate (1 − θ)/2. On a grid, the Fourier transform of such a sum is exp(degree·(φ − 1)).
    """
    if degree * theta**2 <= 1:
        return 0.0
    if degree > 60:  # by now only the product degree·θ² matters
        degree, theta = 60, theta * math.sqrt(degree / 60)
    theta, steps = min(theta, 0.9999), 48
    size = 1 << math.ceil(math.log2(2 * steps * (degree * theta + 6 * math.sqrt(degree) + 4)))
    places, step = np.fft.fftfreq(size, 1 / size), math.atanh(theta) / steps
    sent = np.arctanh(theta * np.tanh(places * step)) / step
    lower = np.floor(sent).astype(int)
    density, overlap = (places == steps).astype(float), 1.0
    for _ in range(400):
        density = (1 + theta) / 2 * density + (1 - theta) / 2 * np.roll(density[::-1], 1)
        messages = np.bincount(lower % size, density * (1 - (sent - lower)), size)
        messages += np.bincount((lower + 1) % size, density * (sent - lower), size)
        density = np.fft.irfft(np.exp(degree * (np.fft.rfft(messages / messages.sum()) - 1)))
        previous, overlap = overlap, float((density * np.sign(places)).sum())
        if abs(previous - overlap) < 2e-5:
            break
    return round(overlap, 3)
