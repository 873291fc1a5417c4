"""What the trials at one point share: a model or a file, and the solvers' options."""

from dataclasses import dataclass
from typing import NamedTuple

from planted.core.model import Model
from planted.core.problem import Solver
from planted.core.spec import Number, Params, Spec, derive_seed, solver_seed
from planted.problems import PROBLEMS
from planted.specs import footprint
from planted.specs.claims import Briefing
from planted.specs.models import OPTION, parse_model
from planted.specs.results import InstanceInfo
from planted.specs.sweeps import Contender, Experiment

_RANDOM_STATES = 2**31  # so that a seed fits an `int` of C, and numpy's old generator


@dataclass(frozen=True, kw_only=True)
class Setup:
    source: Model | InstanceInfo
    fingerprint: int
    solvers: dict[int, tuple[Solver, Spec]]  # ours, by their place, with their options
    varied_options: list[dict[str, Number]]  # those of the grid that each of them takes
    told: Params  # to an external solver
    planted_size: int  # what `k` stands for in a rule of success
    target: Number | None = None

    @property
    def has_truth(self) -> bool:
        return self.source.is_planted if isinstance(self.source, Model) else self.source.has_truth

    @property
    def working_bytes(self) -> float:
        if isinstance(self.source, Model):
            return footprint.model_bytes(self.source)
        return footprint.stored_bytes(self.source)

    def seed(self, number: int) -> int:
        """Of the trial's model; or, on a file, of its solvers."""
        seed = derive_seed(self.fingerprint, number)
        return seed if isinstance(self.source, Model) else seed % _RANDOM_STATES


class Trial(NamedTuple):
    """One instance, to be met by one solver or by all."""

    point: int
    value: float
    solver: int | None
    setup: Setup
    seed: int

    @property
    def source(self) -> Model | InstanceInfo:
        """A model has this trial's seed."""
        source = self.setup.source
        return (
            source.model_copy(update={"seed": self.seed}) if isinstance(source, Model) else source
        )

    @property
    def solver_seed(self) -> int:
        return solver_seed(self.seed) if isinstance(self.setup.source, Model) else self.seed

    def briefing(self, time_limit: float, target: Number | None) -> Briefing:
        return Briefing(
            problem=self.setup.source.problem,
            n=self.setup.source.n,
            params=self.setup.told,
            time_limit=time_limit,
            target=target,
            sense=getattr(self.setup.source, "sense", None),
            random_state=self.solver_seed % _RANDOM_STATES,
        )

    def describe(self) -> str:
        source = self.source
        if isinstance(source, InstanceInfo):
            return f"the trial of {source.name or source.id} with seed {self.seed}"
        return f"the trial of {source.model_dump_json(exclude_none=True)}"


def model_fields(request: Experiment, params: Params) -> dict[str, Number | str]:
    """The model at a point."""
    fields = {**request.model, **params}
    return {
        name: value
        for name, value in fields.items()
        if value is not None and not (name in params and name.startswith(OPTION))
    }


def model_setup(request: Experiment, params: Params) -> Setup:
    model = parse_model(model_fields(request, params))
    fingerprint = derive_seed(request.seed, model.fingerprint)
    return _setup(request, params, model, model, model.arities, fingerprint, None)


def file_setup(
    request: Experiment, params: Params, file: InstanceInfo, target: Number | None
) -> Setup:
    """Every file has the same seeds, so that none depends on an id."""
    fingerprint = derive_seed(request.seed, "file")
    arities = tuple(file.arities or ())
    return _setup(request, params, file, file.model, arities, fingerprint, target)


def _setup(
    request: Experiment,
    params: Params,
    source: Model | InstanceInfo,
    model: Model | None,
    arities: tuple[int, ...],
    fingerprint: int,
    target: Number | None,
) -> Setup:
    told = model.told if model and request.tell else {}
    varied = {
        name: value
        for name, value in params.items()
        if name.startswith(OPTION) and not isinstance(value, str)
    }
    solvers = {}
    varied_options = []
    for place, contender in enumerate(request.contenders):
        if isinstance(contender, Contender):
            solver = PROBLEMS[source.problem].solver(contender.solver)
            free = solver.options.model_fields.keys() - contender.options.keys()
            taken = {name: varied[OPTION + name] for name in free if OPTION + name in varied}
            solvers[place] = solver, solver.prepare({**contender.options, **taken}, told, arities)
            varied_options.append(taken)
    stated = {}
    if model and request.tell:
        stated = model.model_dump(exclude={"problem", "seed"}, exclude_none=True)
    return Setup(
        source=source,
        fingerprint=fingerprint,
        solvers=solvers,
        varied_options=varied_options,
        told=stated | told | varied,
        planted_size=model.told.get("k", 0) if model else 0,
        target=target,
    )
