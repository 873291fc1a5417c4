"""Metrics, worked out from an answer and its instance alone."""

from typing import Any

from numpy.typing import NDArray

from planted.instance import Instance
from planted.specs.metrics import Metrics
from planted.specs.results import Solution


def measure(instance: Instance, answer: NDArray[Any]) -> dict[str, Any]:
    """The problem's own metrics, and how near the answer is to what was planted."""
    metrics = instance.scorer.measure(answer)
    if instance.hidden is not None:
        overlap = instance.scorer.overlap(answer, instance.hidden)
        metrics |= {"overlap": overlap, "diff": 1 - overlap, "exact": overlap == 1}
        metrics |= instance.scorer.against_truth(metrics, instance.hidden)
        if len(instance.hidden):
            metrics["success"] = instance.definition.success.holds(metrics)
    return metrics


def score(instance: Instance, solution: Solution) -> Metrics:
    """The metrics of an answer found elsewhere, which took none of our time."""
    return Metrics(seconds=0, **measure(instance, instance.from_solution(solution)))
