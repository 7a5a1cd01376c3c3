"""The painting of an RGB histogram."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from wwbrowser.core.typing import Floats
from wwbrowser.gui.widgets.theme import apply_opacity

# They add up to a light grey.
_CHANNEL_COLOURS = ("#b02020", "#109020", "#1030a0")


def paint_histogram(painter: QPainter, histogram: Floats, rect: QRectF) -> None:
    """Paint `histogram` (3, bins), whose values are from 0 to 1."""
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(apply_opacity("black", 0.8))
    painter.drawRoundedRect(rect, 6, 6)
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Plus)
    plot = rect.adjusted(6, 6, -6, -6)
    for colour, heights in zip(_CHANNEL_COLOURS, (histogram * plot.height()).tolist(), strict=True):
        step = plot.width() / (len(heights) - 1)
        points = (plot.bottomLeft() + QPointF(index * step, -height) for index, height in enumerate(heights))
        painter.setBrush(QColor(colour))
        painter.drawPolygon([plot.bottomLeft(), *points, plot.bottomRight()])
    painter.restore()
