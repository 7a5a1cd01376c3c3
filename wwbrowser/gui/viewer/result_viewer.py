"""The full-window viewer of the search results and their query.

The selection is always the current image alone, so that a rating or a tag goes to what is on the screen.
"""

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QMainWindow

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.core.typing import Box
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.grid.cell_painter import paint_badge, paint_marks
from wwbrowser.gui.grid.filmstrip import Filmstrip
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.selection import Selection
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.gui.viewer.image_cache import ViewedImage
from wwbrowser.gui.viewer.image_view import ImageView
from wwbrowser.gui.widgets.image_label import map_region_to_rect
from wwbrowser.gui.widgets.region_selection import compute_drag_region, highlight_region
from wwbrowser.gui.widgets.theme import DARK, apply_opacity
from wwbrowser.imaging.preprocessing import ImageReader
from wwbrowser.search.query import ImageQuery
from wwbrowser.search.query_image import QueryImage

MAX_COMPARED_COUNT = 4
_QUERY_POSITION = -1


class ResultViewer(ImageView):
    menu_requested = Signal(QPoint)

    def __init__(
        self,
        search: SearchController,
        selection: Selection,
        read_image: ImageReader,
        thumbnails: ThumbnailLoader,
        tasks: TaskGroup,
    ) -> None:
        super().__init__(read_image, thumbnails, tasks)
        self._search, self._selection = search, selection
        self._compared: list[ViewedImage] = []
        self._last_result_id: int | None = None
        self._step = 1
        self._region: Box | None = None
        self._is_region_drag = False
        self.filmstrip = Filmstrip(search, selection, thumbnails, DARK)
        self.filmstrip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._footer_layout.insertWidget(0, self.filmstrip)
        self.buttons = {
            key: self._create_button(icon_name, tooltip, on_click, is_checkable=True)
            for key, icon_name, tooltip, on_click in (
                (Qt.Key.Key_Q, "flip", "Flip to the query and back (Q)", self._flip_to_query),
                (
                    Qt.Key.Key_C,
                    "compare",
                    "Side by side (C); Ctrl and a click in the filmstrip adds one",
                    self._toggle_comparison,
                ),
                (Qt.Key.Key_R, "crop", "Drag over a part to search for it (R, or drag with Shift)", self.update),
                (Qt.Key.Key_S, "filmstrip", "Filmstrip (S)", self._toggle_filmstrip),
                (Qt.Key.Key_F, "expand", "Full screen (F)", self.toggle_full_screen),
            )
        }
        for button in self.buttons.values():
            self._tool_row.addWidget(button)
        self.buttons[Qt.Key.Key_S].setChecked(True)
        selection.changed.connect(self._follow_selection)
        search.results_changed.connect(self._on_results_changed)

    def open_selection(self) -> None:
        """Show what the user chose last: up to four selected images, or else the query. Call it once visible."""
        self._compared, self._last_result_id = [], self._selection.current_id
        if len(self._selection.image_ids) > MAX_COMPARED_COUNT:
            self._selection.select_images(self._selection.current_id)
        elif (query_image := self._get_query_image()) and not self._search.has_own_selection:
            self._select_image(query_image)
        else:
            # The selection becomes the user's, so that it no longer follows the best match.
            self._selection.select_images(self._selection.current_id, self._selection.image_ids)

    def restore_selection(self) -> None:
        """Leave full screen, and return the selection to the results. Call it once hidden."""
        if self.buttons[Qt.Key.Key_F].isChecked():
            self.buttons[Qt.Key.Key_F].click()
        ranking, current_id = self._search.ranking, self._selection.current_id
        image_ids = [
            image.image_id
            for image in self._compared
            if image.image_id and ranking.find_index(image.image_id) is not None
        ]
        if ranking.find_index(current_id) is None:
            self._search.select_best_match(self._last_result_id)
        elif len(image_ids) > 1:
            self._selection.select_images(current_id, image_ids)

    def step_image(self, step: int) -> None:
        self._step = 1 if step > 0 else -1
        if self._compared:
            self._select_image(self._compared[(self.current_index + step) % len(self._compared)])
        elif image := self._get_image_at(self._get_position() + step):
            self._select_image(image)

    def format_status(self) -> str:
        ranking, position, note = self._search.ranking, self._get_position(), ""
        if position == _QUERY_POSITION:
            return "The query"
        if ranking.burst_ranks is not None and (rank := ranking.burst_ranks[position]):
            note = " · sharpest of its burst" if rank == 1 else f" · shot {rank} of its burst by sharpness"
        elif ranking.folded_counts is not None and ranking.folded_counts[position]:
            note = f" · {ranking.folded_counts[position]} more in its burst (B)"
        return f"{position + 1:,} of {len(ranking) + ranking.remaining_count:,}{note}"

    def paint_overlay(self, painter: QPainter, index: int, image_rect: QRectF, pane: QRectF) -> None:
        ranking, image, corner = (
            self._search.ranking,
            self.images[index],
            (image_rect & pane).topLeft() + QPointF(10, 10),
        )
        position = ranking.find_index(image.image_id)
        if self._region and index == self.current_index:
            highlight_region(painter, image_rect, map_region_to_rect(image_rect, *self._region), SIDE_COLOURS[0])
        elif ranking.areas is not None and position is not None:
            highlight_region(
                painter, image_rect, map_region_to_rect(image_rect, *ranking.areas[position]), SIDE_COLOURS[1]
            )
        if (is_query := isinstance(image, QueryImage)) or self._compared:
            text = "Query" if is_query else sanitize_text(image.path and image.path.name)
            badge = QRectF(corner.x(), corner.y(), painter.fontMetrics().horizontalAdvance(text) + 18, 22)
            paint_badge(painter, badge, text, apply_opacity(SIDE_COLOURS[0] if is_query else "black", 0.85), "white")
            corner = badge.topRight() + QPointF(6, 2)
        if (row := ranking.snapshot.find_row(image.image_id)) is not None:
            paint_marks(painter, corner, ranking.annotations.ratings[row], ranking.annotations.flags[row])

    def toggle_full_screen(self) -> None:
        window, button = self.window(), self.buttons[Qt.Key.Key_F]
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)
        button.setChecked(window.isFullScreen())
        if isinstance(window, QMainWindow):
            window.menuBar().setVisible(not window.isFullScreen())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, ranking = Qt.Key(event.key()), self._search.ranking
        if key == Qt.Key.Key_Space:
            self.closed.emit()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._search_by_current(None)
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End) and len(ranking):
            self._select_image(ranking.images.get_record(0 if key == Qt.Key.Key_Home else len(ranking) - 1))
        elif key in self.buttons and not event.modifiers():
            self.buttons[key].click()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (index := self.find_pane(QPointF(event.pos()))) is not None:
            self._select_image(self.images[index])
        self.menu_requested.emit(event.globalPos())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        is_requested = self.buttons[Qt.Key.Key_R].isChecked() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._is_region_drag = bool(is_requested) and event.button() == Qt.MouseButton.LeftButton
        if self._is_region_drag and (index := self.find_pane(event.position())) is not None:
            self._select_image(self.images[index])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_region_drag:
            self._region = compute_drag_region(self.image_rect, self._press_point, event.position())
            self.update()
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        region, self._region, self._is_region_drag = self._region, None, False
        if region:
            self.buttons[Qt.Key.Key_R].setChecked(False)
            self._search_by_current(region)
        else:
            super().mouseReleaseEvent(event)

    def _search_by_current(self, region: Box | None) -> None:
        image, query = self.images[self.current_index], self._search.query
        self.closed.emit()
        if isinstance(image, QueryImage) and isinstance(query, ImageQuery):
            self._search.submit_query(query.replace_region(region))
        else:
            self._search.search_by_image(image.image_id, region)

    def _get_query_image(self) -> QueryImage | None:
        query = self._search.ranking.query
        return query.image if isinstance(query, ImageQuery) else None

    def _get_position(self) -> int:
        position = self._search.ranking.find_index(self.images[self.current_index].image_id)
        return _QUERY_POSITION if position is None else position

    def _get_image_at(self, position: int) -> ViewedImage | None:
        images = self._search.ranking.images
        if position == _QUERY_POSITION:
            return self._get_query_image()
        return images.get_record(position) if 0 <= position < len(images) else None

    def _select_image(self, image: ViewedImage) -> None:
        self._selection.select_images(image.image_id)

    def _flip_to_query(self) -> None:
        position = self._search.ranking.find_index(self._last_result_id) or 0
        if image := self._get_image_at(position if self._get_position() == _QUERY_POSITION else _QUERY_POSITION):
            self._select_image(image)

    def _toggle_comparison(self) -> None:
        """Show the current image beside the query or its neighbour, or alone again."""
        position, current = self._get_position(), self.images[self.current_index]
        positions = (other for other in (_QUERY_POSITION, position + 1, position - 1) if other != position)
        other = None if self._compared else next(filter(None, map(self._get_image_at, positions)), None)
        self._compared = (
            [] if other is None else [other, current] if isinstance(other, QueryImage) else [current, other]
        )
        self._follow_selection()

    def _toggle_filmstrip(self) -> None:
        self.filmstrip.setVisible(self.filmstrip.isHidden())
        self.refresh_view()

    def _follow_selection(self) -> None:
        if not self.isVisible():
            return
        ranking, selection, query_image = self._search.ranking, self._selection, self._get_query_image()
        records = [ranking.images.find_record(image_id) for image_id in selection.image_ids[-MAX_COMPARED_COUNT:]]
        record = ranking.images.find_record(selection.current_id)
        if (current := record or query_image) is None:
            self.closed.emit()
            return
        if len(records) > 1:
            shown = self._compared or [image for image in self.images if image is query_image]
            self._compared = list(dict.fromkeys([*shown, *filter(None, records)]))[-MAX_COMPARED_COUNT:]
            self._select_image(current)
            return
        if self._compared and current not in self._compared:
            self._compared[min(self.current_index, len(self._compared) - 1)] = current
        self._last_result_id = record.image_id if record else self._last_result_id
        position, images = (
            _QUERY_POSITION if record is None else ranking.find_index(record.image_id) or 0,
            self._compared or [current],
        )
        upcoming = [self._get_image_at(position + offset * self._step) for offset in (1, -1, 2)] + [query_image]
        self.buttons[Qt.Key.Key_Q].setEnabled(query_image is not None)
        self.buttons[Qt.Key.Key_Q].setChecked(record is None)
        self.buttons[Qt.Key.Key_C].setChecked(bool(self._compared))
        self.show_images(list(images), images.index(current), [] if self._compared else list(filter(None, upcoming)))

    def _on_results_changed(self, is_new: bool) -> None:
        if not (self.isVisible() and self.images):
            return
        ranking, current, query_image = self._search.ranking, self.images[self.current_index], self._get_query_image()
        # A trashed or hidden image leaves the comparison.
        remaining = [
            query_image if isinstance(image, QueryImage) else ranking.images.find_record(image.image_id)
            for image in self._compared
        ]
        self._compared = compared if len(compared := list(filter(None, remaining))) > 1 else []
        # The search that a click started may finish after the viewer has opened on the clicked image.
        if query_image and (isinstance(current, QueryImage) or (is_new and current.image_id == query_image.image_id)):
            self._select_image(query_image)
