"""Any problem's model, told apart by its `problem`."""

import functools
import operator
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

from pydantic import AfterValidator, Field, TypeAdapter, WithJsonSchema

from planted.core.errors import InvalidInput
from planted.core.model import Model
from planted.core.spec import parse
from planted.problems import PROBLEMS

MODELS = {name: problem.model for name, problem in PROBLEMS.items() if problem.model}


def _is_literal(annotation: object) -> bool:
    return get_origin(annotation) is Literal


_FIELDS = {
    name: field
    for model in MODELS.values()
    for name, field in model.model_fields.items()
    if name not in ("problem", "seed")
}
PARAMETERS = tuple(_FIELDS)
# Those that are no numbers: a switch, or a word.
SWITCHES = tuple(
    name for name, field in _FIELDS.items() if any(map(_is_literal, get_args(field.annotation)))
)
WORDS = tuple(name for name, field in _FIELDS.items() if _is_literal(field.annotation))

OPTION = "options."  # before the name of a solver's option, where a sweep varies it
_OPTIONS = {
    OPTION + name: field
    for problem in PROBLEMS.values()
    for solver in problem.solvers
    for name, field in solver.options.model_fields.items()
}
WHOLE_PARAMETERS = frozenset(
    name for name, field in (_FIELDS | _OPTIONS).items() if field.annotation in (int, int | None)
)
_VARIED = rf"^({'|'.join(PARAMETERS)}|options\.[A-Za-z][A-Za-z0-9_]{{0,40}})$"


def _check_parameter(name: str) -> str:
    if not re.fullmatch(_VARIED, name):
        raise ValueError(f"choose from {', '.join(PARAMETERS)}, or give options.NAME")
    return name


Parameter = Annotated[
    str, AfterValidator(_check_parameter), WithJsonSchema({"type": "string", "pattern": _VARIED})
]


def meanings(parameter: str) -> str:
    """What a parameter is, in each model that has it."""
    if parameter in Model.model_fields:
        return Model.model_fields[parameter].description or ""
    return " ".join(
        f"{name}: {model.model_fields[parameter].description}"
        for name, model in MODELS.items()
        if parameter in model.model_fields
    )


def one_of(models: Iterable[type[Model]]) -> Any:
    """The type of a field that takes any of these models."""
    return Annotated[functools.reduce(operator.or_, models), Field(discriminator="problem")]


if TYPE_CHECKING:
    AnyModel = Model
else:
    AnyModel = one_of(MODELS.values())

_ANY_MODEL: TypeAdapter[Model] = TypeAdapter(AnyModel)


def parse_model(fields: object, within: str = "model") -> Model:
    problem = fields.get("problem") if isinstance(fields, Mapping) else None
    if isinstance(problem, str) and problem in PROBLEMS.keys() - MODELS.keys():
        raise InvalidInput(f"{within}: {problem} has no random model; give it files of your own")
    return parse(_ANY_MODEL, fields, within)
