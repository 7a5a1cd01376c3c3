"""The results in one row, for the views that have no grid."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.grid.cell_painter import paint_marks
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.selection import Selection
from wwbrowser.gui.widgets.qimage_conversion import enable_antialiasing
from wwbrowser.gui.widgets.theme import Theme, apply_opacity, get_theme, paint_focus_ring
from wwbrowser.gui.widgets.zoom_input import ARROW_DIRECTIONS

_HEIGHT_PX, _CELL_WIDTH_PX = 68, 80


class Filmstrip(QWidget):
    viewer_requested = Signal()

    def __init__(
        self, search: SearchController, selection: Selection, thumbnails: ThumbnailLoader, theme: Theme | None = None
    ) -> None:
        super().__init__(accessibleName="Filmstrip", focusPolicy=Qt.FocusPolicy.StrongFocus)
        self._search, self._selection, self._thumbnails, self._theme = search, selection, thumbnails, theme
        self._offset_px = 0.0
        self.setFixedHeight(_HEIGHT_PX)
        search.results_changed.connect(lambda is_new: self._scroll_to(0 if is_new else self._offset_px))
        selection.changed.connect(self._reveal_current)

    def get_cell_rect(self, position: int) -> QRectF:
        return QRectF(round(4 + position * _CELL_WIDTH_PX - self._offset_px), 4, _CELL_WIDTH_PX, _HEIGHT_PX - 8)

    def paintEvent(self, _event: QPaintEvent) -> None:
        ranking, colours, first = (
            self._search.ranking,
            self._theme or get_theme(),
            int(self._offset_px // _CELL_WIDTH_PX),
        )
        positions = range(first, min(first + self.width() // _CELL_WIDTH_PX + 2, len(ranking)))
        is_selected = np.isin(ranking.image_ids[positions.start : positions.stop], self._selection.image_ids)
        with QPainter(self) as painter, self._thumbnails.track_misses(self.update):
            painter.fillRect(self.rect(), QColor(colours.background))
            enable_antialiasing(painter)
            # In reverse, since thumbnail requests are served last in, first out.
            for position in reversed(positions):
                image, cell = ranking.images.get_record(position), self.get_cell_rect(position)
                self._thumbnails.draw_cropped(painter, image, rect := cell.adjusted(3, 3, -3, -3))
                if ranking.flags[position] < 0:
                    painter.fillRect(rect, apply_opacity(colours.background, 0.6))
                paint_marks(painter, rect.bottomLeft() + QPointF(2, -20), 0, ranking.flags[position])
                if is_selected[position - first]:
                    has_focus = self.hasFocus() or self.focusPolicy() == Qt.FocusPolicy.NoFocus
                    painter.setPen(QPen(QColor(colours.accent if has_focus else colours.faint), 2.5))
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.drawRoundedRect(cell.adjusted(1, 1, -1, -1), 4, 4)
            if not is_selected.any():
                paint_focus_ring(painter, self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = int((event.position().x() - 4 + self._offset_px) // _CELL_WIDTH_PX)
        if event.button() not in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
            event.ignore()
        elif 0 <= position < len(self._search.ranking):
            self._select_position(position, is_added=bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier))

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        self.viewer_requested.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        ranking, key = self._search.ranking, Qt.Key(event.key())
        if (position := find_key_target(key, ranking.find_index(self._selection.current_id), len(ranking))) is not None:
            self._select_position(position, is_added=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif key == Qt.Key.Key_Space:
            self.viewer_requested.emit()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._search.search_by_image(self._selection.current_id)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._scroll_to(self._offset_px - 1.5 * (event.angleDelta().x() + event.angleDelta().y()))

    def showEvent(self, _event: QShowEvent) -> None:
        self._reveal_current()

    def _select_position(self, position: int, *, is_added: bool) -> None:
        image_id = int(self._search.ranking.image_ids[position])
        others = [other for other in self._selection.image_ids if other != image_id] if is_added else []
        self._selection.select_images(image_id, [*others, image_id])

    def _reveal_current(self) -> None:
        if (position := self._search.ranking.find_index(self._selection.current_id)) is not None:
            low, high = (position + 3) * _CELL_WIDTH_PX - self.width(), (position - 2) * _CELL_WIDTH_PX
            self._scroll_to(min(max(self._offset_px, low), high))
        self.update()

    def _scroll_to(self, offset_px: float) -> None:
        max_offset_px = len(self._search.ranking) * _CELL_WIDTH_PX + 8 - self.width()
        self._offset_px = max(min(offset_px, max_offset_px), 0)
        if self.isVisible() and offset_px > max_offset_px - self.width():
            self._search.load_more_results()
        self.update()


def find_key_target(key: Qt.Key, position: int | None, count: int) -> int | None:
    """Return the position to which an arrow, Home or End moves in a row of `count`, or None for another key."""
    if count and key in ARROW_DIRECTIONS:
        return 0 if position is None else min(max(position + sum(ARROW_DIRECTIONS[key]), 0), count - 1)
    return {Qt.Key.Key_Home: 0, Qt.Key.Key_End: count - 1}.get(key) if count else None
