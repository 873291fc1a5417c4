"""The signal that stops a solve: a deadline, or a request from another thread."""

import time
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from planted.kernels.arrays import Int64s
from planted.kernels.compiler import kernel, primitive

# An array, so that kernels and other threads share it. It holds the monotonic clock's time in
# nanoseconds, a flag that cancels the solve, and a flag that says that a solver was cut short.
Deadline = Int64s
TIME, CANCELED, CUT_SHORT = range(3)


def new_deadline(seconds: float) -> Deadline:
    end = time.clock_gettime_ns(time.CLOCK_MONOTONIC) + int(seconds * 1e9)
    return np.array([end, 0, 0], np.int64)


@primitive
def _nanoseconds(_: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        int32, int64 = ir.IntType(32), ir.IntType(64)
        kind = ir.FunctionType(int32, [int32, int64.as_pointer()])
        clock = cgutils.get_or_insert_function(builder.module, kind, "clock_gettime")
        reading = cgutils.alloca_once(builder, int64, size=2)
        builder.call(clock, [int32(time.CLOCK_MONOTONIC), reading])
        whole = builder.mul(builder.load(reading), int64(10**9))
        return builder.add(whole, builder.load(builder.gep(reading, [int32(1)])))

    return types.int64(), emit


@kernel
def has_expired(deadline: Deadline) -> bool:
    """Whether to stop now. It costs about 20 ns, and records that the solver was cut short.

    The call into the C library also keeps the compiler from hoisting the flag out of a loop.
    """
    if _nanoseconds() < deadline[TIME] and not deadline[CANCELED]:
        return False
    deadline[CUT_SHORT] = 1
    return True
