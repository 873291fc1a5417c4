"""Two communities: the likeliest split of a graph, and the planted bisection."""

from planted.core.problem import Problem, describe_cut
from planted.core.spec import Number, Spec, omitted
from planted.problems.bisection.model import BisectionModel
from planted.problems.bisection.solvers import SOLVERS


class BisectionMetrics(Spec):
    cut: Number | None = omitted()
    assortative: bool | None = omitted()
    """Whether a split is denser inside its sides than across."""


PROBLEM = Problem(
    name="bisection",
    title="Two communities",
    folder=__name__,
    data="graph",
    model=BisectionModel,
    answer="spins",
    objective="cut",
    why_no_target="a bisection seeks the likeliest split, not a size of cut",
    solvers=SOLVERS,
    metrics=BisectionMetrics,
    tallied=("cut", "expected_overlap", "fitted_q", "fitted_p", "assortative"),
    describe=describe_cut,
)
