"""Generous estimates of memory, so that what cannot fit is refused before it starts."""

from planted.core import limits
from planted.core.model import Model
from planted.problems import PROBLEMS
from planted.specs.names import ProblemName
from planted.specs.results import InstanceInfo

# Bytes. They leave a wide margin over the peaks that benchmarks/wide.py measures.
READING_FACTOR = 10  # for each byte of a file
_PER_VARIABLE = 100  # for the system itself, and again for each thread
_PER_SLOT = 50  # a variable's place in an equation
_PER_SLOT_AND_THREAD = 30
_PER_VERTEX = 300
_PER_EDGE = 80
_BIT_MATRICES = 2  # and one more for each thread


def working_bytes(problem: ProblemName, n: int, m: float, arity: int, threads: int = 1) -> float:
    """To hold an instance and solve it."""
    if PROBLEMS[problem].data != "graph":
        slots = m * arity
        each_thread = _PER_VARIABLE * n + _PER_SLOT_AND_THREAD * slots
        return _PER_VARIABLE * n + _PER_SLOT * slots + threads * each_thread
    if n <= limits.PACKED_VERTICES and m >= limits.PACKED_DENSITY * n * n / 2:
        return (_BIT_MATRICES + threads) * n * n / 8 + _PER_VERTEX * n
    return _PER_VERTEX * n + _PER_EDGE * m


def model_bytes(model: Model, threads: int = 1) -> float:
    arity = max(model.arities, default=2)
    return working_bytes(model.problem, model.n, model.expected_count, arity, threads)


def stored_bytes(info: InstanceInfo, threads: int = 1) -> float:
    arity = min(max(info.arities or (), default=2), limits.FIELDS // max(info.m, 1))
    return working_bytes(info.problem, info.n, info.m, arity, threads)
