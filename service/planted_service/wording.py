"""Results in words, for the terminal and the pages alike."""

from planted.core.spec import Params
from planted.problems import PROBLEMS
from planted.specs.metrics import Metrics
from planted.specs.results import Point, SolveResult, SweepResult

KEY_FLAG = ' -H "Authorization: Bearer $PLANTED_API_KEY"'  # for a curl command

_STOPPED = {
    "time_limit": "It stopped at the time limit, so this is the best so far.",
    "canceled": "It was interrupted, so this is the best so far.",
    "target": "It reached the target.",
}


def number(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _finding(result: SolveResult) -> str:
    """A result does not name its problem, but only those that word it alike share an objective."""
    metrics = result.metrics
    problem = next(p for p in PROBLEMS.values() if getattr(metrics, p.objective) is not None)
    return problem.describe(metrics, result.assignment or [])


def _against_truth(metrics: Metrics) -> str | None:
    if metrics.overlap is None:
        return None
    if metrics.residual_energy is not None:
        if metrics.success:
            return "That is the planted energy, so it is a ground state."
        return f"That is {number(metrics.residual_energy)} above the planted ground state."
    if metrics.exact:
        return "It is exactly what was planted."
    return f"Its overlap with what was planted is {metrics.overlap:.3f}."


def verdict(result: SolveResult) -> str:
    metrics = result.metrics
    sentences = [
        _finding(result),
        "It is proved optimal." if metrics.optimal else _STOPPED.get(result.stopped),
        "Chance cannot explain it." if metrics.significant else "Chance alone might give as much.",
        _against_truth(metrics),
    ]
    return " ".join(filter(None, sentences))


def table(result: SweepResult, metric: str = "rate") -> list[list[str]]:
    """A header row, then a row for each threshold, or else for each point."""
    rows: list[dict[str, object]] = []
    for found in result.thresholds or []:
        interval = f"{number(found.low)} to {number(found.high)}" if found.value else "-"
        cells = {"solver": found.solver, "threshold": found.value, "95% interval": interval}
        rows.append({**found.params, **cells, "trials": found.trials, "note": found.message})
    has_external = any(point.external for point in result.points)
    for point in result.points if result.thresholds is None else []:
        rows.append(_point_row(point, metric, has_external))
    return [list(rows[0]), *([number(cell) for cell in row.values()] for row in rows)]


def _place(params: Params) -> dict[str, object]:
    return {name: value for name, value in params.items() if name != "instance"}


def _point_row(point: Point, metric: str, has_external: bool) -> dict[str, object]:
    row = _place(point.params) | {"solver": point.solver, "trials": point.trials}
    is_file = "instance" in point.params
    if is_file:
        row |= {"target": _exact(point.target), "best": _exact(point.best)}
        row |= {"mean": _exact(point.mean), "gap": point.gap}
    row["success"] = point.rate
    row["95% interval"] = "-" if point.rate is None else f"{point.low:.2f} to {point.high:.2f}"
    row["timeouts"] = point.timeouts
    if has_external:
        row["errors"] = point.errors
    for name in ["seconds", metric] if is_file else ["overlap", "seconds", metric]:
        if name not in ("rate", "time_to_solution", "gap"):
            row[name] = point.means.get(name)
    if is_file or metric == "time_to_solution":
        low, high = point.time_to_solution_low, point.time_to_solution_high
        time = point.time_to_solution
        row["time to solution"] = time and f"{number(time)} ({number(low)} to {number(high)})"
    return row


def _exact(objective: float | None) -> str | None:
    """Objectives differ in their last digits."""
    return None if objective is None else f"{round(objective, 6):,.10g}"


def remarks(result: SweepResult) -> list[str]:
    """What a reader must know of external solvers: whose times those are, and why they missed."""
    externals = dict.fromkeys(point.solver for point in result.points if point.external)
    lines = [f"{name} is external: its times are its user's word" for name in externals]
    for failure in result.failures or []:
        place = "".join(f", {name} = {value}" for name, value in _place(failure.params).items())
        lines.append(f"{failure.solver}{place}: {failure.reason}")
    return lines
