"""The division of an image into a grid of equal blocks."""

import math

import numpy as np

from wwbrowser.core.typing import Array, Floats, Integers


def compute_grid_shape(block_count: int, image: Array) -> tuple[int, int]:
    """Return (rows, columns): the two closest factors of `block_count`, the larger along the image's longer side."""
    smaller = max(factor for factor in range(1, math.isqrt(block_count) + 1) if block_count % factor == 0)
    return (block_count // smaller, smaller) if image.shape[0] > image.shape[1] else (smaller, block_count // smaller)


def compute_block_bounds(image: Array, rows: int, columns: int) -> Integers:
    """Return (blocks, 4), row-major: left, top, right and bottom in pixels. Blocks overlap rather than be empty."""
    grid_positions = np.column_stack(np.divmod(np.arange(rows * columns), columns)[::-1])
    image_size, grid_size = np.array(image.shape[1::-1]), np.array([columns, rows])
    starts = grid_positions * image_size // grid_size
    return np.hstack([starts, np.maximum((grid_positions + 1) * image_size // grid_size, starts + 1)])


def compute_block_boxes(rows: int, columns: int) -> Floats:
    """Return (blocks, 4), row-major: left, top, right and bottom as fractions of the image size."""
    row, column = np.divmod(np.arange(rows * columns), columns)
    return np.column_stack([column / columns, row / rows, (column + 1) / columns, (row + 1) / rows])
