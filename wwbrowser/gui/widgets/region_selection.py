"""Selecting an image region by dragging, and highlighting it by dimming the rest of the image."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from wwbrowser.core.typing import Box
from wwbrowser.gui.widgets.theme import apply_opacity

_MIN_REGION_SIDE_PX = 7


def compute_drag_region(image_rect: QRectF, start: QPointF, end: QPointF) -> Box | None:
    """Return the dragged region in normalised coordinates, or None if it is small enough to be a click."""
    rect, width, height = QRectF(start, end).normalized() & image_rect, image_rect.width(), image_rect.height()
    if min(rect.width(), rect.height()) < _MIN_REGION_SIDE_PX:
        return None
    left, top = (rect.left() - image_rect.left()) / width, (rect.top() - image_rect.top()) / height
    return left, top, min(left + rect.width() / width, 1), min(top + rect.height() / height, 1)


def highlight_region(painter: QPainter, image_rect: QRectF, region_rect: QRectF, colour: str) -> None:
    mask = QPainterPath()
    mask.addRoundedRect(image_rect, 4, 4)
    mask.addRect(region_rect & image_rect)
    painter.fillPath(mask, apply_opacity("black", 0.4))
    painter.setPen(QPen(QColor(colour), 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(region_rect)
