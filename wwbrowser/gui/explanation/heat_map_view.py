"""The selected result, lit where it matches the words and dimmed elsewhere."""

import numpy as np
from PySide6.QtGui import QImage, QPainter

from wwbrowser.explain.heat_map import HeatMap
from wwbrowser.gui.widgets.image_label import ImageLabel
from wwbrowser.gui.widgets.qimage_conversion import convert_to_qimage, draw_rounded_image

_OVERLAY_SIDE_PX = 224
# The opacity of a black overlay at each level of heat. It leaves the colours of the matching areas unchanged.
_HEAT_LEVELS, _OPACITIES = (0.1, 0.6), (0.7, 0.0)


class HeatMapView(ImageLabel):
    def __init__(self) -> None:
        super().__init__()
        self.heat_map: HeatMap | None = None
        self._overlay = QImage()
        self.setAccessibleName("Where the words match")

    def set_heat_map(self, heat_map: HeatMap) -> None:
        from wwbrowser.numerics.image.resampling import resample_image

        levels = np.repeat((255 * heat_map.heat).astype(np.uint8)[..., None], 3, axis=2)
        heat = resample_image(levels, _OVERLAY_SIDE_PX, _OVERLAY_SIDE_PX, "cubic")[..., 0] / 255
        overlay = np.zeros((*heat.shape, 4), np.uint8)
        overlay[..., 3] = 255 * np.interp(heat, _HEAT_LEVELS, _OPACITIES)
        self.heat_map, self._overlay = heat_map, convert_to_qimage(overlay)
        self.show_pixels(heat_map.image.pixels)

    def paint_overlay(self, painter: QPainter) -> None:
        draw_rounded_image(painter, self._overlay, self.image_rect)
