"""Assignment of points in the plane to the cells of a gapless grid."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wwbrowser.core.errors import InputError


def assign_grid_cells(xy: ArrayLike, aspect: float = 1.0) -> NDArray[np.int64]:
    """Return the cell (column, row) of each point of `xy` (n, 2), in a grid with width / height near `aspect`.

    Only the last row may be incomplete. Columns increase with x and rows with y. The grid and the points
    are bisected recursively across the longer side of the grid, so that neighbours stay close.

    >>> assign_grid_cells([[9, 9], [0, 1], [8, 0], [1, 7]]).tolist()
    [[1, 1], [0, 0], [1, 0], [0, 1]]
    """
    points = np.asarray(xy, float)
    if points.ndim != 2 or points.shape[1] != 2 or not np.isfinite(points).all():
        raise InputError(f"xy must be finite and have the shape (points, 2); its shape is {points.shape}")
    if not 0 < aspect < math.inf:
        raise InputError(f"aspect must be above zero, not {aspect}")
    point_count, indices = len(points), np.arange(len(points))
    column_count = max(min(round(math.sqrt(point_count * aspect)), point_count), 1)
    cells = np.column_stack(np.divmod(indices, column_count)[::-1])
    ranks = np.argsort(np.argsort(points, axis=0, kind="stable"), axis=0)
    # Points and cells stay sorted by partition, so a partition is one contiguous range of both arrays.
    point_order, starts = indices, indices[:1]
    while len(starts) < point_count:
        partition = np.repeat(np.arange(len(starts)), np.diff(starts, append=point_count))
        low, high = np.minimum.reduceat(cells, starts), np.maximum.reduceat(cells, starts)
        axis = np.argmax(high - low, axis=1)[partition]
        child = 2 * partition + (cells[indices, axis] > ((low + high) // 2)[partition, axis])
        order = np.argsort(child, kind="stable")
        cells, point_order = cells[order], point_order[np.argsort(partition * point_count + ranks[point_order, axis])]
        starts = np.flatnonzero(np.diff(child[order], prepend=-1))
    return cells[np.argsort(point_order)]
