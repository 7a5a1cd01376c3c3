"""Greedy selection of the map points whose thumbnails do not overlap."""

import numpy as np
from numpy.typing import NDArray


def select_non_overlapping(points: NDArray[np.float64], width: float, height: float) -> NDArray[np.intp]:
    """Return indices into `points` (n, 2) whose `width` x `height` boxes are disjoint. Earlier points have priority."""
    scaled = points / (width, height)
    # One candidate per half cell is enough, and makes the length of the loop independent of the point count.
    half_cells = np.floor(scaled * 2).astype(np.int64)
    candidates = np.sort(np.unique(half_cells[:, 0] * (1 << 32) + half_cells[:, 1], return_index=True)[1])
    occupied: dict[tuple[int, int], tuple[float, float]] = {}
    selected = []
    cells = (half_cells[candidates] >> 1).tolist()
    for index, (x, y), (column, row) in zip(candidates.tolist(), scaled[candidates].tolist(), cells, strict=True):
        if (column, row) not in occupied:
            neighbours = (occupied.get((column + dx, row + dy)) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
            if not any(other and abs(other[0] - x) < 1 and abs(other[1] - y) < 1 for other in neighbours):
                occupied[column, row] = x, y
                selected.append(index)
    return np.array(selected, np.intp)
