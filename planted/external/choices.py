"""Telling the user's own solvers from ours, in a list of `solvers`."""

import functools
from collections.abc import Mapping
from typing import Any, cast

from planted.core.errors import InvalidInput
from planted.external.function import Function, sampler_as_function
from planted.external.solver import ExternalSolver
from planted.specs.keywords import Solvers

Externals = Mapping[str, ExternalSolver[Any]]  # by name


def split_solvers(solvers: Solvers) -> tuple[list[object], Externals]:
    """The list as a request has it, and the solvers that are left to run on this side."""
    if isinstance(solvers, str) or callable(solvers):
        raise InvalidInput("solvers: give a list of them")
    requested: list[object] = []
    externals = {}
    for choice in solvers:
        if (external := _external(choice)) is None:
            requested.append(choice)
        else:
            requested.append({"external": external.name})
            externals[external.name] = external
    return requested, externals


def _external(choice: object) -> ExternalSolver[Any] | None:
    if isinstance(choice, ExternalSolver):
        return choice
    fields: Mapping[str, Any] = choice if isinstance(choice, Mapping) else {"solver": choice}
    solver = fields.get("solver")
    is_sampler = hasattr(solver, "sample") and hasattr(solver, "parameters")
    if not (is_sampler or callable(solver)):
        return None
    if unknown := fields.keys() - {"solver", "label", "options"}:
        raise InvalidInput(
            f"solvers: your own takes `label` and `options`, and no `{min(unknown)}`"
        )
    options = fields.get("options", {})
    if is_sampler:
        return sampler_as_function(solver, options, fields.get("label"))
    return Function(functools.partial(cast(Any, solver), **options), fields.get("label"))
