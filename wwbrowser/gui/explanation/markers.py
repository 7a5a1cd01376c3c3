"""The node markers and edge pens of the spanning tree."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.gui.widgets.theme import get_theme


def draw_marker(painter: QPainter, centre: QPointF, side: int, point_type: int, radius: float) -> None:
    """Draw a circle for the query (`side` 0) or a square for the match. It is hollow unless `point_type` is 0."""
    painter.setPen(QPen(QColor(SIDE_COLOURS[side]), 1.3) if point_type else QPen(QColor(get_theme().panel), 0.6))
    painter.setBrush(QColor(get_theme().panel if point_type else SIDE_COLOURS[side]))
    radius = radius * (0.9 if side else 1) - (0.6 if point_type else 0)
    rect = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
    (painter.drawRect if side else painter.drawEllipse)(rect)


def create_edge_pen(*, is_link: bool, width_px: float) -> QPen:
    pen = QPen(QColor(get_theme().foreground), 1.9 * width_px) if is_link else QPen(QColor(get_theme().faint), width_px)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    return pen
