"""The suggestions as a grid of cards, in a section of likely errors and one of unlabelled images."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.grid.cell_painter import get_card_rect, paint_card, paint_heading
from wwbrowser.gui.grid.model import ModelIndex
from wwbrowser.gui.grid.row_item_view import RowItemView
from wwbrowser.gui.widgets.labels import format_tooltip
from wwbrowser.gui.widgets.layouts import fit_rect
from wwbrowser.gui.widgets.theme import get_theme
from wwbrowser.labels.suggestions import LabelSuggestion

_LINE_HEIGHT_PX = 20


class _SuggestionModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.suggestions: list[LabelSuggestion] = []

    def rowCount(self, parent: ModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.suggestions)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        item = self.suggestions[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return format_tooltip(
                item.image.relative_path,
                f"Accepting moves it to {item.target_folder}" if item.target_folder else "Accepting changes its tag",
            )
        return (
            sanitize_text(f"{item.path.name}: {item.suggested_label}") if role == Qt.ItemDataRole.DisplayRole else None
        )


class SuggestionView(RowItemView):
    def __init__(self, thumbnails: ThumbnailLoader) -> None:
        self._model, self._thumbnails = _SuggestionModel(), thumbnails
        self._headings: list[tuple[str, int]] = []
        super().__init__(self._model)
        self.setAccessibleName("Label suggestions")
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.set_cell_width(200)
        thumbnails.loaded.connect(self.viewport().update)

    @property
    def suggestions(self) -> list[LabelSuggestion]:
        return self._model.suggestions

    def list_selected(self) -> list[LabelSuggestion]:
        runs = sorted((run.top(), run.bottom() + 1) for run in self.selectionModel().selection())  # type: ignore[attr-defined]
        return [item for start, stop in runs for item in self.suggestions[start:stop]]

    def set_suggestions(self, suggestions: list[LabelSuggestion], position: int = 0) -> None:
        """Show `suggestions`, with the errors first, and select the one at `position`."""
        scroll_offset, error_count = self.verticalOffset(), sum(item.label is not None for item in suggestions)
        self._model.beginResetModel()
        self._model.suggestions = suggestions
        self._model.endResetModel()
        sections = [("Likely errors", 0, error_count), ("Unlabelled", error_count, len(suggestions) - error_count)]
        self._headings = [(title, count) for title, _, count in sections if count]
        self.set_sections([start for _, start, count in sections if count])
        self.verticalScrollBar().setValue(scroll_offset)
        self.setCurrentIndex(self._model.index(min(position, len(suggestions) - 1)))

    def keyboardSearch(self, _text: str) -> None:
        """Do nothing: letters accept and dismiss."""

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, positions = get_theme(), self.find_positions(event.rect())
        with QPainter(self.viewport()) as painter:
            self._prepare_painter(painter, event.rect())
            for section, rect in self.iterate_headings(positions):
                paint_heading(painter, colours, self._headings[section][0], f"{self._headings[section][1]:,}", rect)
            # In reverse, since thumbnail requests are served last in, first out.
            for position in reversed(positions):
                cell, index = self.get_cell_rect(position), self._model.index(position)
                border = colours.accent if index == self.currentIndex() else None
                paint_card(painter, colours, cell, is_selected=self.selectionModel().isSelected(index), border=border)
                self._paint_suggestion(painter, self.suggestions[position], get_card_rect(cell))

    def _compute_cell_geometry(self, available_width: int) -> tuple[int, int]:
        column_count, cell_height = super()._compute_cell_geometry(available_width)
        return column_count, cell_height + _LINE_HEIGHT_PX

    def _paint_suggestion(self, painter: QPainter, item: LabelSuggestion, card: QRectF) -> None:
        colours, image, metrics = get_theme(), item.image, painter.fontMetrics()
        bounds = card.adjusted(4, 4, -4, -2 * _LINE_HEIGHT_PX - 6)
        self._thumbnails.draw_thumbnail(painter, image, QRectF(fit_rect(image.width, image.height, bounds).toRect()))
        line = QRectF(card.left() + 8, bounds.bottom() + 2, card.width() - 16, _LINE_HEIGHT_PX)
        for text, colour in (
            (f"now {item.label}" if item.label else "unlabelled", colours.muted),
            (f"→ {item.suggested_label}", colours.foreground),
        ):
            painter.setPen(QColor(colour))
            elided = metrics.elidedText(sanitize_text(text), Qt.TextElideMode.ElideRight, int(line.width()) - 36)
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, elided)
            line.translate(0, _LINE_HEIGHT_PX)
        painter.setPen(QColor(colours.muted))
        alignment = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
        painter.drawText(line.translated(0, -_LINE_HEIGHT_PX), alignment, f"{item.confidence:.0%}")
