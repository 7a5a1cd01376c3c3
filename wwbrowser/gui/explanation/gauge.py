"""The histogram of the collection's unrelated pairs, with a mark for the pair that is explained."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.explain.baseline import Standing
from wwbrowser.gui.widgets.qimage_conversion import enable_antialiasing
from wwbrowser.gui.widgets.theme import get_theme


class Gauge(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Likeness among unrelated pairs")
        self.setToolTip("Grey: the scores of unrelated pairs of this collection, unlike to alike.\nOrange: this pair.")
        self.standing: Standing | None = None

    def set_standing(self, standing: Standing | None) -> None:
        self.standing = standing
        self.setAccessibleDescription(standing.caption if standing else "")
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if (standing := self.standing) is None:
            return
        bounds, colours = QRectF(self.rect()).adjusted(4, 3, -4, -1), get_theme()
        bar_width, x = bounds.width() / len(standing.bar_heights), bounds.left() + standing.position * bounds.width()
        with QPainter(self) as painter:
            enable_antialiasing(painter)
            for index, height in enumerate((standing.bar_heights * (bounds.height() - 4)).tolist()):
                bar = QRectF(bounds.left() + index * bar_width, bounds.bottom() - height, 0.8 * bar_width, height)
                painter.fillRect(bar, QColor(colours.faint))
            painter.setPen(QColor(colours.edge))
            painter.drawLine(bounds.bottomLeft(), bounds.bottomRight())
            painter.setPen(QPen(QColor(SIDE_COLOURS[1]), 2))
            painter.setBrush(QColor(SIDE_COLOURS[1]))
            painter.drawLine(QPointF(x, bounds.top()), QPointF(x, bounds.bottom()))
            painter.drawEllipse(QPointF(x, bounds.top() + 1), 2.5, 2.5)
