"""An overview of the whole map with a frame around the visible part. A click or a drag moves that frame."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from wwbrowser.gui.map.point_rasterizer import rasterize_points
from wwbrowser.gui.map.viewport import Viewport
from wwbrowser.gui.models.map_model import MapContent
from wwbrowser.gui.widgets.qimage_conversion import enable_antialiasing
from wwbrowser.gui.widgets.theme import apply_opacity, get_theme

_MAX_POINT_COUNT = 8000


class Minimap(QWidget):
    moved = Signal()

    def __init__(self, parent: QWidget, viewport: Viewport) -> None:
        super().__init__(parent, accessibleName="Overview of the map", visible=False)
        self._viewport = viewport
        self._content: MapContent | None = None
        self._image = QImage()

    @property
    def _overview(self) -> Viewport:
        return self._viewport.create_overview(np.array(self.size().toTuple(), float))

    def update_content(self, content: MapContent) -> None:
        """Follow the viewport. It is hidden while the whole map is visible."""
        width, height = self._viewport.size.astype(int).tolist()
        side_px = int(np.clip(width / 6, 84, 220))
        if content is not self._content or side_px != self.width():
            self._content, self._image = content, QImage()
        self.setGeometry(width - side_px - 8, height - side_px * 2 // 3 - 8, side_px, side_px * 2 // 3)
        self.setVisible(self._viewport.view.zoom_factor > 1.2)
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        viewport, overview, colours = self._viewport, self._overview, get_theme()
        if self._content and self._image.isNull():
            arrangement = self._content.arrangement
            points = arrangement.order[:: len(arrangement.order) // _MAX_POINT_COUNT + 1]
            pixels, radius = overview.map_to_screen(arrangement.xy[points]), np.clip(40 / len(points) ** 0.5, 0.8, 3)
            size = self.width(), self.height(), self.devicePixelRatioF()
            self._image = rasterize_points(pixels, self._content.grouping.colours[points], radius, *size)
        low, high = overview.map_to_screen(viewport.map_from_screen(np.array([(0, 0), viewport.size])))
        with QPainter(self) as painter:
            enable_antialiasing(painter)
            painter.setPen(QColor(colours.edge))
            painter.setBrush(QColor(colours.panel))
            painter.drawRoundedRect(bounds := QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.drawImage(0, 0, self._image)
            painter.setPen(QPen(QColor(colours.foreground), 1.5))
            painter.setBrush(apply_opacity(colours.panel, 0.3))
            painter.drawRect(QRectF(*low, *(high - low)).adjusted(-1, -1, 1, 1) & bounds.adjusted(2, 2, -2, -2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._viewport.set_centre(self._overview.map_from_screen(np.array(event.position().toTuple())))
            self.moved.emit()

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        """Accept the release, which the map would take for a click."""
