"""An item view of cells in rows and sections, which paints only the visible ones. A `position` is a model row."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import (
    QAbstractItemModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPoint,
    QRect,
    QRectF,
    Qt,
)
from PySide6.QtGui import QColor, QPainter, QRegion, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame

from wwbrowser.gui.grid.model import ModelIndex
from wwbrowser.gui.grid.row_layout import CellShapes, RowLayout
from wwbrowser.gui.widgets.qimage_conversion import enable_antialiasing
from wwbrowser.gui.widgets.theme import get_theme

MARGIN_PX = 10
CAPTION_HEIGHT_PX = 24
HEADING_HEIGHT_PX = 32
_HEIGHT_TO_WIDTH = 0.72


class RowItemView(QAbstractItemView):
    def __init__(self, model: QAbstractItemModel) -> None:
        super().__init__()
        self.preferred_width = 180
        self._section_starts, self._heading_height = np.zeros(0, np.int64), 0
        self._rows = RowLayout(CellShapes(np.zeros(0), 1, (0, 0)), 1, self._section_starts, 0, 0)
        # The model is set first, since the calls below already query cell geometry.
        self.setModel(model)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)

    def set_cell_width(self, width_px: int) -> None:
        self.preferred_width = width_px
        self._update_layout()

    def set_sections(self, starts: list[int] | None) -> None:
        """Begin a row with a heading at each of `starts`; for None, show no headings. Call it after a model reset."""
        self._section_starts = np.array(
            ([0] if starts is None else starts) if self.model().rowCount() else [], np.int64
        )
        self._heading_height = 0 if starts is None else HEADING_HEIGHT_PX
        self._arrange_rows()

    def get_cell_rect(self, position: int) -> QRect:
        if not 0 <= position < self._rows.cell_count:
            return QRect()
        return QRect(*self._rows.get_cell_box(position)).translated(MARGIN_PX, -self.verticalOffset())

    def find_positions(self, rect: QRect) -> range:
        """Return the positions in the grid rows from the one nearest to the top of `rect` to that at its bottom."""
        if not self._rows.cell_count or self._rows.cell_count != self.model().rowCount():
            return range(0)
        return range(self._find_row_at(rect.top()).start, self._find_row_at(rect.bottom()).stop)

    def iterate_headings(self, positions: range) -> Iterator[tuple[int, QRectF]]:
        """Yield the index and the text rectangle of each section that starts at one of `positions`."""
        first, last = self._section_starts.searchsorted([positions.start, positions.stop]).tolist()
        for section in range(first, last) if self._heading_height else ():
            top = self.get_cell_rect(self._section_starts.item(section)).top() - self._heading_height + 8
            yield section, QRectF(MARGIN_PX + 6, top, self.viewport().width() - 2 * MARGIN_PX, self._heading_height - 8)

    def visualRect(self, index: ModelIndex) -> QRect:
        return self.get_cell_rect(index.row()) if index.isValid() else QRect()

    def indexAt(self, point: QPoint) -> QModelIndex:
        positions = self.find_positions(QRect(point, point))
        return self.model().index(next((i for i in positions if self.get_cell_rect(i).contains(point)), -1), 0)

    def scrollTo(self, index: ModelIndex, _hint: object = None) -> None:
        if index.isValid():
            cell, scroll_bar = self.get_cell_rect(index.row()), self.verticalScrollBar()
            overflow = cell.bottom() + 1 + MARGIN_PX - self.viewport().height()
            scroll_bar.setValue(
                scroll_bar.value() + min(cell.top() - max(MARGIN_PX, self._heading_height), max(overflow, 0))
            )

    def moveCursor(self, action: QAbstractItemView.CursorAction, _modifiers: Qt.KeyboardModifier) -> QModelIndex:
        actions, item_count, position = self.CursorAction, self.model().rowCount(), self.currentIndex().row()
        cell, page_px = self.get_cell_rect(position), self.viewport().height()
        target_ys = {
            actions.MoveUp: cell.top() - self._heading_height - 1,
            actions.MoveDown: cell.bottom() + 1,
            actions.MovePageUp: cell.center().y() - page_px,
            actions.MovePageDown: cell.center().y() + page_px,
        }
        steps = {
            actions.MoveLeft: -1,
            actions.MovePrevious: -1,
            actions.MoveHome: -item_count,
            actions.MoveEnd: item_count,
        }
        if position < 0 and action not in (actions.MoveHome, actions.MoveEnd):
            position = self.find_positions(self.viewport().rect()).start
        elif action in target_ys:
            row, x = self._find_row_at(target_ys[action]), cell.center().x()
            position = min(row, key=lambda other: abs(self.get_cell_rect(other).center().x() - x))
        else:
            position += steps.get(action, 1)
        return self.model().index(min(max(position, 0), item_count - 1), 0)

    def setSelection(self, rect: QRect, command: QItemSelectionModel.SelectionFlag) -> None:
        """Select all cells between the corners of `rect` in reading order, as photo managers do."""
        ends = sorted((self.indexAt(rect.topLeft()), self.indexAt(rect.bottomRight())), key=QModelIndex.row)
        self.selectionModel().select(QItemSelection(*ends) if ends[0].isValid() else QItemSelection(), command)

    def visualRegionForSelection(self, selection: QItemSelection) -> QRegion:
        if selection.count() == 1 and selection.at(0).height() == 1:
            return QRegion(self.get_cell_rect(selection.at(0).top()))
        return QRegion(self.viewport().rect() if selection.count() else QRect())

    def horizontalOffset(self) -> int:
        return 0

    def verticalOffset(self) -> int:
        return self.verticalScrollBar().value()

    def isIndexHidden(self, _index: ModelIndex) -> bool:
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        (self._update_scroll_range if event.size().width() == event.oldSize().width() else self._update_layout)()

    def _prepare_painter(self, painter: QPainter, dirty_rect: QRect) -> None:
        painter.fillRect(dirty_rect, QColor(get_theme().background))
        enable_antialiasing(painter)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        painter.setFont(font)

    def _compute_cell_geometry(self, available_width: int) -> tuple[int, int]:
        """Return the number of columns and the height of a cell, for equal cells."""
        column_count = max(round(available_width / self.preferred_width), 1)
        return column_count, round(available_width / column_count * _HEIGHT_TO_WIDTH) + CAPTION_HEIGHT_PX

    def _compute_cell_shapes(self, available_width: int) -> CellShapes:
        column_count, height_px = self._compute_cell_geometry(available_width)
        aspects = np.full(self.model().rowCount(), available_width / column_count / height_px)
        return CellShapes(aspects, height_px, (0, 0))

    def _find_row_at(self, y: int) -> range:
        """Return the positions in the row nearest to the viewport coordinate `y`."""
        return self._rows.find_row(y + self.verticalOffset())

    def _arrange_rows(self) -> None:
        width_px, top_px = max(self.viewport().width() - 2 * MARGIN_PX, 40), 0 if self._heading_height else MARGIN_PX
        shapes = self._compute_cell_shapes(width_px)
        self._rows = RowLayout(shapes, width_px, self._section_starts, self._heading_height, top_px)
        self._update_scroll_range()

    def _update_scroll_range(self) -> None:
        scroll_bar, height = self.verticalScrollBar(), self.viewport().height()
        scroll_bar.setRange(0, max(self._rows.height_px + MARGIN_PX - height, 0))
        scroll_bar.setPageStep(height)
        scroll_bar.setSingleStep(36)

    def _update_layout(self) -> None:
        """Fit the rows to the viewport's width, keeping the first visible cell where it is."""
        anchors = self.find_positions(self.viewport().rect())[:1] if self.verticalOffset() else ()
        tops = [self.get_cell_rect(position).top() for position in anchors]
        self._arrange_rows()
        for position, top in zip(anchors, tops, strict=True):
            cell = self.get_cell_rect(position)
            offset = cell.top() - max(top, 1 - cell.height())
            self.verticalScrollBar().setValue(self.verticalOffset() + offset)
        self.viewport().update()
