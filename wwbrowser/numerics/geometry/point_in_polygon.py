"""Point-in-polygon test for lasso selection."""

import numpy as np
from numpy.typing import NDArray


def is_inside_polygon(points: NDArray[np.float64], vertices: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Return the mask (n,) of `points` (n, 2) in the polygon `vertices` (v, 2), which may overlap itself."""
    order = np.argsort(points[:, 1])
    x, y = points[order].T
    winding = np.zeros(len(points), np.int32)  # The non-zero winding rule keeps self-overlaps inside.
    for (x0, y0), (x1, y1) in zip(vertices.tolist(), np.roll(vertices, -1, axis=0).tolist(), strict=True):
        if y0 != y1:
            band = slice(*np.searchsorted(y, sorted((y0, y1))))
            winding[band] += np.where(x[band] < x0 + (y[band] - y0) * (x1 - x0) / (y1 - y0), 1 if y1 > y0 else -1, 0)
    mask = np.empty(len(points), bool)
    mask[order] = winding != 0
    return mask
