"""Conversion of float16 to float32, several times faster than NumPy's."""

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.typing import Array
from wwbrowser.numerics.compilation import compile_kernel


def convert_to_float32(values: Array) -> NDArray[np.float32]:
    """Convert finite float16 `values` of any shape to float32, exactly. Infinity and NaN are not preserved."""
    result = np.empty(values.shape, np.float32)
    _convert_bits(np.require(values, np.float16, ["C", "W"]).reshape(-1).view(np.uint16), result.reshape(-1))
    return result


@compile_kernel()
def _convert_bits(bits: Array, result: Array) -> None:
    for i in range(len(bits)):
        magnitude = np.int32(bits[i] & 0x7FFF)
        normal = np.int32((magnitude << 13) + (112 << 23)).view(np.float32)
        value = normal if magnitude >= 0x400 else np.float32(magnitude) * np.float32(2.0**-24)
        result[i] = -value if bits[i] & 0x8000 else value
