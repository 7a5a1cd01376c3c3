"""Compiled loops of MDS. Arrays over pairs are in condensed order: row by row through the upper triangle."""

import numpy as np

from wwbrowser.core.typing import Array
from wwbrowser.numerics.compilation import compile_kernel

_kernel = compile_kernel(fastmath=True, error_model="numpy")


@_kernel
def compute_distances(x: Array, y: Array, levels: Array, distances: Array, sums: Array) -> float:
    """Write the pair `distances`, add each to `sums` at its level, and return the sum of their squares."""
    sum_of_squares, start = 0.0, 0
    for i in range(len(x) - 1):
        xs, ys = x[i + 1 :], y[i + 1 :]
        row, row_levels = distances[start : start + len(xs)], levels[start : start + len(xs)]
        xi, yi, row_sum = x[i], y[i], 0.0
        for j in range(len(xs)):
            squared = (xs[j] - xi) ** 2 + (ys[j] - yi) ** 2
            row_sum += squared
            row[j] = np.sqrt(squared)
        for j in range(len(xs)):
            sums[row_levels[j]] += row[j]
        sum_of_squares += row_sum
        start += len(xs)
    return sum_of_squares


@_kernel
def apply_guttman_transform(x: Array, y: Array, levels: Array, distances: Array, targets: Array, result: Array) -> None:
    """Add to `result` (2, n) the unscaled Guttman transform: the sum over j of target * (p_i - p_j) / distance."""
    ratios = np.empty(len(x), np.float32)
    start = 0
    for i in range(len(x) - 1):
        xs, ys, result_x, result_y = x[i + 1 :], y[i + 1 :], result[0, i + 1 :], result[1, i + 1 :]
        row, row_levels = distances[start : start + len(xs)], levels[start : start + len(xs)]
        for j in range(len(xs)):
            ratios[j] = targets[row_levels[j]]
        xi, yi, sum_x, sum_y = x[i], y[i], np.float32(0), np.float32(0)
        for j in range(len(xs)):
            ratio = ratios[j] / max(row[j], np.float32(1e-12))
            dx, dy = ratio * (xi - xs[j]), ratio * (yi - ys[j])
            sum_x += dx
            sum_y += dy
            result_x[j] -= dx
            result_y[j] -= dy
        result[0, i] += sum_x
        result[1, i] += sum_y
        start += len(xs)


@_kernel
def refine_positions(targets: Array, anchors: Array, xy: Array, iteration_count: int) -> None:
    """Fit `xy` (k, 2) in place to the distances `targets` (k, a) from fixed `anchors` (2, a), by majorisation."""
    xs, ys = anchors[0], anchors[1]
    for i in range(len(xy)):
        row, x, y = targets[i], xy[i, 0], xy[i, 1]
        for _ in range(iteration_count):
            sum_x, sum_y = np.float32(0), np.float32(0)
            for j in range(len(xs)):
                dx, dy = x - xs[j], y - ys[j]
                ratio = row[j] / max(np.sqrt(dx * dx + dy * dy), np.float32(1e-12))
                sum_x += xs[j] + ratio * dx
                sum_y += ys[j] + ratio * dy
            x, y = sum_x / np.float32(len(xs)), sum_y / np.float32(len(xs))
        xy[i, 0], xy[i, 1] = x, y
