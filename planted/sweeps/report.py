"""A job's result from its tallies, in time that does not grow with its trials."""

import contextlib
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from planted.core.spec import Number
from planted.core.success import StatedSuccess
from planted.core.theory import OUTSIDE_DOMAIN
from planted.specs.results import Comparison, Exponent, Landmark, Point, SweepResult, Threshold
from planted.specs.sweeps import ThresholdRequest
from planted.sweeps import statistics
from planted.sweeps.plan import Plan
from planted.sweeps.tally import NO_VALUE, Summary, Tallies

_MOST_PREDICTED = 1000  # points; density evolution takes milliseconds for each
_MOST_LANDMARK_LINES = 100  # a larger grid has its landmarks on evenly spaced lines of it
_MOST_LOG = 700  # of a double


def report(plan: Plan, tallies: Tallies) -> SweepResult:
    request = plan.request
    rule = StatedSuccess(**plan.rule.model_dump())
    if isinstance(request, ThresholdRequest):
        cells = sorted(tallies)
    else:
        cells = list(itertools.product(range(len(plan.points)), range(plan.rivals), [NO_VALUE]))
    summaries = {cell: plan.summary(tallies, *cell) for cell in cells}
    predicts = len({(point, value) for point, _, value in cells}) <= _MOST_PREDICTED
    points = [
        _point(plan, plan.params(point, value), solver, summary, predicts)
        for (point, solver, value), summary in summaries.items()
    ]
    if isinstance(request, ThresholdRequest):
        thresholds = _thresholds(plan, request, summaries, tallies)
        return SweepResult(
            points=points,
            comparisons=[],
            theory=_landmarks(plan, request.vary, request.range, plan.points),
            success=rule,
            thresholds=thresholds,
            exponents=list(_exponents(thresholds)),
        )
    comparisons = [
        _compare(plan, point, first, second, summaries)
        for point in range(len(plan.points))
        for first, second in itertools.combinations(range(plan.rivals), 2)
        if summaries[point, first, NO_VALUE].trials
    ]
    marks = []
    for name, values in request.axes().items():
        if len(values) > 1:
            others = [without(params, name) for params in plan.points if params[name] == values[0]]
            marks += _landmarks(plan, name, (min(values), max(values)), others)
    return SweepResult(points=points, comparisons=comparisons, theory=marks, success=rule)


def without(params: dict[str, Number], *names: str) -> dict[str, Number]:
    return {name: value for name, value in params.items() if name not in names}


def _fields(plan: Plan, params: dict[str, Number]) -> dict[str, Any]:
    return {name: v for name, v in {**plan.request.model, **params}.items() if v is not None}


def _point(
    plan: Plan, params: dict[str, Number], solver: int, tally: Summary, predicts: bool
) -> Point:
    rate = tally.successes / tally.trials if tally.trials else None
    low, high = statistics.wilson(tally.successes, tally.trials)
    predicted = {}
    if predicts and tally.trials:
        with contextlib.suppress(*OUTSIDE_DOMAIN):
            predicted = plan.theory.means(_fields(plan, params))
    return Point(
        params=params,
        solver=plan.contenders[solver].title,
        trials=tally.trials,
        successes=tally.successes,
        rate=rate,
        low=low,
        high=high,
        timeouts=tally.timeouts,
        means=tally.means,
        standard_errors=tally.standard_errors,
        time_to_solution=statistics.time_to_solution(tally.means.get("seconds", 0), rate or 0),
        theory={name: value for name, value in predicted.items() if name in tally.means},
    )


def _compare(
    plan: Plan, point: int, first: int, second: int, summaries: dict[Any, Summary]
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
    plan: Plan, parameter: str, span: tuple[Number, Number], others: list[dict[str, Number]]
) -> list[Landmark]:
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
            _fields(plan, params), parameter, *span, plan.rule.least_overlap
        )
    ]


def _thresholds(
    plan: Plan, request: ThresholdRequest, summaries: dict[Any, Summary], tallies: Tallies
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
            series[key].append((math.log(each.params["n"]), math.log(each.value), error))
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
