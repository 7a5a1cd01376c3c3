"""An item view in which each duplicate group starts a new row under a heading. Only visible cells are painted."""

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView

from wwbrowser.duplicates.groups import Duplicates
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.duplicates.card_painter import compute_caption_height, format_heading, paint_file
from wwbrowser.gui.duplicates.model import DuplicatesModel
from wwbrowser.gui.grid.cell_painter import get_button_rect, paint_button, paint_card, paint_heading
from wwbrowser.gui.grid.row_item_view import RowItemView
from wwbrowser.gui.widgets.theme import get_theme

_HEIGHT_TO_WIDTH = 0.66
_WIDEST_CAPTION = "6000 × 4000 · 12.3 MB  28 Nov 2020"


class DuplicatesView(RowItemView):
    comparison_requested = Signal(int)
    menu_requested = Signal(int, QPoint)
    """The arguments are a position and a global point."""

    def __init__(self, model: DuplicatesModel, thumbnails: ThumbnailLoader) -> None:
        self._model, self._thumbnails = model, thumbnails
        super().__init__(model)
        self.setAccessibleName("Groups of copies")
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(lambda index: model.toggle_check(index.row()))
        model.modelReset.connect(lambda: self.set_sections(model.group_starts[:-1]))
        model.checks_changed.connect(self.viewport().update)
        thumbnails.loaded.connect(self.viewport().update)

    def set_duplicates(self, duplicates: Duplicates) -> None:
        """Replace the model's groups, and restore the current file without scrolling to it."""
        model, index = self._model, self.currentIndex()
        path = model.files[index.row()].path if index.isValid() else None
        model.set_duplicates(duplicates)
        position = next((i for i, file in enumerate(model.files) if file.path == path), -1) if path else -1
        self.setAutoScroll(False)
        self.setCurrentIndex(model.index(position))
        self.setAutoScroll(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._model.toggle_check(self.currentIndex().row())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.comparison_requested.emit(max(self.currentIndex().row(), 0))
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        is_by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if (index := self.indexAt(event.pos()) if is_by_mouse else self.currentIndex()).isValid():
            self.setCurrentIndex(index)
            self.menu_requested.emit(index.row(), event.globalPos())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if index.isValid() and get_button_rect(self.visualRect(index), 0).contains(event.position()):
            self.comparison_requested.emit(index.row())
        else:
            super().mouseReleaseEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.HoverMove, QEvent.Type.HoverLeave):
            self.viewport().update()
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, model, viewport = get_theme(), self._model, self.viewport()
        pointer = viewport.mapFromGlobal(self.cursor().pos()) if viewport.underMouse() else None
        with QPainter(viewport) as painter:
            self._prepare_painter(painter, event.rect())
            positions = self.find_positions(event.rect())
            for group_index, rect in self.iterate_headings(positions):
                paint_heading(painter, colours, format_heading(model.duplicates.groups[group_index]), "", rect)
            # In reverse, since thumbnail requests are served last in, first out.
            for position in reversed(positions):
                cell = self.get_cell_rect(position)
                is_current = self.hasFocus() and position == self.currentIndex().row()
                is_hovered = pointer is not None and cell.contains(pointer)
                border = colours.accent if is_current else colours.edge if is_hovered else None
                paint_card(painter, colours, cell, is_selected=False, border=border)
                paint_file(painter, colours, self._thumbnails, model, position, cell)
                if pointer is not None and is_hovered:
                    rect = get_button_rect(cell, 0)
                    paint_button(painter, colours, "search", rect, is_hovered=rect.contains(pointer))

    def _compute_cell_geometry(self, available_width: int) -> tuple[int, int]:
        metrics = self.fontMetrics()
        column_count = max(available_width // (metrics.horizontalAdvance(_WIDEST_CAPTION) + 14), 1)
        return column_count, round(available_width / column_count * _HEIGHT_TO_WIDTH) + compute_caption_height(
            metrics.height()
        )
