"""Names for contiguous arrays. `kernel` reads them to compile each kernel for exactly one type."""

from typing import Annotated, TypeVar

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Int8s = NDArray[np.int8]
Int16s = NDArray[np.int16]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
UInt32s = NDArray[np.uint32]
Words = NDArray[np.uint64]
Singles = NDArray[np.float32]
Doubles = NDArray[np.float64]

# The annotation is the number of dimensions.
BitMatrix = Annotated[NDArray[np.uint64], 2]
IndexRows = Annotated[NDArray[np.int32], 2]
Int64Rows = Annotated[NDArray[np.int64], 2]
DoubleRows = Annotated[NDArray[np.float64], 2]
SingleRows = Annotated[NDArray[np.float32], 2]

# A kernel that takes this is compiled once for each width.
Lanes = TypeVar("Lanes", Int8s, Int16s, Int32s)

# Casts for indices in inner loops. numba counts a negative index from the end, as Python does, so
# it tests the sign of every signed index. That test costs time and keeps a loop from being
# vectorised. An unsigned index needs none, and the cast itself is free.
unsigned = np.uint32
unsigned64 = np.uint64

TINY = 1e-30  # stands in for a zero that would be divided by; single precision still holds it
