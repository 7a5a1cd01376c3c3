"""Registration of two images, one of which may be a crop of the other.

A frame is (x, y, width, height): the centre and the size of the second image, as fractions of the first.
"""

import numpy as np

from wwbrowser.core.typing import Array
from wwbrowser.numerics.compilation import compile_kernel

_kernel = compile_kernel(fastmath=True, error_model="numpy")
IDENTITY_FRAME = (0.5, 0.5, 1.0, 1.0)
MIN_CROP_FRACTION = 0.7  # of the width or height
_MAX_RESIDUAL = 0.35  # of the variance
_MAX_STRETCH_STD = 6.0  # in levels of 255
_f32, _u64 = np.float32, np.uint64
_TERM_COUNT = 7
# Terms are zero-padded to a multiple of this, so that the vectorised sums have no scalar remainder loop.
_SIMD_BATCH_SIZE = 32


@_kernel
def reorient_image(pixels: Array, orientation: int) -> Array:
    """Rotate or mirror (rows, columns, channels). Flag 4 of `orientation` transposes, then 2 flips y and 1 flips x."""
    rows, columns, channels = pixels.shape
    y_stride, x_stride, offset = columns * channels, channels, 0
    if orientation & 4:
        rows, columns, y_stride, x_stride = columns, rows, x_stride, y_stride
    if orientation & 2:
        offset, y_stride = offset + (rows - 1) * y_stride, -y_stride
    if orientation & 1:
        offset, x_stride = offset + (columns - 1) * x_stride, -x_stride
    source, result = pixels.reshape(-1), np.empty((rows, columns, channels), pixels.dtype)
    for row in range(rows):
        for channel in range(channels):
            for column in range(columns):
                result[row, column, channel] = source[np.uint64(offset + row * y_stride + column * x_stride + channel)]
    return result


@_kernel
def invert_frame(frame: Array) -> Array:
    """Return the frame of the first image, as fractions of the second."""
    x, y, width, height = frame
    return np.array((0.5 + (0.5 - x) / width, 0.5 + (0.5 - y) / height, 1 / width, 1 / height))


@_kernel
def refine_frame(
    first: Array, second: Array, frame: Array, max_steps: int, max_residual: float, keep_aspect: bool
) -> float:
    """Refine `frame` in place, and return the unexplained fraction of the variance of `second`.

    The images are float32 (rows, columns, 1). Each Gauss-Newton step regresses `second` on the warped `first`, its
    square (for a change of tone) and its derivatives by `frame`. From the second step on, a residual above
    `max_residual` ends the iteration.
    """
    terms = np.empty((_TERM_COUNT + 1, second.size + _SIMD_BATCH_SIZE), _f32)
    gram = np.empty((_TERM_COUNT + 1, _TERM_COUNT + 1))
    residual = 1.0
    for step in range(max_steps):
        count = _fill_terms(first, second, frame, terms)
        if count < second.size // 3:
            return 1.0
        padded_count = count + -count % _SIMD_BATCH_SIZE
        for i in range(_TERM_COUNT + 1):
            for k in range(count, padded_count):
                terms[i, k] = 0
            for j in range(i + 1):
                total = _f32(0)
                for k in range(padded_count):
                    total += terms[i, k] * terms[j, k]
                gram[i, j] = gram[j, i] = total
        variance = gram[-1, -1] - gram[0, -1] ** 2 / count + 1e-6
        gain = (gram[1, -1] - gram[0, 1] * gram[0, -1] / count) / (gram[1, 1] - gram[0, 1] ** 2 / count + 1e-6)
        if gain < 0.1:
            return 1.0
        aspect = frame[3] / frame[2]
        if keep_aspect:
            _constrain_aspect(gram, aspect)
        _solve_normal_equations(gram, 1e-4 * variance)
        residual, max_change = gram[-1, -1] / variance, 0.0
        for i in range(4):
            change = min(max(gram[3 + i, -1] / gain, -0.08), 0.08)
            frame[i] += change
            max_change = max(max_change, abs(change))
        if keep_aspect:
            frame[3] = frame[2] * aspect
        if max_change * len(second) < 0.05 or (step >= 1 and residual > max_residual):
            break
    return residual


