"""A widget that scales one image to fit. Normalised coordinates are fractions of the image's width and height."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from wwbrowser.core.typing import Pixels
from wwbrowser.gui.widgets.layouts import fit_rect
from wwbrowser.gui.widgets.qimage_conversion import convert_to_qimage, draw_rounded_image, enable_antialiasing
from wwbrowser.imaging import downscale_pixels


class ImageLabel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pixels: Pixels | None = None
        self._image, self._image_side_px = QImage(), 0

    def show_pixels(self, pixels: Pixels | None) -> None:
        self.pixels, self._image_side_px = pixels, 0
        self.update()

    @property
    def image_rect(self) -> QRectF:
        height, width = (1, 1) if self.pixels is None else self.pixels.shape[:2]
        return fit_rect(width, height, QRectF(self.contentsRect()))

    def normalise_point(self, point: QPointF) -> tuple[float, float]:
        rect = self.image_rect
        return (point.x() - rect.left()) / rect.width(), (point.y() - rect.top()) / rect.height()

    def get_region_rect(self, left: float, top: float, right: float, bottom: float) -> QRectF:
        return map_region_to_rect(self.image_rect, left, top, right, bottom)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.pixels is None:
            return
        rect = self.image_rect
        # Qt's own filtering aliases at large downscale factors.
        side_px = max(round(max(rect.width(), rect.height()) * self.devicePixelRatioF()), 1)
        if side_px != self._image_side_px:
            self._image, self._image_side_px = convert_to_qimage(downscale_pixels(self.pixels, side_px)), side_px
        with QPainter(self) as painter:
            enable_antialiasing(painter)
            draw_rounded_image(painter, self._image, rect)
            self.paint_overlay(painter)

    def paint_overlay(self, painter: QPainter) -> None:
        """Paint on top of the image. This is a hook for subclasses."""


def map_region_to_rect(rect: QRectF, left: float, top: float, right: float, bottom: float) -> QRectF:
    """Map a region in normalised coordinates into `rect`."""
    width, height = rect.width(), rect.height()
    return QRectF(rect.x() + left * width, rect.y() + top * height, (right - left) * width, (bottom - top) * height)
