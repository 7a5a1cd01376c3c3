"""Kernel density of each pixel's colour among its neighbours (Theoharatos et al., conference paper, 3.2)."""

import numpy as np
from numpy.typing import NDArray

from wwbrowser.numerics.compilation import compile_kernel


def compute_potentials(pixels: NDArray[np.uint8], bandwidth: float) -> NDArray[np.float32]:
    """Return (height, width): the mean of exp(-|X - Xi|^2 / 2 bandwidth^2) over each pixel X's 3 x 3 window."""
    # The kernel's constant factor is omitted, since only the order of the potentials is used.
    # The Gaussian is separable by channel, so a lookup table of the 511 differences suffices.
    gaussian = np.exp(-0.5 * (np.arange(-255, 256) / bandwidth) ** 2)
    return _compute_window_means(np.require(pixels, np.uint8, ["C", "W"]), gaussian)


@compile_kernel()
def _compute_window_means(pixels: NDArray[np.uint8], gaussian: NDArray[np.float64]) -> NDArray[np.float32]:
    height, width = pixels.shape[:2]
    means = np.empty((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            total, count = 0.0, 0
            for row in range(max(y - 1, 0), min(y + 2, height)):
                for column in range(max(x - 1, 0), min(x + 2, width)):
                    weight = 1.0
                    for c in range(3):
                        weight *= gaussian[255 + np.int64(pixels[y, x, c]) - np.int64(pixels[row, column, c])]
                    total, count = total + weight, count + 1
            means[y, x] = total / count
    return means
