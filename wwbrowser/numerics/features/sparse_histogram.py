"""Colour histograms, and sums over the cells that are non-empty in both of two histograms."""

import math

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.typing import Array, Floats
from wwbrowser.numerics.compilation import compile_kernel

TERMS = ("minimum", "harmonic_mean", "jeffrey", "log_likelihood")
"""The terms of `sum_cell_terms`. Each is zero where h or k is zero, so empty cells are skipped."""
_MINIMUM, _HARMONIC_MEAN, _JEFFREY = range(3)


@compile_kernel()
def count_colours(pixels: NDArray[np.uint8], bounds: NDArray[np.int64], bins: int, is_joint: bool) -> Array:
    """Return flat uint32 counts, indexed by (block, red, green, blue) if `is_joint`, else (block, channel, level)."""
    cells_per_block = bins**3 if is_joint else 3 * bins
    counts = np.zeros(len(bounds) * cells_per_block, np.uint32)
    for block in range(len(bounds)):
        left, top, right, bottom = bounds[block]
        block_counts = counts[block * cells_per_block :]
        for row in range(top, bottom):
            line = pixels[row, left:right]
            for i in range(len(line)):
                red, green, blue = line[i, 0] * bins >> 8, line[i, 1] * bins >> 8, line[i, 2] * bins >> 8
                if is_joint:
                    block_counts[(red * bins + green) * bins + blue] += 1
                else:
                    block_counts[red] += 1
                    block_counts[bins + green] += 1
                    block_counts[2 * bins + blue] += 1
    return counts


@compile_kernel(error_model="numpy")
def sum_cell_terms(term: int, query: Floats, entries: Array, starts: NDArray[np.int64], scale: float) -> Floats:
    """Sum `TERMS[term]` over the cells of each sparse histogram k = `entries[starts[i] : starts[i + 1]]`.

    `entries` is uint32 (n, 2): ascending cell index, and count. `query` is the dense histogram h. It sums to 1, and
    k is normalized likewise. The terms are, in order:
    min(h, k);  2hk / (h + k);  h log((h + k) / h) + k log((h + k) / k);  h log(1 + scale k).
    """
    sums = np.empty(len(starts) - 1)
    for i in range(len(sums)):
        histogram = entries[starts[i] : starts[i + 1]]
        total_count, total = 0, 0.0
        for j in range(len(histogram)):
            total_count += histogram[j, 1]
        normalizer = 1 / total_count
        for j in range(len(histogram)):
            h, k = query[histogram[j, 0]], histogram[j, 1] * normalizer
            if term == _MINIMUM:
                total += min(h, k)
            elif term == _HARMONIC_MEAN:
                total += 2 * h * k / (h + k)
            elif h > 0 and term == _JEFFREY:
                total += h * math.log(1 + k / h) + k * math.log(1 + h / k)
            elif h > 0:
                total += h * math.log(1 + scale * k)
        sums[i] = total
    return sums
