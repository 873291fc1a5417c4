"""An instance: the data that a solver sees, and beside it all that a solver must not."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.errors import InvalidInput
from planted.graph import Graph
from planted.specs.base import Problem
from planted.specs.models import Model
from planted.specs.results import Solution
from planted.system import XorSystem


@dataclass(frozen=True, eq=False)
class Instance:
    problem: Problem
    data: XorSystem | Graph
    labels: list[str] | None = None  # the file's own names; None stands for 1 to n
    format: str | None = None
    notes: tuple[str, ...] = ()
    model: Model | None = None
    hidden: NDArray[Any] | None = None  # what was planted: ±1, or a clique's vertices from 0

    @property
    def n(self) -> int:
        return self.data.n

    @property
    def m(self) -> int:
        return self.data.m

    @property
    def truth(self) -> NDArray[Any] | list[str] | None:
        """What was planted, in the form that `score` takes: ±1, or the names of a clique."""
        if self.hidden is not None and self.problem == "clique":
            return self.names(self.hidden)
        return self.hidden

    def names(self, vertices: NDArray[Any]) -> list[str]:
        if self.labels is None:
            return [str(vertex + 1) for vertex in vertices.tolist()]
        return [self.labels[vertex] for vertex in vertices.tolist()]

    def to_solution(self, answer: NDArray[Any]) -> Solution:
        if self.problem == "clique":
            return Solution(vertices=self.names(answer))
        return Solution(assignment=answer.tolist())

    def from_solution(self, solution: Solution) -> NDArray[Any]:
        """A user's answer as an array, once it is known to fit this instance."""
        field = "vertices" if self.problem == "clique" else "assignment"
        given = getattr(solution, field)
        if given is None:
            raise InvalidInput(f"{field}: a {self.problem} instance is answered with `{field}`")
        if self.problem != "clique":
            if len(given) != self.n:
                raise InvalidInput(f"assignment: {len(given)} values for n = {self.n}")
            return np.array(given, np.int8)
        place = {name: vertex for vertex, name in enumerate(self.names(np.arange(self.n)))}
        if unknown := [name for name in given if name not in place]:
            raise InvalidInput(f"vertices: no vertex is named {unknown[0]!r:.60}")
        if len(set(given)) < len(given):
            raise InvalidInput("vertices: a name is repeated")
        return np.array(sorted(place[name] for name in given), np.int32)
