"""Draw instances from the random models."""

from collections.abc import Callable
from typing import Any

from planted.instance import Instance
from planted.models.equations import draw_xor
from planted.models.graphs import draw_bisection, draw_clique
from planted.models.source import Source
from planted.specs.models import Model

_DRAW: dict[str, Callable[[Any, Source], tuple[Any, Any]]] = {
    "xor": draw_xor,
    "clique": draw_clique,
    "bisection": draw_bisection,
}


def draw(model: Model) -> Instance:
    """The model's instance. Without a seed it is one that nobody can draw again."""
    data, truth = _DRAW[model.problem](model, Source(model.seed))
    return Instance(model.problem, data, model=model, hidden=truth)
