"""Whole weights in the narrowest vector lanes that hold every variable's total."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# The largest total is scaled to half of a lane's range, which leaves room for rounding.
_TOTAL_IN_16_BITS = 2**14
_TOTAL_IN_32_BITS = 2**30
_LEAST_TYPICAL_WEIGHT = 500  # once scaled, so that rounding changes it by a thousandth at most


def lane_format(
    weights: list[NDArray[Any]], totals: NDArray[Any]
) -> tuple[type[np.signedinteger], float]:
    """The lane type, and the scale by which to multiply the weights before rounding them.

    Whole weights stay exact where they fit. Others keep 15 bits of the largest total where that
    leaves a typical weight some precision, and else 30.
    """
    largest = float(totals.max(initial=0))
    if all(np.array_equal(part, np.rint(part)) for part in weights):
        for kind in (np.int8, np.int16, np.int32):
            if largest <= np.iinfo(kind).max:
                return kind, 1.0
    magnitudes = np.abs(np.concatenate(weights))
    if _TOTAL_IN_16_BITS / largest * np.median(magnitudes[magnitudes > 0]) >= _LEAST_TYPICAL_WEIGHT:
        return np.int16, _TOTAL_IN_16_BITS / largest
    return np.int32, _TOTAL_IN_32_BITS / largest
