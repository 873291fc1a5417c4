"""The signal that stops a solve: a deadline, or a request from another thread."""

import time
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from planted.arrays import Int64s
from planted.kernels.compiler import kernel, primitive

DEADLINE, CANCELED, HEARD = range(3)


def new_alarm(seconds: float) -> Int64s:
    deadline = time.clock_gettime_ns(time.CLOCK_MONOTONIC) + int(seconds * 1e9)
    return np.array([deadline, 0, 0], np.int64)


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
def rings(alarm: Int64s) -> bool:
    """Whether to stop now. It costs about 20 ns, and records that the solver was cut short.

    The call into the C library also keeps the compiler from hoisting the flag out of a loop.
    """
    if _nanoseconds() < alarm[DEADLINE] and not alarm[CANCELED]:
        return False
    alarm[HEARD] = 1
    return True
