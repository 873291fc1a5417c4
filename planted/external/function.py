"""A Python function, as a solver."""

import random
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planted.core.errors import InvalidInput
from planted.external import output
from planted.external.solver import ExternalSolver
from planted.specs.claims import Briefing, ClaimAnswer
from planted.specs.models import OPTION

if TYPE_CHECKING:
    from planted.instance import TrialInstance


class Function(ExternalSolver["TrialInstance"]):
    def __init__(self, function: Callable[..., object], name: str | None = None) -> None:
        self._function = function
        named = getattr(function, "func", function)  # that of a `functools.partial`
        self.name = name or getattr(named, "__name__", type(named).__name__).strip("_<>")

    def solve(self, given: "TrialInstance", briefing: Briefing) -> ClaimAnswer:
        import numpy as np

        # Otherwise each forked process would draw the same numbers.
        random.seed(briefing.random_state)
        np.random.seed(briefing.random_state)  # noqa: NPY002
        began = time.perf_counter()
        try:
            returned = self._function(given)
            if isinstance(returned, Iterator):  # whose work is still to be done
                returned = list(returned)
        except (Exception, SystemExit) as error:
            return ClaimAnswer(error=_describe(error), seconds=time.perf_counter() - began)
        seconds = time.perf_counter() - began
        try:
            return output.from_value(returned, briefing, seconds)
        except (InvalidInput, TypeError, ValueError) as error:
            return output.unreadable(error, seconds)


def _describe(error: BaseException) -> str:
    """With the line of the user's function at which it was raised."""
    frames = traceback.extract_tb(error.__traceback__)[1:2]
    places = [f" (line {frame.lineno} of {Path(frame.filename).name})" for frame in frames]
    return "".join([f"it raised {type(error).__name__}: {error}", *places])


def sampler_as_function(sampler: Any, options: Mapping[str, Any], name: str | None) -> Function:
    """A dimod sampler. It gets the trial's seed, and the grid's options, if it takes them."""

    def lowest_sample(instance: "TrialInstance") -> list[int]:
        varied = {
            name.removeprefix(OPTION): value
            for name, value in instance.params.items()
            if name.startswith(OPTION)
        }
        offered = {"seed": instance.random_state, **varied}
        taken = {name: value for name, value in offered.items() if name in sampler.parameters}
        sample = sampler.sample(instance.to_dimod(), **{**taken, **options}).first.sample
        return [int(sample[variable]) for variable in range(instance.n)]

    return Function(lowest_sample, name or type(sampler).__name__)
