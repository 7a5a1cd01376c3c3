"""The query image in the header. Dragging on it starts a region query."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.core.typing import Box
from wwbrowser.gui.widgets.image_label import ImageLabel
from wwbrowser.gui.widgets.region_selection import compute_drag_region, highlight_region


class QueryPreview(ImageLabel):
    region_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.region: Box | None = None
        self._drag_start = QPointF()
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setToolTip("Drag a rectangle to find pictures that contain that part.\nIn the viewer, drag with Shift.")
        self.setAccessibleName("The query")

    def paint_overlay(self, painter: QPainter) -> None:
        if self.region:
            highlight_region(painter, self.image_rect, self.get_region_rect(*self.region), SIDE_COLOURS[0])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag_start = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.region = compute_drag_region(self.image_rect, self._drag_start, event.position())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self.region_chosen.emit(self.region)
