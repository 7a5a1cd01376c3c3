"""The grid's input handling, and its synchronisation with the search results and the selection."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QDrag,
    QDragEnterEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractItemView, QToolTip

from wwbrowser.gui.controllers.desktop_integration import create_mime_data
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.grid.cell_painter import (
    compute_justified_shapes,
    get_button_rect,
    paint_button,
    paint_cell_state,
    paint_content,
    paint_heading,
)
from wwbrowser.gui.grid.model import GridModel
from wwbrowser.gui.grid.row_item_view import RowItemView
from wwbrowser.gui.grid.row_layout import CellShapes
from wwbrowser.gui.models.index_scheduler import IndexScheduler
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.selection import Selection
from wwbrowser.gui.widgets.theme import get_theme, paint_focus_ring
from wwbrowser.search.metadata_filters import AlbumFilter
from wwbrowser.search.results import Ranking

_DRAG_SCROLL_PX = 30


class _CellButton(NamedTuple):
    icon_name: str
    tooltip: str
    on_click: Callable[[int], None]


class GridView(RowItemView):
    zoom_requested = Signal(int)
    """The requested change of the cell width, in pixels."""
    viewer_requested = Signal()
    reorder_requested = Signal(int)
    """The selection was dropped before this position."""

    def __init__(
        self, search: SearchController, selection: Selection, scheduler: IndexScheduler, thumbnails: ThumbnailLoader
    ) -> None:
        self._search, self._selection, self._scheduler, self._thumbnails = search, selection, scheduler, thumbnails
        self._model = GridModel(search.ranking, scheduler)
        self._pointer: QPoint | None = None
        self._pressed_id: int | None = None
        self._offline_paths: list[Path] = []
        self._drop_line = QRect()
        self._has_click_searched = self._is_syncing = False
        super().__init__(self._model)
        self.setAccessibleName("Pictures")
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setDragEnabled(True)
        self.setMouseTracking(True)
        self.selectionModel().selectionChanged.connect(self._publish_selection)
        self.verticalScrollBar().valueChanged.connect(self._on_scrolled)
        search.results_changed.connect(self._on_results_changed)
        selection.changed.connect(self._apply_selection)
        scheduler.changed.connect(self._on_scheduler_changed)

    @property
    def ranking(self) -> Ranking:
        return self._model.ranking

    @property
    def has_all_thumbnails(self) -> bool:
        """Whether the last painting found them all in the cache."""
        return not self._thumbnails.is_awaited_by(self._repaint_cells)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, positions = get_theme(), self.find_positions(event.rect())
        self._thumbnails.prefetch_count = len(self.find_positions(self.viewport().rect()))
        self._thumbnails.prefetch_side_px = self.preferred_width * self.devicePixelRatioF()
        is_selected = np.isin(self.ranking.image_ids[positions.start : positions.stop], self._selection.image_ids)
        with QPainter(self.viewport()) as painter, self._thumbnails.track_misses(self._repaint_cells):
            self._prepare_painter(painter, event.rect())
            if not len(self.ranking):
                painter.setFont(self.font())
                painter.setPen(QColor(colours.muted))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.get_placeholder_text())
            for section, rect in self.iterate_headings(positions):
                paint_heading(painter, colours, *self._model.format_heading(section), rect)
            if self._drop_line:
                painter.fillRect(self._drop_line, QColor(colours.accent))
            if self._selection.current_id is None:
                paint_focus_ring(painter, self)
            # In reverse, since thumbnail requests are served last in, first out.
            for position in reversed(positions):
                if not event.region().intersects(cell := self.get_cell_rect(position)):
                    continue
                is_hovered = self._pointer is not None and cell.contains(self._pointer)
                is_current = self.ranking.image_ids[position] == self._selection.current_id
                current_colour = colours.accent if self.hasFocus() else colours.faint
                border = current_colour if is_current else colours.edge if is_hovered else None
                paint_cell_state(
                    painter, colours, cell, is_selected=is_selected[position - positions.start], border=border
                )
                paint_content(painter, colours, self._thumbnails, self._model, position, cell)
                for i, button in enumerate(self._list_buttons() if is_hovered else ()):
                    rect, hovered_button = get_button_rect(cell, i), self._find_button(self._pointer)
                    paint_button(painter, colours, button.icon_name, rect, is_hovered=button == hovered_button)

    def get_placeholder_text(self) -> str:
        if self.ranking.weak_count and not self.ranking.hidden_count:
            return f"No picture {'read so far' if self.ranking.pending_count else 'here'} fits these words."
        if isinstance(self.ranking.query.scope, AlbumFilter) and not self.ranking.query.filters:
            return "Press A on a picture to add it to this album,\nor drag pictures onto its name."
        if self.ranking.snapshot.roots.is_library and not self.ranking.snapshot.roots.directories:
            return "Add your first folder with + beside Library."
        if self._scheduler.is_stopped:
            return "Indexing has stopped. Resume it below."
        if self._scheduler.report is None or self._scheduler.progress:
            return "Reading the pictures…"
        if not len(self.ranking.snapshot):
            return "There are no pictures in this folder or its subfolders."
        return "No picture passes the filters." if self.ranking.hidden_count else "There is no other picture to show."

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._has_click_searched, self._pressed_id = False, self._find_image_id(event)
        if not self._find_button(event.position().toPoint()):
            super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed_id, self._pressed_id = self._pressed_id, None
        button = self._find_button(event.position().toPoint())
        if not button and pressed_id is not None:
            super().mouseReleaseEvent(event)
        is_plain_click = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        is_search_target = button or not self.ranking.query.is_ranked
        if is_plain_click and is_search_target and pressed_id is not None and pressed_id == self._find_image_id(event):
            self._has_click_searched = True
            (button.on_click if button else self._search.search_by_image)(pressed_id)
        elif is_plain_click and pressed_id is not None and pressed_id == self._selection.current_id:
            # A click on the best match changes no selection, but makes it the user's own.
            self._selection.changed_by_user.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # If the first click started a search, a different image is now under the pointer.
        if not self._has_click_searched and event.button() == Qt.MouseButton.LeftButton:
            self._search.search_by_image(self._find_image_id(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._set_pointer(event.position().toPoint())
        if self._pressed_id is not None:
            super().mouseMoveEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_requested.emit(event.angleDelta().y() // 6)
        else:
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._set_pointer(None)
        elif isinstance(event, QHelpEvent) and (button := self._find_button(event.pos())):
            QToolTip.showText(event.globalPos(), button.tooltip, self)
            return True
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.modifiers():
            self.viewer_requested.emit()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._selection.current_id is not None:
            self._search.search_by_image(self._selection.current_id)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, _text: str) -> None:
        """Do nothing: Qt's implementation scans the whole model, and the name filter replaces it."""

    def focusInEvent(self, _event: QFocusEvent) -> None:
        """Only repaint: Qt would make the first cell current without selecting it, so an arrow key would skip it."""
        self.viewport().update()

    def startDrag(self, _actions: Qt.DropAction) -> None:
        self._pressed_id = None
        drag = QDrag(self)
        drag.setMimeData(create_mime_data(self._search.list_selected_paths()))
        drag.setPixmap(self.viewport().grab(self.visualRect(self.currentIndex())))
        # Only CopyAction is offered, so that the drop target cannot move the files.
        drag.exec(Qt.DropAction.CopyAction)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Accept only its own cells. Any other drop is the window's."""
        event.setAccepted(event.source() is self)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        position, is_after = self._find_drop_target(point := event.position().toPoint())
        cell = self.get_cell_rect(position)
        self._drop_line = QRect((cell.right() if is_after else cell.left()) - 1, cell.top() + 4, 3, cell.height() - 8)
        overshoot = min(point.y() - _DRAG_SCROLL_PX, 0) + max(point.y() + _DRAG_SCROLL_PX - self.viewport().height(), 0)
        self.verticalScrollBar().setValue(self.verticalOffset() + overshoot)
        event.accept()
        self.viewport().update()

    def dragLeaveEvent(self, _event: QEvent) -> None:
        self._drop_line = QRect()
        self.viewport().update()

    def dropEvent(self, event: QDropEvent) -> None:
        self.dragLeaveEvent(event)
        self.reorder_requested.emit(sum(self._find_drop_target(event.position().toPoint())))
        event.accept()

    def _repaint_cells(self) -> None:
        self.viewport().update()

    def _compute_cell_shapes(self, _available_width: int) -> CellShapes:
        return compute_justified_shapes(self.ranking.images, self.preferred_width)

    def _find_drop_target(self, point: QPoint) -> tuple[int, bool]:
        """Return the nearest cell, and whether `point` is after it."""
        positions = self.find_positions(QRect(point, point)) or range(1)
        position = min(positions, key=lambda other: abs(self.get_cell_rect(other).center().x() - point.x()))
        return position, point.x() > self.get_cell_rect(position).center().x()

    def _list_buttons(self) -> list[_CellButton]:
        if not self.ranking.query.is_ranked:
            return []
        buttons = [_CellButton("search", "Find pictures like this one (Enter)", self._search.search_by_image)]
        if self._search.can_refine and self.preferred_width > 140:
            buttons.append(_CellButton("minus", "Less like this (L)", partial(self._add_feedback, is_positive=False)))
            buttons.append(_CellButton("plus", "More like this (M)", partial(self._add_feedback, is_positive=True)))
        return buttons

    def _add_feedback(self, image_id: int, *, is_positive: bool) -> None:
        if image_id not in self._selection.image_ids:
            self._selection.select_images(image_id)
        self._search.add_feedback(is_positive=is_positive)

    def _find_button(self, point: QPoint | None) -> _CellButton | None:
        if point is None or not (index := self.indexAt(point)).isValid():
            return None
        cell, buttons = self.visualRect(index), self._list_buttons()
        return next((button for i, button in enumerate(buttons) if get_button_rect(cell, i).contains(point)), None)

    def _find_image_id(self, event: QMouseEvent) -> int | None:
        index = self.indexAt(event.position().toPoint())
        return int(self.ranking.image_ids[index.row()]) if index.isValid() else None

    def _set_pointer(self, pointer: QPoint | None) -> None:
        for point in (self._pointer, pointer):
            if point is not None:
                self.viewport().update(self.visualRect(self.indexAt(point)))
        self._pointer = pointer

    def _on_results_changed(self, is_new: bool) -> None:
        ranking, entry = self._search.ranking, self._search.history.current
        offset, visible_positions = entry.scroll_offset, self.find_positions(self.viewport().rect())
        new_position, old_top = None, 0
        if not is_new and offset and visible_positions:
            # Scroll anchoring: insertions and removals above the viewport must not move the visible images.
            old_position, anchor_id = self.currentIndex().row(), self._selection.current_id
            if old_position not in visible_positions or not entry.selected_asset_id:
                old_position, anchor_id = visible_positions[0], int(self.ranking.image_ids[visible_positions[0]])
            if (new_position := ranking.find_index(anchor_id)) is not None:
                old_top = self.get_cell_rect(old_position).top() + self.verticalOffset()
        self._is_syncing = True
        self._model.set_ranking(ranking)
        self.set_sections(self._model.section_starts)
        if new_position is not None:
            offset += self.get_cell_rect(new_position).top() + self.verticalOffset() - old_top
        self._is_syncing = False
        self.verticalScrollBar().setValue(offset)
        self._on_scrolled()
        self._apply_selection(auto_scroll=is_new and not offset)

    def _apply_selection(self, auto_scroll: bool = True) -> None:
        """Copy the shared `Selection` to Qt's selection model."""
        if self._is_syncing or self.ranking is not self._search.ranking:
            return
        self._is_syncing = True
        item_selection = QItemSelection()
        positions = np.flatnonzero(np.isin(self.ranking.image_ids, self._selection.image_ids))
        for run in np.split(positions, np.flatnonzero(np.diff(positions) > 1) + 1) if len(positions) else ():
            item_selection.select(self._model.index(run[0]), self._model.index(run[-1]))
        self.selectionModel().select(item_selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        position = self.ranking.find_index(self._selection.current_id)
        current_index = self._model.index(-1 if position is None else position)
        self.setAutoScroll(auto_scroll)
        self.selectionModel().setCurrentIndex(current_index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.setAutoScroll(True)
        self._is_syncing = False
        self.viewport().update()

    def _publish_selection(self) -> None:
        """Copy Qt's selection model to the shared `Selection`."""
        if self._is_syncing:
            return
        ids, index, selection_model = self.ranking.image_ids, self.currentIndex(), self.selectionModel()
        runs = sorted((run.top(), run.bottom() + 1) for run in selection_model.selection())  # type: ignore[attr-defined]
        selected_ids = [image_id for start, stop in runs for image_id in ids[start:stop].tolist()]
        current_id = int(ids[index.row()]) if selection_model.isSelected(index) else next(iter(selected_ids), None)
        self._is_syncing = True
        self._selection.select_images(current_id, selected_ids)
        self._is_syncing = False

    def _on_scrolled(self) -> None:
        if not self._is_syncing and self.ranking.query is self._search.query:
            self._search.history.current.scroll_offset = self.verticalOffset()
            if self.verticalScrollBar().maximum() - self.verticalOffset() < self.viewport().height():
                self._search.load_more_results()

    def _on_scheduler_changed(self) -> None:
        offline_paths = self._scheduler.report.offline if self._scheduler.report else []
        if offline_paths != self._offline_paths or not len(self.ranking):
            self._offline_paths = offline_paths
            self.viewport().update()
