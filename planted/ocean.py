"""planted as a sampler of dimod's, so that an Ocean program changes one line. It needs dimod."""

from collections.abc import Mapping, Sequence
from typing import Any

import dimod
import numpy as np

from planted import local
from planted.client import Client
from planted.core import limits
from planted.core.errors import InvalidInput
from planted.core.version import VERSION
from planted.specs.results import Solution, SolveResult


class PlantedSampler(dimod.Sampler):  # type: ignore[misc]
    """Solves in this process, or with a `url` on a service.

    >>> PlantedSampler().sample_qubo({("a", "a"): -1, ("a", "b"): 2, ("b", "b"): -2}).first.energy
    np.float64(-2.0)
    """

    def __init__(self, url: str | None = None, *, api_key: str | None = None) -> None:
        self._client = Client(url, api_key=api_key, progress=False) if url else None

    @property
    def parameters(self) -> dict[str, list[str]]:
        names = "num_reads", "time_limit", "target", "seed", "threads", "solver", "initial_state"
        return {name: [] for name in names}

    @property
    def properties(self) -> dict[str, Any]:
        return {"version": VERSION}

    def sample(
        self,
        bqm: Any,
        *,
        num_reads: int | None = None,
        time_limit: float = 10,
        target: float | None = None,
        seed: int | None = None,
        threads: int = 1,
        solver: str = "auto",
        initial_state: Mapping[Any, int] | None = None,
        **others: object,
    ) -> Any:
        """Up to `num_reads` distinct samples, lowest first. They are the best that were found, and
        follow no distribution. Another sampler's keywords are ignored, with dimod's warning."""
        self.remove_unknown_kwargs(**others)
        variables = list(bqm.variables)
        if not variables:
            return dimod.SampleSet.from_samples_bqm(np.empty((1, 0), np.int8), bqm)
        # Its labels may be anything, and two may print alike.
        if len(set(map(str, variables))) < len(variables):
            bqm_sent = bqm.relabel_variables({v: n for n, v in enumerate(variables)}, inplace=False)
        else:
            bqm_sent = bqm
        most = min(limits.SOLUTIONS, limits.SOLUTION_VALUES // len(variables))
        start = None
        if initial_state is not None:
            if missing := [each for each in variables if each not in initial_state]:
                raise InvalidInput(f"initial_state: it has no value for {missing[0]!r}")
            start = {"assignment": [int(initial_state[each]) for each in variables]}
        result = self._solve(
            bqm_sent,
            solver=solver,
            time_limit=time_limit,
            target=target,
            seed=seed,
            threads=threads,
            start=start,
            solutions=None if num_reads is None or num_reads == 1 else min(num_reads, most),
        )
        answers: Sequence[Solution] = result.solutions or [result]
        rows = np.array([each.assignment for each in answers], np.int8)
        info = {"stopped": result.stopped, "trace": result.trace, **result.metrics.model_dump()}
        return dimod.SampleSet.from_samples_bqm((rows, variables), bqm, info=info)

    def _solve(self, bqm: Any, **settings: Any) -> SolveResult:
        if self._client is None:
            return local.solve(local.read(bqm), **settings)
        instance = self._client.upload(bqm)
        try:
            return self._client.solve(instance, **settings)
        finally:
            self._client.delete_instance(instance)
