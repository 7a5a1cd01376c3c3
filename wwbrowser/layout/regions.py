"""The areas of a map in which one group of points is denser than every other, as outlines and label positions."""

from typing import NamedTuple

import numpy as np

from wwbrowser.core.typing import Floats, Integers
from wwbrowser.layout.clusters import list_groups

_BIN_COUNT, _PADDING_BINS = 140, 24
_MAX_REGION_COUNT = 300
# A group that is scattered among the others gets no region.
_MIN_ENCLOSED_FRACTION = 0.35
_MIN_RELATIVE_DENSITY = 0.3
_MIN_RELATIVE_AREA = 0.15


class Region(NamedTuple):
    group_index: int
    outlines: list[Floats]
    """Closed polygons (vertices, 2)."""
    centre: Floats
    """The point that is deepest inside."""
    area: float


def compute_regions(xy: Floats, group_indices: Integers) -> list[Region]:
    """Return the regions of the largest groups of the points `xy` (n, 2), by descending area."""
    from contourpy import contour_generator
    from scipy import ndimage

    groups = [rows for rows in list_groups(group_indices) if group_indices[rows[0]] >= 0]
    if not (groups := sorted(groups, key=len, reverse=True)[:_MAX_REGION_COUNT]):
        return []
    bin_size = (np.ptp(xy, axis=0).max() or 1) / _BIN_COUNT
    origin = xy.min(axis=0) - _PADDING_BINS * bin_size
    columns, rows = np.round((xy - origin) / bin_size).astype(np.intp).T
    shape = rows.max() + _PADDING_BINS, columns.max() + _PADDING_BINS
    # Wide enough to merge adjacent points.
    sigma = float(np.clip(0.6 * _BIN_COUNT / len(xy) ** 0.5, 1.2, _PADDING_BINS / 2.5))

    def estimate_density(members: Integers) -> Floats:
        counts = np.bincount(rows[members] * shape[1] + columns[members], minlength=shape[0] * shape[1])
        return ndimage.gaussian_filter(counts.reshape(shape).astype(np.float32), sigma, mode="constant")

    densities, first, second = list(map(estimate_density, groups)), np.zeros(shape), np.zeros(shape)
    for density in densities:
        first, second = np.maximum(first, density), np.maximum(second, np.minimum(first, density))
    regions = []
    for members, density in zip(groups, densities, strict=True):
        floor = _MIN_RELATIVE_DENSITY * np.median(first[rows[members], columns[members]])
        margin = density - np.maximum(1.15 * np.where(density < first, first, second), floor)
        if (margin[rows[members], columns[members]] > 0).mean() >= _MIN_ENCLOSED_FRACTION:
            lines = [np.asarray(line) * bin_size + origin for line in contour_generator(z=margin).lines(0)]
            areas = np.array([np.ptp(line, axis=0).prod() for line in lines])
            outlines = [
                line for line, area in zip(lines, areas, strict=True) if area >= _MIN_RELATIVE_AREA * areas.max()
            ]
            depths = ndimage.gaussian_filter(ndimage.distance_transform_cdt(margin > 0).astype(np.float32), 2)
            centre = np.array(np.unravel_index(depths.argmax(), shape)[::-1]) * bin_size + origin
            regions.append(Region(int(group_indices[members[0]]), outlines, centre, (margin > 0).sum() * bin_size**2))
    return sorted(regions, key=lambda region: -region.area)
