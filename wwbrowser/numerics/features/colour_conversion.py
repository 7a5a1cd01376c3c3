"""Conversion of sRGB pixels to CIELAB, and colour quantization."""

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.typing import Array
from wwbrowser.numerics.compilation import compile_kernel

_kernel = compile_kernel(error_model="numpy")
_f32 = np.float32

_SRGB = np.arange(256) / 255
_LINEAR = np.where(_SRGB <= 0.04045, _SRGB / 12.92, ((_SRGB + 0.055) / 1.055) ** 2.4).astype(_f32)
_TO_XYZ = np.array([[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]])
_TO_RELATIVE_XYZ = (_TO_XYZ / _TO_XYZ.sum(axis=1, keepdims=True)).astype(_f32)
_LINEAR_LIMIT = _f32((6 / 29) ** 3)


def compute_lab_planes(pixels: Array) -> NDArray[np.float32]:
    """Convert uint8 sRGB `pixels` (..., 3) to planes (3, ...) of L* (0 to 100), a* and b*."""
    planes = np.empty((3, *pixels.shape[:-1]), _f32)
    _fill_lab_planes(require_uint8(pixels).reshape(-1), *planes.reshape(3, -1))
    return planes


def compute_colour_bins(pixels: Array) -> tuple[Array, Array]:
    """Return the mean colour (k, 3) and pixel count (k,) of each non-empty bin of a 16 x 16 x 16 RGB histogram."""
    bins = np.zeros((4096, 4), np.int64)  # integer sums make the rounding independent of pixel order
    _accumulate_bins(require_uint8(pixels).reshape(-1, 3), bins)
    bins = bins[bins[:, 3] > 0]
    return bins[:, :3] / bins[:, 3:], bins[:, 3]


def require_uint8(pixels: Array) -> Array:
    """Return `pixels` as a writable C-contiguous uint8 array, so that each kernel is compiled only once."""
    return np.require(pixels, np.uint8, ["C", "W"])


@_kernel
def _fill_lab_planes(rgb: Array, first: Array, second: Array, third: Array) -> None:
    for i in range(len(first)):
        red, green, blue = _LINEAR[rgb[3 * i]], _LINEAR[rgb[3 * i + 1]], _LINEAR[rgb[3 * i + 2]]
        first[i] = _TO_RELATIVE_XYZ[0, 0] * red + _TO_RELATIVE_XYZ[0, 1] * green + _TO_RELATIVE_XYZ[0, 2] * blue
        second[i] = _TO_RELATIVE_XYZ[1, 0] * red + _TO_RELATIVE_XYZ[1, 1] * green + _TO_RELATIVE_XYZ[1, 2] * blue
        third[i] = _TO_RELATIVE_XYZ[2, 0] * red + _TO_RELATIVE_XYZ[2, 1] * green + _TO_RELATIVE_XYZ[2, 2] * blue
    for plane in (first, second, third):
        for i in range(len(plane)):
            # Cube root, linear below _LINEAR_LIMIT. Halley's method vectorises, unlike the library's cube root.
            clamped = plane[i] if plane[i] > _LINEAR_LIMIT else _LINEAR_LIMIT
            root = np.int32(np.int32(_f32(_f32(clamped).view(np.int32)) * _f32(1 / 3)) + 709921077).view(_f32)
            cube = root * root * root
            root *= (cube + clamped + clamped) / (cube + cube + clamped)
            cube = root * root * root
            root *= (cube + clamped + clamped) / (cube + cube + clamped)
            plane[i] = root + _f32((29 / 6) ** 2 / 3) * (plane[i] - clamped)
    for i in range(len(first)):
        x, y, z = first[i], second[i], third[i]
        first[i], second[i], third[i] = _f32(116) * y - _f32(16), _f32(500) * (x - y), _f32(200) * (y - z)


@_kernel
def _accumulate_bins(pixels: Array, bins: Array) -> None:
    for i in range(len(pixels)):
        red, green, blue = np.uint32(pixels[i, 0]), np.uint32(pixels[i, 1]), np.uint32(pixels[i, 2])
        index = np.uint32(red >> 4 << 8 | green >> 4 << 4 | blue >> 4)
        bins[index, 0] += red
        bins[index, 1] += green
        bins[index, 2] += blue
        bins[index, 3] += 1
