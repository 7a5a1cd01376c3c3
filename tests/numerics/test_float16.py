import numpy as np

from wwbrowser.numerics.float16 import convert_to_float32


def test_convert_to_float32_is_exact_for_all_finite_values():
    values = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)]
    assert np.array_equal(convert_to_float32(values), values.astype(np.float32))
