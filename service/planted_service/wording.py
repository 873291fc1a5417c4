"""Results in words, for the terminal and the pages alike."""

from planted.problems import PROBLEMS
from planted.specs.metrics import Metrics
from planted.specs.results import SolveResult, SweepResult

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
    shown = ["overlap", "seconds"]
    if metric not in ("rate", "time_to_solution", *shown):
        shown.append(metric)
    for point in result.points if result.thresholds is None else []:
        counts = {"solver": point.solver, "trials": point.trials, "success": point.rate}
        rest = {"95% interval": f"{point.low:.2f} to {point.high:.2f}", "timeouts": point.timeouts}
        rows.append(
            {**point.params, **counts, **rest, **{name: point.means.get(name) for name in shown}}
        )
    return [list(rows[0]), *([number(cell) for cell in row.values()] for row in rows)]
