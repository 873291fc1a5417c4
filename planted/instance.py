"""An instance: the data that a solver sees, and beside it all that a solver must not."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from planted.core.answers import ANSWER_KINDS, AnswerKind
from planted.core.errors import InvalidInput
from planted.core.model import Model
from planted.core.problem import Problem
from planted.core.scorer import BaseScorer, whole_if_exact
from planted.core.spec import Params
from planted.data.graph import DenseGraph, Graph
from planted.data.quadratic import Quadratic
from planted.data.system import XorSystem
from planted.methods.source import Source
from planted.problems import PROBLEMS
from planted.specs.claims import Briefing, ClaimAnswer
from planted.specs.names import ProblemName
from planted.specs.results import Solution

PREVIEW_ROWS = 5
_PREVIEW_NAMES = 20  # of one equation
_PREVIEW_CHARACTERS = 200  # of one name


@dataclass(frozen=True, eq=False)
class Instance:
    problem: ProblemName
    data: XorSystem | Graph
    labels: list[str] | None = None  # the file's own names; None stands for 1 to n
    format: str | None = None
    notes: tuple[str, ...] = ()
    model: Model | None = None
    hidden: NDArray[Any] | None = None  # what was planted: ±1, or a clique's vertices from 0
    first_rows: XorSystem | None = None  # of a file of edges, before they were given their meaning
    name: str | None = None  # of its file

    @property
    def n(self) -> int:
        return self.data.n

    @property
    def m(self) -> int:
        return self.data.m

    @property
    def truth(self) -> NDArray[Any] | list[str] | None:
        """What was planted, in the form that `score` takes: ±1, or the names of a clique."""
        if self.hidden is not None and self.answer_kind.is_by_name:
            return self.names(self.hidden)
        return self.hidden

    @property
    def preview(self) -> list[list[str | float]]:
        """The first edges or equations as they were read: their names, and then the weight."""
        rows = self.first_rows
        if rows is None:
            rows = self.data if isinstance(self.data, XorSystem) else first_edges(self.data)
        preview: list[list[str | float]] = []
        for row, weight in enumerate(rows.weights[:PREVIEW_ROWS].tolist()):
            members = rows.variables[rows.starts[row] : rows.starts[row + 1]][:_PREVIEW_NAMES]
            names = [name[:_PREVIEW_CHARACTERS] for name in self.names(members)]
            preview.append([*names, whole_if_exact(weight)])
        return preview

    @property
    def definition(self) -> Problem:
        return PROBLEMS[self.problem]

    @property
    def sense(self) -> int:
        """+1 if more of its objective is better, and −1 if less."""
        return self.data.sense if isinstance(self.data, Quadratic) else self.definition.sense

    @property
    def answer_kind(self) -> AnswerKind:
        return ANSWER_KINDS[self.definition.answer]

    @property
    def arities(self) -> tuple[int, ...]:
        """Those of the equations that a solver would be given."""
        if isinstance(self.data, Quadratic):
            return (2,)
        return self.data.reduced.distinct_arities if isinstance(self.data, XorSystem) else ()

    @cached_property
    def scorer(self) -> BaseScorer[Any]:
        scorer: BaseScorer[Any] = self.definition.load("score").Scorer(self.data)
        return scorer

    def to_numpy(self) -> NDArray[np.float64]:
        """The symmetric n × n matrix of weights: see `to_scipy`."""
        if isinstance(self.data, DenseGraph):
            packed = self.data.bits.view(np.uint8)
            return np.unpackbits(packed, axis=1, count=self.n, bitorder="little").astype(float)
        return np.asarray(self.to_scipy().toarray())

    def to_scipy(self) -> "csr_array[np.float64]":
        """The symmetric matrix of weights. For XOR on pairs, a weight is a right-hand side.

        An Ising model's diagonal holds its fields. A QUBO's energy is xᵀQx, and then its offset.

        >>> planted.read(b"a b 2\\nb c 3\\n", "maxcut").to_scipy().toarray().tolist()
        [[0.0, 2.0, 0.0], [2.0, 0.0, 3.0], [0.0, 3.0, 0.0]]
        """
        pairs, weights = self._weighted_edges()
        is_edge = pairs[:, 0] != pairs[:, 1]
        if isinstance(self.data, Quadratic) and self.data.is_binary:
            weights = np.where(is_edge, weights / 2, weights)
        rows, columns = np.concatenate([pairs, pairs[is_edge, ::-1]]).T
        entries = np.concatenate([weights, weights[is_edge]])
        return csr_array((entries, (rows, columns)), shape=(self.n, self.n))

    def to_networkx(self) -> Any:
        """A graph on the vertices 0 to n − 1, each with its `name`, and edges with a `weight`."""
        import networkx

        graph = networkx.from_scipy_sparse_array(self.to_scipy())
        networkx.set_node_attributes(graph, dict(enumerate(self.names(np.arange(self.n)))), "name")
        return graph

    def to_dimod(self) -> Any:
        """A binary quadratic model on the variables 0 to n − 1, whose least energy is the best
        answer: for Ising models, QUBOs, Max-Cut and XOR on pairs."""
        import dimod

        data = self.data
        if isinstance(data, Graph):
            raise InvalidInput(f"a {self.problem} instance is no binary quadratic model")
        pairs, _ = self._weighted_edges()
        is_linear = pairs[:, 0] == pairs[:, 1]
        is_energy = isinstance(data, Quadratic)
        sign = -self.sense if is_energy else -1
        weights = sign * data.weights
        return dimod.BinaryQuadraticModel.from_numpy_vectors(
            np.bincount(pairs[is_linear, 0], is_energy * weights[is_linear], self.n).astype(float),
            (*pairs[~is_linear].T, weights[~is_linear]),
            sign * getattr(data, "offset", 0.0),
            "BINARY" if self.definition.answer == "bits" else "SPIN",
        )

    def to_equations(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """XOR equations of one arity, as `read` takes them: a row of variables from 0 for each,
        and the right-hand sides, whose magnitudes are their weights."""
        if type(self.data) is not XorSystem or len(self.data.distinct_arities) > 1:
            raise InvalidInput("only equations of a single arity make a table of variables")
        (arity,) = self.data.distinct_arities or (0,)
        return self.data.rows(arity).copy(), self.data.weights.copy()

    def _weighted_edges(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        if isinstance(self.data, Graph):
            return self.data.edges, np.ones(self.m)
        if set(self.data.distinct_arities) - {2}:
            raise InvalidInput("only equations on pairs make a matrix; use `to_equations`")
        return self.data.rows(2), self.definition.edge_sign * self.data.weights

    def names(self, vertices: NDArray[Any]) -> list[str]:
        if self.labels is None:
            return [str(vertex + 1) for vertex in vertices.tolist()]
        return [self.labels[vertex] for vertex in vertices.tolist()]

    def answer_fields(self, answer: NDArray[Any]) -> dict[str, Any]:
        """An answer as the field of a `Solution`."""
        return {self.answer_kind.field: self.answer_kind.to_user(answer, self.names)}

    def to_solution(self, answer: NDArray[Any]) -> Solution:
        return Solution(**self.answer_fields(answer))

    def from_solution(self, solution: Solution | ClaimAnswer) -> NDArray[Any]:
        """A user's answer as an array, once it is known to fit this instance."""
        field = self.answer_kind.field
        if (given := getattr(solution, field)) is None:
            raise InvalidInput(f"{field}: a {self.problem} instance is answered with `{field}`")
        return self.answer_kind.from_user(given, self.n, self.names)


@dataclass(frozen=True, eq=False, kw_only=True)
class TrialInstance(Instance):
    """What a user's own solver gets: no truth, model or labels, but what its trial may tell."""

    params: Params
    time_limit: float
    target: float | None
    random_state: int

    @classmethod
    def of(cls, data: XorSystem | Graph, briefing: Briefing) -> "TrialInstance":
        return cls(
            briefing.problem,
            data.without_layouts(),
            params=dict(briefing.params),
            time_limit=briefing.time_limit,
            target=briefing.target,
            random_state=briefing.random_state,
        )


def first_edges(graph: Graph) -> XorSystem:
    edges = itertools.chain.from_iterable(graph.edge_batches())
    pairs = np.array(list(itertools.islice(edges, PREVIEW_ROWS)), np.int32).reshape(-1, 2)
    return XorSystem.from_rows(graph.n, pairs, np.ones(len(pairs)))


def draw(model: Model) -> Instance:
    """The model's instance. Without a seed it is one that nobody can draw again."""
    data, hidden = PROBLEMS[model.problem].load("draw").draw(model, Source(model.seed))
    return Instance(model.problem, data, model=model, hidden=hidden)
