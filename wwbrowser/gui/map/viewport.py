"""The transform from map coordinates to widget pixels."""

from copy import copy

import numpy as np

from wwbrowser.core.typing import Floats
from wwbrowser.gui.models.history import MapView

_MARGIN_PX = 8
_MAX_CELL_PX, _MAX_DOT_SCALE = 280, 200_000
# Cells are stretched, along x or y, to fill the widget. Dots are not, so that their distances stay true.
_MAX_CELL_STRETCH = 1.6, 1.3


class Viewport:
    def __init__(self) -> None:
        self.size, self.view = np.ones(2), MapView()
        self.low, self.extent = np.zeros(2), np.ones(2)
        self._max_scale, self._max_stretch = np.inf, np.ones(2)

    @property
    def scale(self) -> Floats:
        """The number of pixels per map unit, along x and along y."""
        return self._fit_scale * self.view.zoom_factor

    @property
    def mean_scale(self) -> float:
        return float(np.sqrt(self.scale.prod()))

    @property
    def _fit_scale(self) -> Floats:
        scale = np.maximum(self.size - 2 * _MARGIN_PX, 20) / self.extent
        return np.minimum(scale, scale[::-1] * self._max_stretch)

    @property
    def _centre(self) -> Floats:
        return self.low + self.extent * self.view.centre

    def set_bounds(self, xy: Floats, *, has_cells: bool) -> None:
        """Set the map's extent to that of `xy` (n, 2). The view is relative to the extent, and so is kept."""
        padding, self._max_scale = (0.5, _MAX_CELL_PX) if has_cells else (0.08, _MAX_DOT_SCALE)
        self._max_stretch = np.array(_MAX_CELL_STRETCH if has_cells else (1, 1))
        self.low, self.extent = xy.min(axis=0) - padding, np.ptp(xy, axis=0) + 2 * padding

    def create_overview(self, size: Floats) -> Viewport:
        """Return a viewport of `size` that shows the whole map."""
        overview = copy(self)
        overview.size, overview.view = size, MapView()
        return overview

    def map_to_screen(self, xy: Floats) -> Floats:
        return xy * self.scale + (self.size / 2 - self._centre * self.scale)

    def map_from_screen(self, pixels: Floats) -> Floats:
        return (pixels - self.size / 2) / self.scale + self._centre

    def pan_view(self, offset_px: Floats) -> None:
        self.set_centre(self._centre - offset_px / self.scale)

    def set_centre(self, xy: Floats) -> None:
        x, y = ((xy - self.low) / self.extent).clip(0, 1).tolist()
        self.view = self.view._replace(centre=(x, y))

    def zoom_at_pixel(self, pixel: Floats, factor: float) -> None:
        old_factor = self.view.zoom_factor
        zoom_factor = max(min(old_factor * factor, self._max_scale / self._fit_scale.min()), 1)
        self.view = MapView(zoom_factor, self.view.centre) if zoom_factor > 1 else MapView()
        if zoom_factor > 1:
            self.pan_view((pixel - self.size / 2) * (1 - zoom_factor / old_factor))
