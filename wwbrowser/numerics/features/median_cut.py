"""Median-cut quantization of weighted points into centroids of equal weight."""

import numpy as np

from wwbrowser.core.typing import Array
from wwbrowser.numerics.compilation import compile_kernel


def compute_median_cut(points: Array, weights: Array, cell_count: int) -> Array:
    """Return the centroids (cell_count, d) of equal-weight cells of `points` (n, d). `cell_count` is a power of two.

    A cell is split at the median of its axis of largest variance. A point on the median contributes to both halves.
    """
    coordinates = np.ascontiguousarray(points.T, float)
    # Cell k has the children 2k and 2k + 1, and the weights within every cell sum to 1.
    cell_weights = np.empty((2 * cell_count, len(points)))
    cell_weights[1] = weights / weights.sum()
    _split_cells(coordinates, np.argsort(coordinates, kind="stable"), cell_weights)
    return cell_weights[cell_count:] @ coordinates.T


@compile_kernel(fastmath=True)
def _split_cells(coordinates: Array, sorted_indices: Array, cell_weights: Array) -> None:
    for cell in range(1, len(cell_weights) // 2):
        weights, lower_weights, upper_weights = cell_weights[cell], cell_weights[2 * cell], cell_weights[2 * cell + 1]
        split_axis, max_variance = 0, 0.0
        for axis in range(len(coordinates)):
            mean = mean_square = 0.0
            for i in range(len(weights)):
                mean += weights[i] * coordinates[axis, i]
                mean_square += weights[i] * coordinates[axis, i] ** 2
            if mean_square - mean**2 > max_variance:
                split_axis, max_variance = axis, mean_square - mean**2
        cumulative_weight = 0.0
        for i in sorted_indices[split_axis].view(np.uint64):  # Unsigned, so numba omits its negative-index check.
            lower_weights[i] = 2 * min(weights[i], max(0.5 - cumulative_weight, 0.0))
            upper_weights[i] = 2 * weights[i] - lower_weights[i]
            cumulative_weight += weights[i]
