"""Max-Cut: XOR on pairs, in which each edge asks for opposite signs. It has XOR's solvers."""

from planted.core.problem import Problem, describe_cut
from planted.core.spec import Number, Spec, omitted
from planted.problems.xor.solvers import ALTERNATIVES, SOLVERS


class MaxCutMetrics(Spec):
    cut: Number | None = omitted()


PROBLEM = Problem(
    name="maxcut",
    title="Max-Cut",
    folder=__name__,
    data="pairs",
    edge_sign=-1,
    answer="spins",
    objective="cut",
    solvers=SOLVERS,
    alternatives=ALTERNATIVES,
    metrics=MaxCutMetrics,
    tallied=("cut",),
    describe=describe_cut,
)
