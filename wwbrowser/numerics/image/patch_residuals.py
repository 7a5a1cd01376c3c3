"""Per-patch differences between two aligned images, after compensating for a change of tone."""

import numpy as np

from wwbrowser.core.typing import Array
from wwbrowser.numerics.compilation import compile_kernel
from wwbrowser.numerics.image.registration import IDENTITY_FRAME, invert_frame, reorient_image
from wwbrowser.numerics.image.resampling import resample_frame

_kernel = compile_kernel(fastmath=True, error_model="numpy")
_f32, _u64 = np.float32, np.uint64
_KNOT_SPACING = 16
_PATCH_PX = 6


@_kernel
def _fit_tone_curve(first: Array, second: Array) -> Array:
    """Return the piecewise-linear lookup table (256,) that best maps the uint8 levels of `first` to `second`."""
    source, target = first.reshape(-1), second.reshape(-1)
    counts, sums = np.zeros(256, np.int32), np.zeros(256, np.int32)
    for i in range(0, len(source), 7 if len(source) > 5000 else 1):
        counts[source[i]] += 1
        sums[source[i]] += target[i]
    curve, knot_count = np.empty(256, _f32), 256 // _KNOT_SPACING + 1
    for level in range(256):
        curve[level] = level
    # Each iteration adds the local mean residual, which converges to the least-squares polyline.
    for _ in range(3):
        corrections, weights = np.zeros(knot_count), np.full(knot_count, 1e-3)
        for level in range(256):
            knot, fraction = level // _KNOT_SPACING, level % _KNOT_SPACING / _KNOT_SPACING
            residual = sums[level] - counts[level] * curve[level]
            corrections[knot] += (1 - fraction) * residual
            corrections[knot + 1] += fraction * residual
            weights[knot] += (1 - fraction) * counts[level]
            weights[knot + 1] += fraction * counts[level]
        for knot in range(knot_count):
            corrections[knot] /= weights[knot]
        for level in range(256):
            knot, fraction = level // _KNOT_SPACING, level % _KNOT_SPACING / _KNOT_SPACING
            curve[level] += (1 - fraction) * corrections[knot] + fraction * corrections[knot + 1]
    return curve


@_kernel
def compare_patches(first: Array, second: Array) -> Array:
    """Compare uint8 RGB images after mapping the tones of `first` to `second`. Return (4, patch_count), in levels of
    255: RMS luma difference, luma standard deviation, mean chroma difference, and maximum of `second`."""
    curve, height, width = _fit_tone_curve(first, second), first.shape[0] - 2, first.shape[1] - 2
    rows, columns = max(height // _PATCH_PX, 1), max(width // _PATCH_PX, 1)
    result = np.empty((4, rows * columns))
    for patch in range(rows * columns):
        row, column = divmod(patch, columns)
        count = square_error = sum_a = sum_b = square_a = square_b = red_error = blue_error = 0.0
        peak = np.uint8(0)
        for y in range(_u64(1 + row * height // rows), _u64(1 + (row + 1) * height // rows)):
            for x in range(_u64(1 + column * width // columns), _u64(1 + (column + 1) * width // columns)):
                mapped_red, mapped_blue = curve[first[y, x, 0]], curve[first[y, x, 2]]
                a = 0.299 * mapped_red + 0.587 * curve[first[y, x, 1]] + 0.114 * mapped_blue
                b = 0.299 * second[y, x, 0] + 0.587 * second[y, x, 1] + 0.114 * second[y, x, 2]
                count, square_error = count + 1, square_error + (a - b) ** 2
                sum_a, sum_b, square_a, square_b = sum_a + a, sum_b + b, square_a + a * a, square_b + b * b
                red_error += mapped_red - second[y, x, 0] - (a - b)
                blue_error += mapped_blue - second[y, x, 2] - (a - b)
                peak = max(peak, second[y, x, 0], second[y, x, 1], second[y, x, 2])
        variance = max(square_a - sum_a**2 / count, square_b - sum_b**2 / count, 0.0) / count
        result[0, patch], result[1, patch] = np.sqrt(square_error / count), np.sqrt(variance)
        result[2, patch], result[3, patch] = np.hypot(red_error / 1.402, blue_error / 1.772) / count, peak
    return result


@_kernel
def compute_mean_level(pixels: Array) -> float:
    values, total = pixels.reshape(-1), 0
    for i in range(len(values)):
        total += values[i]
    return total / len(values)


@_kernel
def compute_chroma_distances(firsts: Array, seconds: Array, orientations: Array, frames: Array) -> Array:
    """Return the mean chroma difference (n,) of pairs of square RGB images, aligned by `orientations` and `frames`."""
    distances, side_px = np.empty(len(firsts)), firsts.shape[1]
    for pair in range(len(firsts)):
        first, second, frame = firsts[pair], reorient_image(seconds[pair], orientations[pair]), frames[pair]
        if frame[2] * frame[3] > 1:
            first, second, frame = second, first, invert_frame(frame)
        first = resample_frame(first, frame, side_px, side_px, 0.5)
        second = resample_frame(second, np.array(IDENTITY_FRAME), side_px, side_px, 0.5)
        if compute_mean_level(first) > compute_mean_level(second):
            first, second = second, first
        distances[pair] = compare_patches(first, second)[2].mean()
    return distances
