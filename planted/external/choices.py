"""Telling the user's own solvers from ours, in a list of `solvers`."""

from collections.abc import Mapping
from typing import Any

from planted.core.errors import InvalidInput
from planted.external.function import Function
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
    if callable(choice):
        return Function(choice)
    if isinstance(choice, Mapping) and callable(choice.get("solver")):
        if unknown := choice.keys() - {"solver", "label"}:
            raise InvalidInput(f"solvers: a function takes a `label`, but no `{min(unknown)}`")
        return Function(choice["solver"], choice.get("label"))
    return None
