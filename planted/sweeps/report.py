"""A job's result from its tallies, in time that does not grow with its trials."""

import contextlib
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from planted.core.scorer import whole_if_exact
from planted.core.spec import Number, Params
from planted.core.success import StatedSuccess
from planted.core.theory import OUTSIDE_DOMAIN
from planted.core.version import VERSION
from planted.specs.models import OPTION
from planted.specs.results import (
    Comparison,
    Exponent,
    Failure,
    Landmark,
    Point,
    SweepResult,
    Threshold,
)
from planted.specs.sweeps import ThresholdRequest
from planted.sweeps import statistics
from planted.sweeps.plan import Plan
from planted.sweeps.setups import model_fields
from planted.sweeps.tally import NO_VALUE, OBJECTIVE, Cell, Summary, Tallies
from planted.sweeps.totals import Totals

_MOST_PREDICTED = 1000  # points; density evolution takes milliseconds for each
_MOST_LANDMARK_LINES = 100  # a larger grid has its landmarks on evenly spaced lines of it
_MOST_LOG = 700  # of a double


def report(plan: Plan, totals: Totals, *, hides_seed: bool = False) -> SweepResult:
    request = plan.request
    tallies = totals.tallies
    if isinstance(request, ThresholdRequest):
        cells = sorted(tallies)
    else:
        cells = list(itertools.product(range(len(plan.points)), range(plan.rivals), [NO_VALUE]))
    summaries = {cell: plan.summary(tallies, *cell) for cell in cells}
    predicts = len({(point, value) for point, _, value in cells}) <= _MOST_PREDICTED
    standings = _standings(plan, totals, summaries) if plan.files else {}
    points = [
        _point(plan, cell, summary, predicts, standings.get(cell, {}))
        for cell, summary in summaries.items()
    ]
    failures = [
        Failure(
            params=plan.params(mishap.point, mishap.value),
            solver=plan.contenders[mishap.solver].title,
            reason=mishap.reason,
        )
        for mishap in totals.mishaps
    ]
    findings = (
        _of_search(plan, request, summaries, tallies)
        if isinstance(request, ThresholdRequest)
        else _of_sweep(plan, summaries)
    )
    return SweepResult(
        points=points,
        success=StatedSuccess(**plan.rule.model_dump()),
        failures=failures if request.externals else None,
        version=VERSION,
        seed=None if hides_seed else request.seed,
        request=request.as_recorded(hides_seed=hides_seed),
        **findings,
    )


def _of_search(
    plan: Plan, request: ThresholdRequest, summaries: dict[Cell, Summary], tallies: Tallies
) -> dict[str, Any]:
    thresholds = _thresholds(plan, request, summaries, tallies)
    return {
        "comparisons": [],
        "theory": _landmarks(plan, request.vary, request.range, plan.points),
        "thresholds": thresholds,
        "exponents": list(_exponents(thresholds)),
    }


def _of_sweep(plan: Plan, summaries: dict[Cell, Summary]) -> dict[str, Any]:
    comparisons = [
        _compare(plan, point, first, second, summaries)
        for point in range(len(plan.points))
        for first, second in itertools.combinations(range(plan.rivals), 2)
        if summaries[point, first, NO_VALUE].judged and summaries[point, second, NO_VALUE].judged
    ]
    marks = []
    for name, values in plan.request.axes().items():
        if len(values) > 1:
            others = [without(params, name) for params in plan.points if params[name] == values[0]]
            marks += _landmarks(plan, name, (min(values), max(values)), others)
    return {"comparisons": comparisons, "theory": marks}


def without(params: Params, *names: str) -> Params:
    return {name: value for name, value in params.items() if name not in names}


def _point(
    plan: Plan, cell: Cell, tally: Summary, predicts: bool, standing: dict[str, Any]
) -> Point:
    point, solver, value = cell
    params = plan.params(point, value)
    rate = tally.successes / tally.judged if tally.judged else None
    low, high = statistics.wilson(tally.successes, tally.judged)
    predicted = {}
    if predicts and tally.trials:
        with contextlib.suppress(*OUTSIDE_DOMAIN):
            predicted = plan.theory.means(model_fields(plan.request, params))
    times: tuple[float | None, ...] = (None, None, None)
    if rate is not None and (seconds := tally.means.get("seconds")) is not None:
        half = statistics.Z_95 * tally.standard_errors.get("seconds", 0)
        times = (
            statistics.time_to_solution(seconds, rate),
            statistics.time_to_solution(max(seconds - half, 0), high),
            statistics.time_to_solution(seconds + half, low),
        )
    return Point(
        params=params,
        solver=plan.contenders[solver].title,
        trials=tally.trials,
        successes=tally.successes,
        rate=rate,
        low=low,
        high=high,
        timeouts=tally.timeouts,
        errors=tally.errors,
        external=solver not in plan.ours,
        means=tally.means,
        standard_errors=tally.standard_errors,
        time_to_solution=times[0],
        time_to_solution_low=times[1],
        time_to_solution_high=times[2],
        theory={name: value for name, value in predicted.items() if name in tally.means},
        **standing,
    )


