"""Whether a default solve that ends early is beaten by one that must go on ten times as long."""

import statistics

import numpy as np
from families import FAMILIES, is_beaten

import planted
from benchmarks.measure import on_fresh_seeds, span

COLUMNS = ["family", "ended early", "proved", "median time", "beaten"]


def attempt(name, seed):
    instance = FAMILIES[name](np.random.default_rng(seed))
    result = planted.solve(instance)
    seconds = result.metrics.seconds
    if result.stopped != "finished":
        return result.stopped, seconds, False
    return result.stopped, seconds, is_beaten(instance, result, 10 * seconds)


def families(settings):
    trials = 2 if settings.quick else 10
    for name in FAMILIES:
        stops, times, beaten = zip(*on_fresh_seeds(attempt, trials, name), strict=True)
        early = trials - stops.count("time_limit")
        median = span(statistics.median(times))
        yield [name, f"{early} of {trials}", str(stops.count("optimal")), median, str(sum(beaten))]


CASES = [families]
