"""A solve as a picture: the instance's matrix as given, and sorted by what was found."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from planted.data.graph import Graph
from planted.data.system import XorSystem
from planted.instance import Instance
from planted.kernels.arrays import Doubles, IndexRows
from planted.plots.canvas import render
from planted.plots.choices import ImageFormat
from planted.specs.results import SolveResult

# The cells along a side. A large sparse matrix shows nothing unless each holds several entries.
_LEAST_CELLS = 8
_MOST_CELLS = 200
_ENTRIES_PER_CELL = 5
# In the whole matrix a hidden clique would be a speck, so it is shown among a few other vertices.
_OTHERS_PER_MEMBER = 4
_LEAST_OTHERS = 100


def picture(instance: Instance, result: SolveResult, format: ImageFormat) -> bytes:
    data = instance.data
    answer = instance.from_solution(result)
    caption = "all vertices"
    if isinstance(data, Graph) and instance.definition.answer == "subset":
        inside = data.indicator(answer)
        others = np.random.default_rng(0).permutation(np.flatnonzero(~inside))
        others = others[: max(_OTHERS_PER_MEMBER * len(answer), _LEAST_OTHERS)]
        shown = np.union1d(answer, others).astype(np.int32)
        if len(shown) < data.n:
            caption = f"the clique and {len(shown) - len(answer)} other vertices"
        data = data.induce(shown)
        answer = np.where(inside[shown], 1, -1)
    orders = {
        "as given": np.arange(data.n),
        "sorted by the answer": np.argsort(-answer, kind="stable"),
    }
    grids = {title: _binned(data, answer, order) for title, order in orders.items()}
    top = max(float(np.abs(grid).max()) for grid in grids.values()) or 1.0
    is_signed = instance.definition.data in ("equations", "terms")

    def draw(figure: Figure) -> None:
        for axes, (title, grid) in zip(figure.subplots(1, 2), grids.items(), strict=True):
            axes.imshow(
                grid if is_signed else np.abs(grid),
                cmap="RdBu" if is_signed else "Blues",
                vmin=-top if is_signed else 0,
                vmax=top,
                interpolation="nearest",
            )
            axes.set(title=title, xticks=[], yticks=[])
        signed = "blue: terms that ask a pair to agree; red: to differ"
        figure.supxlabel(signed if is_signed else f"{caption}; darker: more edges", size=10)

    return render(draw, format, result)


def _binned(data: Graph | XorSystem, answer: NDArray[Any], order: NDArray[Any]) -> Doubles:
    cells = data.n
    if cells > _MOST_CELLS:
        cells = int(np.clip(math.sqrt(data.m / _ENTRIES_PER_CELL), _LEAST_CELLS, _MOST_CELLS))
    cell_of = np.argsort(order) * cells // data.n
    grid = np.zeros(cells * cells)
    for pairs, weights in _entries(data, answer):
        grid += np.bincount(cell_of[pairs[:, 0]] * cells + cell_of[pairs[:, 1]], weights, len(grid))
    square = grid.reshape(cells, cells)
    sizes = np.bincount(cell_of)
    return np.asarray((square + square.T) / np.outer(sizes, sizes))


def _entries(
    data: Graph | XorSystem, answer: NDArray[Any]
) -> Iterator[tuple[IndexRows, Doubles | None]]:
    if isinstance(data, Graph):
        yield from ((pairs, None) for pairs in data.edge_batches())
        return
    # A longer equation stands for two of its variables, with the rest as in the answer.
    system = data.reduced.select(data.reduced.arities >= 2)
    places = (np.arange(system.m)[:, None] + np.arange(2)) % system.arities[:, None]
    pairs = system.variables[system.starts[:-1, None] + places]
    yield pairs, system.weights * system.products(answer) * answer[pairs].prod(axis=1)
