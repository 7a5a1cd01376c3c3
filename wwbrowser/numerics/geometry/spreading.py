"""Assignment of points to distinct grid cells, with empty cells left between their clusters."""

import numpy as np
from scipy import fft, ndimage

from wwbrowser.core.typing import Floats, Integers
from wwbrowser.numerics.geometry.grid_assignment import assign_grid_cells

_MAX_BIN_COUNT = 128
_ITERATION_COUNT, _STEP = 24, 0.5
_SMOOTHING_BINS = 0.8


def spread_over_grid(xy: Floats, aspect: float, fill_fraction: float) -> Integers:
    """Return the cell (column, row) of each of `xy` (n, 2), in a grid of which about `fill_fraction` is occupied."""
    row_count = max(round((len(xy) / fill_fraction / aspect) ** 0.5), 1)
    shape = np.array([int(np.ceil(len(xy) / fill_fraction / row_count)), row_count])
    bins = np.maximum(np.round(shape * min(_MAX_BIN_COUNT / shape[0], 1)).astype(int), 2)
    # The jitter separates coincident points, which the flow would move as one.
    points = (xy - xy.min(axis=0)) / np.maximum(np.ptp(xy, axis=0), 1e-9) * (bins - 1)
    points += np.random.default_rng(0).uniform(-0.1, 0.1, xy.shape)
    for _ in range(_ITERATION_COUNT):
        velocities = _compute_flow(_estimate_density(points, bins) * bins.prod() / shape.prod())
        steps = [ndimage.map_coordinates(field, points.T, order=1, mode="nearest") for field in velocities]
        points = (points + _STEP * np.column_stack(steps)).clip(0, bins - 1)
    # Placeholders take the emptiest cells (Hilasaca et al. 2023, DGrid).
    centres = (np.indices(shape.tolist()).reshape(2, -1).T + 0.5) * bins / shape - 0.5
    densities = ndimage.map_coordinates(_estimate_density(points, bins), centres.T, order=1, mode="nearest")
    placeholders = centres[np.argsort(densities, kind="stable")[: shape.prod() - len(xy)]]
    return assign_grid_cells(np.vstack([points, placeholders]), shape[0] / shape[1])[: len(xy)]


def _estimate_density(points: Floats, bins: Integers) -> Floats:
    columns, rows = np.round(points).astype(np.intp).T
    counts = np.bincount(columns * bins[1] + rows, minlength=bins.prod()).reshape(bins)
    return ndimage.gaussian_filter(counts.astype(float), _SMOOTHING_BINS)


def _compute_flow(density: Floats) -> list[Floats]:
    """Return the velocity fields that carry the density above 1 into the free space, by solving Poisson's equation."""
    excess, free = np.maximum(density - 1, 0), np.maximum(1 - density, 1e-6)
    columns, rows = (2 - 2 * np.cos(np.pi * np.arange(size) / size) for size in density.shape)
    spectrum = fft.dctn(free * excess.sum() / free.sum() - excess) / np.maximum(columns[:, None] + rows, 1e-9)
    spectrum[0, 0] = 0
    return [flux / np.maximum(density, 1) for flux in np.gradient(fft.idctn(spectrum))]
