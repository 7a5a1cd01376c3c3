"""Template matching by the mean absolute colour difference of grid cells."""

from typing import Any

import numpy as np
from numba import njit

from wwbrowser.core.typing import Array
from wwbrowser.numerics.compilation import compile_kernel

_kernel = compile_kernel()
_u8 = np.uint8
_MAX_DENSE_CELLS = 36
_MIN_STEP_PX = 0.1
_MAX_ITERATIONS = 80


def match_template(grids: Array, template: Array) -> tuple[Array, Array]:
    """Return each grid's minimum mean absolute difference from `template`, and the flat cell index of that match.

    `grids` is (rows, columns, 3, image_count) and `template` (rows, columns, 3), both uint8 and at most
    256 cells. The image axis is last so that the kernel vectorises over it.
    """
    (rows, columns), (height, width) = grids.shape[:2], template.shape[:2]
    cell_indices = np.arange(rows * columns).reshape(rows, columns)
    starts = cell_indices[: rows - height + 1, : columns - width + 1]
    # Subsampling a large template by 2 loses little accuracy.
    step = 2 if height * width > _MAX_DENSE_CELLS else 1
    offsets = cell_indices[:height:step, :width:step].flatten()
    colours = template[::step, ::step].reshape(-1, 3).copy()
    sums, best_starts = _find_min_sums(grids.reshape(-1, *grids.shape[2:]), starts.flatten(), offsets, colours)
    return sums / colours.size, best_starts


@_kernel
def _find_min_sums(cells: Array, starts: Array, offsets: Array, colours: Array) -> tuple[Array, Array]:
    image_count = cells.shape[2]
    min_sums, best_starts = np.full(image_count, 65535, np.uint16), np.zeros(image_count, np.uint16)
    differences, sums = np.empty(image_count, np.uint8), np.empty(image_count, np.uint16)
    for start in starts:
        for i in range(image_count):
            sums[i] = 0
        for k in range(len(offsets)):
            cell, a, b, c = np.uint64(start + offsets[k]), colours[k, 0], colours[k, 1], colours[k, 2]
            # A separate uint8 loop uses the full SIMD width.
            for i in range(image_count):
                partial_sum = _subtract_capped(cells[cell, 0, i], a) + _subtract_capped(cells[cell, 1, i], b)
                differences[i] = partial_sum + _subtract_capped(cells[cell, 2, i], c)
            for i in range(image_count):
                sums[i] += differences[i]
        for i in range(image_count):
            best_starts[i] = np.uint16(start) if sums[i] < min_sums[i] else best_starts[i]
            min_sums[i] = min(sums[i], min_sums[i])
    return min_sums, best_starts


@njit(_nrt=False, forceinline=True)
def _subtract_capped(first: Any, second: Any) -> Any:
    """Return |first - second|, capped so that the sum over three channels fits in a uint8."""
    return min(_u8(max(first, second) - min(first, second)), _u8(85))


@_kernel
def refine_box(pixels: Array, template: Array, box: Array) -> tuple[float, Array]:
    """Refine `box` (left, top, right, bottom, in 0..1) to match `template`, by pattern search with a halving step.

    Return the mean absolute difference over the template's cells, and the refined box.
    """
    table = _build_summed_area_table(pixels)
    min_difference, box, step = _compute_box_difference(table, template, box), box.copy(), 1 / 32
    for _ in range(_MAX_ITERATIONS):
        previous_difference, start_box = min_difference, box.copy()
        # Move each side separately, then both sides of an axis together.
        for side_mask in (1, 2, 4, 8, 5, 10):
            for offset in (-step, step):
                trial_box = start_box.copy()
                for side in range(4):
                    trial_box[side] = min(max(trial_box[side] + offset * (side_mask >> side & 1), 0.0), 1.0)
                if min(trial_box[2] - trial_box[0], trial_box[3] - trial_box[1]) > 1 / 32:
                    difference = _compute_box_difference(table, template, trial_box)
                    if difference < min_difference:
                        min_difference, box = difference, trial_box
        if min_difference == previous_difference:
            step /= 2
            if step * max(pixels.shape[0], pixels.shape[1]) < _MIN_STEP_PX:
                break
    return min_difference, box


@_kernel
def _build_summed_area_table(pixels: Array) -> Array:
    height, width, channels = pixels.shape
    table = np.zeros((height + 1, width + 1, channels))
    for y in range(height):
        for x in range(width):
            for c in range(channels):
                table[y + 1, x + 1, c] = table[y, x + 1, c] + table[y + 1, x, c] - table[y, x, c] + pixels[y, x, c]
    return table


@_kernel
def _compute_box_difference(table: Array, template: Array, box: Array) -> float:
    """Return the mean absolute difference of `template` from the cell means of `box` in a summed-area `table`."""
    rows, columns, channels = template.shape
    height, width = table.shape[0] - 1, table.shape[1] - 1
    cell_width, cell_height = (box[2] - box[0]) * width / columns, (box[3] - box[1]) * height / rows
    corners, total = np.empty((rows + 1, columns + 1, channels)), 0.0
    for row in range(rows + 1):
        y = box[1] * height + row * cell_height
        top = min(int(y), height - 1)
        for column in range(columns + 1):
            x = box[0] * width + column * cell_width
            left = min(int(x), width - 1)
            for c in range(channels):
                upper = table[top, left, c] * (left + 1 - x) + table[top, left + 1, c] * (x - left)
                lower = table[top + 1, left, c] * (left + 1 - x) + table[top + 1, left + 1, c] * (x - left)
                corners[row, column, c] = upper * (top + 1 - y) + lower * (y - top)
    for row in range(rows):
        for column in range(columns):
            for c in range(channels):
                right_sum = corners[row + 1, column + 1, c] - corners[row, column + 1, c]
                cell_sum = right_sum - corners[row + 1, column, c] + corners[row, column, c]
                total += abs(cell_sum / (cell_width * cell_height) - template[row, column, c])
    return total / template.size
