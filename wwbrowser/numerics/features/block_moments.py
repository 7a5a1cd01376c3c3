"""The mean and covariance of the colours in each block of an image."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.typing import Floats
from wwbrowser.numerics.compilation import compile_kernel


def compute_block_moments(image: NDArray[Any], bounds: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """Return means (n, 3) and covariances (n, 3, 3) of the blocks `bounds` (n, 4): left, top, right, bottom."""
    # Every additional dtype or memory layout would compile another kernel.
    dtype = np.uint8 if image.dtype == np.uint8 else np.float32
    return _accumulate_moments(np.require(image, dtype, ["C", "W"]), np.ascontiguousarray(bounds, np.int64))


@compile_kernel()
def _accumulate_moments(image: NDArray[Any], bounds: NDArray[np.int64]) -> tuple[Floats, Floats]:
    means, covariances = np.empty((len(bounds), 3)), np.empty((len(bounds), 3, 3))
    for block in range(len(bounds)):
        left, top, right, bottom = bounds[block]
        # With its first pixel as the origin, a constant block has a covariance of exactly zero.
        corner = image[top, left]
        x0, y0, z0 = np.float64(corner[0]), np.float64(corner[1]), np.float64(corner[2])
        sx = sy = sz = xx = xy = xz = yy = yz = zz = 0.0
        for row in range(top, bottom):
            line = image[row, left:right]
            for i in range(len(line)):
                x, y, z = line[i, 0] - x0, line[i, 1] - y0, line[i, 2] - z0
                sx, sy, sz = sx + x, sy + y, sz + z
                xx, xy, xz = xx + x * x, xy + x * y, xz + x * z
                yy, yz, zz = yy + y * y, yz + y * z, zz + z * z
        pixel_count = (right - left) * (bottom - top)
        origin, sums, products = (x0, y0, z0), (sx, sy, sz), ((xx, xy, xz), (xy, yy, yz), (xz, yz, zz))
        for a in range(3):
            means[block, a] = origin[a] + sums[a] / pixel_count
            for b in range(3):
                covariances[block, a, b] = (products[a][b] - sums[a] * sums[b] / pixel_count) / pixel_count
    return means, covariances
