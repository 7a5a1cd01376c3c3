"""Separable resampling of uint8 images (height, width, channels)."""

from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.typing import Array
from wwbrowser.numerics.compilation import compile_kernel
from wwbrowser.numerics.features.colour_conversion import require_uint8

Filter = Literal["box", "tent", "cubic"]

_kernel = compile_kernel(error_model="numpy")
_f32 = np.float32
_BAND_ROWS = 32


def resample_image(pixels: Array, height: int, width: int, method: Filter = "tent") -> NDArray[np.uint8]:
    """Resize `pixels`. "tent" is bilinear and smooth, "cubic" is Catmull-Rom and sharper, "box" is the area mean."""
    row_taps = _compute_taps(pixels.shape[0], height, method)
    return _apply_taps(require_uint8(pixels), *row_taps, *_compute_taps(pixels.shape[1], width, method))


@_kernel
def resample_frame(pixels: Array, frame: Array, height: int, width: int, sigma_px: float) -> Array:
    """Resample `frame` (centre x, centre y, width, height, in 0..1) with a Gaussian of `sigma_px` output pixels."""
    rows, row_weights = _compute_gaussian_taps(pixels.shape[0], height, frame[1], frame[3], sigma_px)
    columns, column_weights = _compute_gaussian_taps(pixels.shape[1], width, frame[0], frame[2], sigma_px)
    return _apply_taps(pixels, rows, row_weights, columns, column_weights)


@lru_cache(256)
def _compute_taps(old_size: int, new_size: int, method: Filter) -> tuple[Array, Array]:
    """Return the source indices and the normalized weights for one axis, both (new_size, tap_count)."""
    scale = max(old_size / new_size, 1)
    radius = {"box": (old_size / new_size + 1) / 2, "tent": scale, "cubic": 2 * scale}[method]
    centres = (np.arange(new_size)[:, None] + 0.5) * old_size / new_size - 0.5
    indices = np.floor(centres - radius) + 1 + np.arange(np.ceil(2 * radius))
    offsets = np.minimum(abs(indices - centres), radius)
    if method == "cubic":
        t = offsets / scale
        weights = np.where(t < 1, (1.5 * t - 2.5) * t * t + 1, ((2.5 - 0.5 * t) * t - 4) * t + 2)
    else:
        weights = 1 - offsets / scale if method == "tent" else np.minimum(radius - offsets, min(old_size / new_size, 1))
    weights /= weights.sum(axis=1, keepdims=True)
    return indices.clip(0, old_size - 1).astype(np.uint32), weights.astype(_f32)


@_kernel
def _compute_gaussian_taps(
    old_size: int, new_size: int, centre: float, extent: float, sigma_px: float
) -> tuple[Array, Array]:
    sigma = max(sigma_px * extent * old_size / new_size, 0.5)
    tap_count = int(5 * sigma) + 1
    indices, weights = np.empty((new_size, tap_count), np.uint32), np.empty((new_size, tap_count), _f32)
    for i in range(new_size):
        position = (centre + ((i + 0.5) / new_size - 0.5) * extent) * old_size - 0.5
        first, total = int(np.floor(position - tap_count / 2)) + 1, _f32(0)
        for tap in range(tap_count):
            indices[i, tap] = min(max(first + tap, 0), old_size - 1)
            weights[i, tap] = np.exp(_f32(-0.5 * ((first + tap - position) / sigma) ** 2))
            total += weights[i, tap]
        for tap in range(tap_count):
            weights[i, tap] /= total
    return indices, weights


@_kernel
def _apply_taps(pixels: Array, rows: Array, row_weights: Array, columns: Array, column_weights: Array) -> Array:
    """Filter each band of rows vertically, then transpose it so that the horizontal pass also vectorises."""
    channels = pixels.shape[2]
    source, result = pixels.reshape(len(pixels), -1), np.empty((len(rows), len(columns) * channels), np.uint8)
    line, total = np.empty(source.shape[1], _f32), np.empty(channels * _BAND_ROWS, _f32)
    band = np.zeros(source.shape[1] * _BAND_ROWS, _f32)
    filtered = np.empty(channels * len(columns) * _BAND_ROWS, np.uint8)
    for top in range(0, len(rows), _BAND_ROWS):
        height = min(_BAND_ROWS, len(rows) - top)
        for y in range(height):
            for x in range(len(line)):
                line[x] = 0
            for tap in range(rows.shape[1]):
                source_row, weight = source[rows[top + y, tap]], row_weights[top + y, tap]
                for x in range(len(line)):
                    line[x] += weight * _f32(source_row[x])
            for x in range(len(line)):
                band[np.uint64(x * _BAND_ROWS + y)] = line[x]
        for x in range(len(columns)):
            for k in range(len(total)):
                total[k] = 0.5
            for tap in range(columns.shape[1]):
                offset, weight = np.uint64(channels * _BAND_ROWS * columns[x, tap]), column_weights[x, tap]
                for k in range(len(total)):
                    total[k] += weight * band[offset + np.uint64(k)]
            for k in range(len(total)):
                filtered[np.uint64(channels * _BAND_ROWS * x + k)] = np.int32(min(max(total[k], _f32(0)), _f32(255)))
        for y in range(height):
            result_row = result[top + y]
            for x in range(len(result_row)):
                result_row[x] = filtered[np.uint64(x * _BAND_ROWS + y)]
    return result.reshape(len(rows), len(columns), channels)
