"""A toy problem, to show that one folder is all that a problem needs.

Each variable gets several noisy readings, which are equations of one variable. The answer with the
highest `margin`, readings for it less readings against, is their majority.
"""

from planted.core.problem import OURS, Problem, Solver
from planted.core.spec import Spec, omitted
from toy.model import ToyModel


class ToyMetrics(Spec):
    margin: int | None = omitted()


class NoOptions(Spec):
    pass


PROBLEM = Problem(
    name="toy",
    title="Noisy readings",
    folder=__name__,
    data="equations",
    model=ToyModel,
    answer="spins",
    objective="margin",
    solvers=(
        Solver(
            name="auto",
            module=f"{__name__}.climb",
            options=NoOptions,
            summary="Flips one variable at a time.",
            source=OURS,
        ),
    ),
    metrics=ToyMetrics,
    tallied=("margin",),
    describe=lambda metrics, _: f"Won by {metrics.margin} readings.",
)
