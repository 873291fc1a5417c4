"""The record of what differs between problems. Code outside `planted.problems` asks it, and never
compares a problem's name.

Validating a request must not load the compiler. So a record holds only light values, and imports
the rest from its problem's folder when it is first needed:

    draw.py     draw(model, source) -> (data, planted answer), if the problem has a model
    score.py    Scorer, a `planted.core.scorer.BaseScorer`
    theory.py   Theory, a `planted.core.theory.BaseTheory`, if the problem has a model
"""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, Literal

from planted.core.errors import InvalidInput
from planted.core.model import Model
from planted.core.spec import Spec, parse
from planted.core.success import RECOVERY, Success

# The papers that the solvers of several problems come from.
OURS = "this project"
MOITRA = "Moitra, Advanced Algorithms, lecture 21 (2016)"
DECELLE = "Decelle, Krzakala, Moore and Zdeborová (2011)"


@dataclass(frozen=True, kw_only=True, eq=False)
class Solver:
    name: str
    module: str  # it has `solve(data, options, run) -> Answer`, as `planted.core.run` describes
    options: type[Spec]
    summary: str
    source: str
    arity: int | None = None  # if it takes equations of one arity only
    needs: Mapping[str, str] = field(default_factory=dict)  # required options, and what they are

    def load(self) -> ModuleType:
        """Importing a solver compiles its kernels, or reads them from the cache."""
        return importlib.import_module(self.module)

    def prepare(
        self, given: Mapping[str, Any], told: Mapping[str, Any], arities: tuple[int, ...]
    ) -> Spec:
        """The options, once the solver is known to suit the instance."""
        if self.arity and (others := set(arities) - {self.arity}):
            raise InvalidInput(
                f"solver: {self.name} takes equations of arity {self.arity} only,"
                f" and this instance has arity {min(others)}; try `auto`"
            )
        fields = {**told, **{name: value for name, value in given.items() if value is not None}}
        for name, meaning in self.needs.items():
            if name not in fields:
                raise InvalidInput(f"options.{name}: {self.name} must be told {meaning}")
        return parse(self.options, fields, "options")


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem:
    name: str
    title: str  # for people who choose among the problems
    folder: str  # its package: `__name__`

    # What a file becomes: a simple graph, weighted equations on pairs, equations of any arity, or
    # the terms of an energy.
    data: Literal["graph", "pairs", "equations", "terms"]
    edge_sign: Literal[1, -1] = 1  # an edge of weight w is the equation of weight edge_sign·w
    model: type[Model] | None = None  # None: uploads only

    answer: Literal["spins", "bits", "subset"]  # see `planted.core.answers`
    true_spin: Literal[1, -1] = -1  # that a bit of 1 stands for; with −1, XOR is a product
    objective: str  # the metric that says how good an answer is
    sense: Literal[1, -1] = 1  # whether more of it is better, unless an instance says otherwise
    why_no_target: str | None = None  # if a solve does not simply optimise that metric
    solvers: tuple[Solver, ...]
    # A module with `find(data, met, count, run) -> Alternatives`, if it can seek several answers.
    alternatives: str | None = None

    metrics: type[Spec]  # the fields that it adds to a result's `metrics`
    tallied: tuple[str, ...] = ()  # the metrics that a sweep averages, besides everyone's
    success: Success = RECOVERY  # of a trial, unless a sweep has a rule of its own
    describe: Callable[[Any, Sequence[int]], str]  # an answer in a sentence, from metrics and spins

    def solver(self, name: str) -> Solver:
        by_name = {solver.name: solver for solver in self.solvers}
        if name not in by_name:
            raise InvalidInput(
                f"solver: {name!r:.60} does not solve {self.name}; choose from {', '.join(by_name)}"
            )
        return by_name[name]

    def target_rule(self, sense: int) -> Success:
        """The rule of success where instances have targets."""
        bound: dict[str, Any] = {"at_least" if sense > 0 else "at_most": "target"}
        return Success(metric=self.objective, is_clique=self.success.is_clique, **bound)

    def load(self, module: Literal["draw", "score", "theory"]) -> ModuleType:
        return importlib.import_module(f"{self.folder}.{module}")


def describe_cut(metrics: Any, sides: Sequence[int]) -> str:
    sizes = f"{sides.count(1):,} and {sides.count(-1):,} vertices"
    return f"Found sides of {sizes}, with a cut of {metrics.cut:,.10g}."