@_kernel
def _fill_terms(first: Array, second: Array, frame: Array, terms: Array) -> int:
    """Fill a column of `terms` per overlapping pixel; return the count. Values are centred so that float32 suffices."""
    (height, width, _), (rows, columns, _), count = first.shape, second.shape, _u64(0)
    first_level, second_level = first[height // 2, width // 2, 0], second[rows // 2, columns // 2, 0]
    scale, dx_scale, dy_scale = _f32(1 / 64), _f32(width / 64), _f32(height / 64)
    x_centre, x_step, u_step = _f32(frame[0] * width - 0.5), _f32(frame[2] * width), _f32(1 / columns)
    for row in range(1, rows - 1):
        v = _f32((row + 0.5) / rows - 0.5)
        y = _f32((frame[1] + v * frame[3]) * height - 0.5)
        if not 0 <= y < height - 1:
            continue
        top, y_weight = _u64(np.int32(y)), y - _f32(np.int32(y))
        for column in range(1, columns - 1):
            u = (_f32(column) + _f32(0.5)) * u_step - _f32(0.5)
            x = x_centre + u * x_step
            if _f32(0) <= x < _f32(width - 1):
                left, x_weight = _u64(np.int32(x)), x - _f32(np.int32(x))
                left_value, right_value = first[top, left, 0], first[top, left + _u64(1), 0]
                left_dy = first[top + _u64(1), left, 0] - left_value
                right_dy = first[top + _u64(1), left + _u64(1), 0] - right_value
                left_value, right_value = left_value + y_weight * left_dy, right_value + y_weight * right_dy
                value = (left_value + x_weight * (right_value - left_value) - first_level) * scale
                dx, dy = (right_value - left_value) * dx_scale, (left_dy + x_weight * (right_dy - left_dy)) * dy_scale
                terms[0, count], terms[1, count], terms[2, count] = 1, value, value * value
                terms[3, count], terms[4, count], terms[5, count], terms[6, count] = dx, dy, dx * u, dy * v
                terms[7, count] = (second[_u64(row), _u64(column), 0] - second_level) * scale
                count += _u64(1)
    return int(np.int64(count))


@_kernel
def _constrain_aspect(gram: Array, aspect: float) -> None:
    """Merge the height term of `gram` into the width term, under the constraint height = `aspect` * width."""
    for k in range(_TERM_COUNT + 1):
        gram[5, k], gram[6, k] = gram[5, k] + aspect * gram[6, k], 0
    for k in range(_TERM_COUNT + 1):
        gram[k, 5], gram[k, 6] = gram[k, 5] + aspect * gram[k, 6], 0


@_kernel
def _solve_normal_equations(gram: Array, damping: float) -> None:
    """Solve in place by Gauss-Jordan elimination. The last column receives the coefficients, then the residual."""
    for i in range(_TERM_COUNT):
        # Damping keeps the frame fixed along an axis on which the image is constant.
        scale = 1 / (gram[i, i] + damping * (100 if i > 2 else 0.01) + 1e-9)
        for k in range(_TERM_COUNT + 1):
            gram[i, k] *= scale
        for j in range(_TERM_COUNT + 1):
            if j != i:
                factor = gram[j, i]
                for k in range(_TERM_COUNT + 1):
                    gram[j, k] -= factor * gram[i, k]


@_kernel
def _halve_plane(plane: Array) -> Array:
    result = np.empty((plane.shape[0] // 2, plane.shape[1] // 2, 1), _f32)
    for row in range(result.shape[0]):
        for column in range(result.shape[1]):
            y, x = 2 * row, 2 * column
            total = plane[y, x, 0] + plane[y, x + 1, 0] + plane[y + 1, x, 0] + plane[y + 1, x + 1, 0]
            result[row, column, 0] = total / 4
    return result


@_kernel
def align_pairs(
    planes: Array, aspects: Array, firsts: Array, seconds: Array, orientations: Array, start_frames: Array
) -> tuple[Array, Array]:
    """Return the residuals (n,) and frames (n, 4) of pairs of tiny images, given as indices into `planes`.

    `orientations` apply to `seconds`. `aspects` are width / height of the source images. `start_frames` are square.
    """
    residuals, frames = np.empty(len(firsts)), start_frames.copy()
    for pair in range(len(firsts)):
        i, j, frame = firsts[pair], seconds[pair], frames[pair]
        aspect_ratio = aspects[i] * aspects[j] if orientations[pair] & 4 else aspects[i] / aspects[j]
        first, second = planes[i].astype(_f32), reorient_image(planes[j], orientations[pair]).astype(_f32)
        # A different aspect implies a crop, unless the tiny images match: then the image was stretched.
        if frame[2] < 1 or _compute_difference_std(first, second) > _MAX_STRETCH_STD:
            if not MIN_CROP_FRACTION < aspect_ratio < 1 / MIN_CROP_FRACTION:
                residuals[pair] = 1
                continue
            frame[2], frame[3] = frame[2] * aspect_ratio**-0.5, frame[3] * aspect_ratio**0.5
        # Half resolution doubles the convergence range, and rejects most unrelated pairs cheaply.
        residuals[pair] = refine_frame(_halve_plane(first), _halve_plane(second), frame, 4, _MAX_RESIDUAL, True)
        if residuals[pair] < _MAX_RESIDUAL:
            residuals[pair] = refine_frame(first, second, frame, 8, _MAX_RESIDUAL, False)
    return residuals, frames


@_kernel
def _compute_difference_std(first: Array, second: Array) -> float:
    first_values, second_values, total, square_sum = first.reshape(-1), second.reshape(-1), 0.0, 0.0
    for i in range(len(first_values)):
        total += first_values[i] - second_values[i]
        square_sum += (first_values[i] - second_values[i]) ** 2
    return max(square_sum / len(first_values) - (total / len(first_values)) ** 2, 0) ** 0.5
