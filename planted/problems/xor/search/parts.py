"""A system as parts that share no variable, so that each is searched and confirmed by itself."""

from typing import NamedTuple

import numpy as np

from planted.data.system import XorSystem
from planted.kernels.arrays import Int64s
from planted.kernels.forest import components
from planted.problems.xor.search import exhaustive

_MOST_PARTS = 32  # each costs a few milliseconds of Python, and its own share of the time


class Part(NamedTuple):
    system: XorSystem
    variables: Int64s  # its variables' numbers in the whole


def split(system: XorSystem) -> list[Part]:
    """The largest connected components, and one more part for all the rest.

    A tiny component joins the rest. A variable that is in no equation is in no part.
    """
    _, component_of, _ = components(system.n, system.starts, system.variables)
    sizes = np.bincount(component_of)
    largest = np.flatnonzero(sizes > exhaustive.MOST_VARIABLES)
    largest = largest[np.argsort(-sizes[largest], kind="stable")[:_MOST_PARTS]]
    part_of_component = np.full(len(sizes), len(largest), np.int8)
    part_of_component[largest] = np.arange(len(largest))
    part_of = np.where(system.degrees > 0, part_of_component[component_of], -1)
    if not part_of.any():
        return [Part(system, np.arange(system.n))]
    part_of_equation = part_of[system.variables[system.starts[:-1]]]
    renumbered = np.empty(system.n, np.int32)
    parts = []
    for part in range(part_of.max() + 1):
        variables = np.flatnonzero(part_of == part)
        renumbered[variables] = np.arange(len(variables))
        own = system.select(part_of_equation == part)
        compact = XorSystem(len(variables), own.starts, renumbered[own.variables], own.weights)
        parts.append(Part(compact, variables))
    return parts
