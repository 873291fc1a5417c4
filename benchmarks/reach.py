"""How faint a signal `auto` recovers: fresh instances, one thread, ten seconds."""

import math
import statistics
from unittest import mock

import planted
from benchmarks.measure import on_fresh_seeds, span, untold
from planted.problems.clique.search import tabu
from planted.problems.xor.search import chains

COLUMNS = ["instance", "recovered", "median time to find", "and to end"]


def attempt(model, told, seed):
    """Whether it is recovered, the time to find that answer, and the time until the solve ends."""
    instance = untold(seed, **model)
    options = {name: model[name] for name in told}
    metrics = planted.solve(instance, options=options).metrics
    if model["problem"] == "clique":
        is_recovered, objective = metrics.success, metrics.size
    else:
        objective = instance.data.unsatisfied(instance.hidden)
        is_recovered = metrics.unsatisfied <= objective and metrics.overlap >= 0.6
    if not is_recovered:
        return False, math.inf, math.inf
    sooner = planted.solve(instance, options=options, target=objective).metrics
    return True, sooner.seconds, metrics.seconds


def rate(name, model, told, trials):
    wins, *times = zip(*on_fresh_seeds(attempt, trials, model, told), strict=True)
    medians = [statistics.median(each) for each in times]
    return [name, f"{sum(wins)} of {trials}", *(span(t) if t < math.inf else "-" for t in medians)]


def noisy_3xor(settings):
    rows = [
        (1000, 3300, 0.1, True, 40),
        (4000, 31_000, 0.1, True, 20),
        (16_000, 280_000, 0.1, True, 20),
        (1000, 10_000, 0.25, True, 20),
        (1000, 3300, 0.1, False, 20),
        (4000, 31_000, 0.1, False, 20),
        (2000, 10_100, 0.1, True, 20),
        (1000, 2850, 0.1, True, 10),
        (4000, 27_000, 0.1, True, 10),
        (16_000, 240_000, 0.1, True, 6),
        (1000, 8000, 0.25, True, 10),
    ]
    for n, m, q, is_told, trials in rows[:2] if settings.quick else rows:
        model = {"problem": "xor", "arity": 3, "n": n, "m": m, "q": q}
        name = f"3XOR, n = {n:,}, m = {m:,}, q = {q}{'' if is_told else ' not told'}"
        yield rate(name, model, ["q"] * is_told, 4 if settings.quick else trials)


def hidden_clique(settings):
    rows = [
        (1000, 17, True, 40),
        (5000, 30, True, 20),
        (2000, 18, True, 60),
        (10_000, 42, True, 60),
        (2000, 21, False, 20),
        (1000, 16, True, 20),
        (5000, 24, True, 10),
        (10_000, 33, True, 10),
    ]
    for n, k, is_told, trials in rows[:2] if settings.quick else rows:
        name = f"clique, n = {n:,}, k = {k}{'' if is_told else ' not told'}"
        yield rate(
            name,
            {"problem": "clique", "n": n, "k": k},
            ["k"] * is_told,
            4 if settings.quick else trials,
        )


def two_threads(settings):
    """Steps of search in three seconds on instances with nothing to find, and the time to a proof.

    The time to a hidden answer varies too much between runs to show a factor of two.
    """
    searches = {
        "3XOR": (untold(problem="xor", arity=3, n=2000, m=7000, q=0.5), chains, "sweep", 3),
        "clique": (untold(problem="clique", n=2000, k=0), tabu, "walk", 2),
    }
    for name, (instance, module, kernel, steps_at) in searches.items():
        steps = []
        for threads in (1, 2):
            with mock.patch.object(module, kernel, wraps=getattr(module, kernel)) as spy:
                planted.solve(instance, threads=threads, time_limit=1 if settings.quick else 3)
            steps.append(sum(call.args[steps_at] for call in spy.call_args_list))
        yield [f"{name}, on two threads", f"{steps[1] / steps[0]:.2f}× the steps of one", "-", "-"]
    instance = untold(problem="clique", n=600, k=0)
    one, two = (planted.solve(instance, solver="exact", threads=t).metrics.seconds for t in (1, 2))
    yield [
        "`exact` on G(600, ½), on two threads",
        f"{one / two:.2f}× as fast as one",
        "-",
        span(two),
    ]


CASES = [noisy_3xor, hidden_clique, two_threads]
