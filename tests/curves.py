"""Threshold searches, simulated on success curves whose crossings are known."""

import numpy as np
from scipy import special

from planted.sweeps.crossing import ThresholdSearch


def simulate(search, curve, rng):
    counts = {}
    while (finding := search.examine(counts)).wanted:
        for value, trials in finding.wanted:
            won, tried = counts.get(value, (0, 0))
            counts[value] = won + rng.binomial(trials, curve(value)), tried + trials
    return finding, sum(trials for _, trials in counts.values())


# Each curve is a function of x over its crossing of the level.
CURVES = {
    "logistic": (lambda r: special.expit(14 * np.log(r)), 0.5, False),
    "falling, whole": (lambda r: special.ndtr(8 * (1 - r)), 0.5, True),
    "steep": (lambda r: special.expit(400 * (r - 1)), 0.5, False),
    "a step, whole": (lambda r: float(r > 1), 0.5, True),
    "lopsided": (lambda r: 0.5 ** (r**-10), 0.5, False),
    "high level": (lambda r: special.ndtr(20 * (r - 1) + 1.2816), 0.9, False),
}


def coverage(name, runs):
    """The share of intervals that hold the crossing, and the median number of trials."""
    (shape, level, is_whole), rng, held, spent = CURVES[name], np.random.default_rng(1), 0, []
    search = ThresholdSearch(
        low=20.0, high=400.0, level=level, precision=0.02, is_whole=is_whole, max_trials=4000
    )
    for crossing in rng.uniform(40, 200, runs):
        finding, trials = simulate(search, lambda x, at=crossing: shape(x / at), rng)
        held += finding.interval[1] <= crossing <= finding.interval[2]
        spent.append(trials)
    return held / runs, np.median(spent)
