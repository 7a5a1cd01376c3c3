"""A pyqtgraph plot that follows the theme. Import this module lazily, since pyqtgraph is slow to import."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent
from PySide6.QtGui import QFont

from wwbrowser.gui.widgets.theme import get_theme


class ThemedPlot(pg.PlotWidget):
    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.plotItem.hideButtons()
        self.setAntialiasing(True)
        self._axis_labels = ("", "")
        self._apply_theme()

    def set_axis_labels(self, x_label: str, y_label: str) -> None:
        if (x_label, y_label) != self._axis_labels:
            self._axis_labels = x_label, y_label
            self._apply_theme()

    def _apply_theme(self) -> None:
        colours = self._theme = get_theme()
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * 0.8)
        self.setBackground(colours.panel)
        for side, label in zip(("bottom", "left"), self._axis_labels, strict=True):
            axis = self.plotItem.getAxis(side)
            axis.setPen(colours.edge)
            axis.setTextPen(colours.muted)
            axis.setTickFont(font)
            axis.setStyle(maxTickLevel=0, maxTextLevel=0, tickLength=3, tickTextOffset=3)
            axis.enableAutoSIPrefix(False)
            axis.setLabel(label, color=colours.muted, **{"font-size": f"{font.pointSizeF():.1f}pt"})

    def changeEvent(self, event: QEvent) -> None:
        if "_theme" in vars(self) and self._theme is not get_theme():
            self._apply_theme()
        super().changeEvent(event)