def _standings(
    plan: Plan, totals: Totals, summaries: dict[Cell, Summary]
) -> dict[Cell, dict[str, Any]]:
    """How each solver's objective stands against its file's target, or the best that any found."""
    sense = plan.sense
    found: dict[object, list[float]] = defaultdict(list)
    for (point, _, _), worth in totals.bests.items():
        found[plan.points[point]["instance"]].append(worth)
    standings = {}
    for cell, summary in summaries.items():
        file = plan.points[cell[0]]["instance"]
        target = plan.targets.get(str(file))
        mean = summary.means.get(OBJECTIVE)
        standing = standings[cell] = {"target": target, "mean": mean}
        if mean is None or plan.problem.why_no_target:
            continue
        reference = sense * max(found[file]) if target is None else target
        gap = sense * (reference - mean) + 0.0
        standing["best"] = whole_if_exact(sense * totals.bests[cell])
        standing["gap"] = gap
        standing["relative_gap"] = gap / abs(reference) if reference else None
    return standings


def _compare(
    plan: Plan, point: int, first: int, second: int, summaries: dict[Cell, Summary]
) -> Comparison:
    only_first = summaries[point, first, NO_VALUE].wins[second]
    only_second = summaries[point, second, NO_VALUE].wins[first]
    return Comparison(
        params=plan.points[point],
        first=plan.contenders[first].title,
        second=plan.contenders[second].title,
        only_first=only_first,
        only_second=only_second,
        p_value=statistics.mcnemar(only_first, only_second),
    )


def _landmarks(
    plan: Plan, parameter: str, span: tuple[Number, Number], others: list[Params]
) -> list[Landmark]:
    if parameter.startswith(OPTION):
        return []
    return [
        Landmark(
            name=name,
            parameter=parameter,
            value=value,
            params=params,
            for_success=plan.theory.bears_on(plan.rule, name),
        )
        for params in others[:: math.ceil(len(others) / _MOST_LANDMARK_LINES)]
        for name, value in plan.theory.landmarks(
            model_fields(plan.request, params), parameter, *span, plan.rule.least_overlap
        )
    ]


def _thresholds(
    plan: Plan, request: ThresholdRequest, summaries: dict[Cell, Summary], tallies: Tallies
) -> list[Threshold]:
    spent: dict[tuple[int, int], int] = defaultdict(int)
    for (point, solver, _), summary in summaries.items():
        spent[point, solver] += summary.trials
    thresholds = []
    for (point, solver), finding in plan.findings(request, tallies).items():
        value, low, high = finding.interval or (None, None, None)
        thresholds.append(
            Threshold(
                params=plan.points[point],
                solver=plan.contenders[solver].title,
                outcome=finding.outcome,
                message=finding.message,
                value=value,
                low=low,
                high=high,
                trials=spent[point, solver],
            )
        )
    return thresholds


def _exponents(thresholds: list[Threshold]) -> Iterator[Exponent]:
    """Weighted least squares of log threshold on log n. A poor fit widens the interval."""
    series = defaultdict(list)
    for each in thresholds:
        if "n" in each.params and each.value and each.low and each.high:
            error = math.log(each.high / each.low) / (2 * statistics.Z_95)
            key = each.solver, tuple(without(each.params, "n").items())
            series[key].append((math.log(float(each.params["n"])), math.log(each.value), error))
    for (solver, params), rows in series.items():
        if len(rows) < 2:
            continue
        x, y, errors = np.array(rows).T
        (slope, intercept), covariance = np.polyfit(x, y, 1, w=1 / errors, cov="unscaled")
        misfit = (((y - slope * x - intercept) / errors) ** 2).sum() / max(len(rows) - 2, 1)
        half = statistics.Z_95 * math.sqrt(covariance[0, 0] * max(misfit, 1))
        yield Exponent(
            params=dict(params),
            solver=solver,
            exponent=slope,
            low=slope - half,
            high=slope + half,
            constant=math.exp(min(intercept, _MOST_LOG)),
        )
