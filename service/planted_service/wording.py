"""Results in words, for the terminal and the pages alike."""

from planted.specs.results import Metrics, SolveResult, SweepResult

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
    metrics = result.metrics
    if metrics.size is not None:
        if metrics.is_clique:
            return f"Found a clique of {metrics.size:,} vertices."
        return f"Found {metrics.size:,} vertices, which are not a clique."
    if metrics.satisfied is not None and metrics.unsatisfied is not None:
        total = metrics.satisfied + metrics.unsatisfied
        return f"Satisfied a weight of {metrics.satisfied:,.10g} out of {total:,.10g}."
    values = result.assignment or []
    sides = f"{values.count(1):,} and {values.count(-1):,} vertices"
    return f"Found sides of {sides}, with a cut of {metrics.cut:,.10g}."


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
    shown = dict.fromkeys(
        ["overlap", "seconds"] + [metric] * (metric not in ("rate", "time_to_solution"))
    )
    for point in result.points if result.thresholds is None else []:
        counts = {"solver": point.solver, "trials": point.trials, "success": point.rate}
        rest = {"95% interval": f"{point.low:.2f} to {point.high:.2f}", "timeouts": point.timeouts}
        rows.append(
            {**point.params, **counts, **rest, **{name: point.means.get(name) for name in shown}}
        )
    return [list(rows[0]), *([number(cell) for cell in row.values()] for row in rows)]
