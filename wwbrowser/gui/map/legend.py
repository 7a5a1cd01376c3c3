"""The list of the map's groups, each with its colour, its size and its typical images."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QEvent, QModelIndex, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.grid.model import ModelIndex
from wwbrowser.gui.models.map_model import Colouring, MapModel
from wwbrowser.gui.widgets.labels import format_tooltip
from wwbrowser.gui.widgets.layouts import set_properties
from wwbrowser.gui.widgets.qimage_conversion import enable_antialiasing
from wwbrowser.gui.widgets.theme import get_theme
from wwbrowser.layout.groupings import Group

_THUMBNAIL_PX, _TEXT_HEIGHT_PX, _PADDING_PX = 44, 24, 7


class _GroupModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.groups: list[Group] = []

    def rowCount(self, parent: ModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.groups)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        name = sanitize_text(self.groups[index.row()].name)
        if role == Qt.ItemDataRole.ToolTipRole:
            return format_tooltip(name, "Click to select; with Ctrl, to add to the selection")
        return name if role == Qt.ItemDataRole.DisplayRole else None


class _GroupDelegate(QStyledItemDelegate):
    def __init__(self, parent: QListView, model: MapModel, thumbnails: ThumbnailLoader) -> None:
        super().__init__(parent)
        self._model, self._thumbnails = model, thumbnails
        self.is_selected = np.zeros(0, bool)
        """Whether each point is in the map's selection."""

    def sizeHint(self, _option: QStyleOptionViewItem, _index: ModelIndex) -> QSize:
        return QSize(100, _TEXT_HEIGHT_PX + _THUMBNAIL_PX + _PADDING_PX + 3)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        content = self._model.content
        assert content
        group, colours, card = (
            content.grouping.groups[index.row()],
            get_theme(),
            QRectF(option.rect).adjusted(1, 1, -1, -1),
        )
        is_selected = len(self.is_selected) and self.is_selected[group.rows].all()
        is_hovered = option.state & QStyle.StateFlag.State_MouseOver
        painter.save()
        enable_antialiasing(painter)
        painter.setPen(QColor(colours.accent) if option.state & QStyle.StateFlag.State_HasFocus else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.pressed if is_selected else colours.hover if is_hovered else colours.panel))
        painter.drawRoundedRect(card, 6, 6)
        line = QRectF(card.left() + _PADDING_PX, card.top() + 1, card.width() - 2 * _PADDING_PX, _TEXT_HEIGHT_PX)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(group.colour))
        painter.drawEllipse(QPointF(line.left() + 5, line.center().y()), 5, 5)
        count_text, metrics, alignment = f"{len(group.rows):,}", option.fontMetrics, Qt.AlignmentFlag.AlignVCenter
        painter.setPen(QColor(colours.muted))
        painter.drawText(line, alignment | Qt.AlignmentFlag.AlignRight, count_text)
        name_rect = line.adjusted(16, 0, -metrics.horizontalAdvance(count_text) - 8, 0)
        painter.setPen(QColor(colours.foreground))
        painter.drawText(
            name_rect, alignment, metrics.elidedText(index.data(), Qt.TextElideMode.ElideMiddle, int(name_rect.width()))
        )
        count = max(round(line.width() / (_THUMBNAIL_PX + 2)), 1)
        # Clusters and ranks are in a meaningful order; the other groups are sampled evenly.
        is_ordered = self._model.colouring in (Colouring.CLUSTER, Colouring.LIKENESS)
        for slot, row in enumerate(group.rows[:: 1 if is_ordered else len(group.rows) // count or 1][:count].tolist()):
            width = (line.width() + 2) // count
            rect = QRectF(line.left() + slot * width, line.bottom(), width - 2, _THUMBNAIL_PX)
            self._thumbnails.draw_cropped(painter, content.arrangement.images.get_record(row), rect)
        painter.restore()


class MapLegend(QListView):
    points_hovered = Signal(object)
    """The points of the group under the pointer, or None."""

    def __init__(self, model: MapModel, thumbnails: ThumbnailLoader) -> None:
        super().__init__()
        set_properties(self, objectName="legend", accessibleName="Legend", uniformItemSizes=True, mouseTracking=True)
        self._map_model, self._groups, self._delegate = model, _GroupModel(), _GroupDelegate(self, model, thumbnails)
        self.setModel(self._groups)
        self.setItemDelegate(self._delegate)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.entered.connect(lambda index: self.points_hovered.emit(self._groups.groups[index.row()].rows))
        self.viewportEntered.connect(lambda: self.points_hovered.emit(None))
        self.clicked.connect(lambda index: self._select_group(index.row(), QApplication.keyboardModifiers()))
        self._thumbnails = thumbnails
        model.changed.connect(self._on_content_changed)

    def update_selection(self) -> None:
        content, points = self._map_model.content, self._map_model.find_selected_points()
        self._delegate.is_selected = np.zeros(content.grouping.image_count if content else 0, bool)
        if points is not None:
            self._delegate.is_selected[points] = True
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with self._thumbnails.track_misses(self.viewport().update):
            super().paintEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentIndex().isValid():
            self._select_group(self.currentIndex().row(), event.modifiers())
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.points_hovered.emit(None)

    def _select_group(self, index: int, modifiers: Qt.KeyboardModifier) -> None:
        self.points_hovered.emit(None)
        is_added = bool(modifiers & Qt.KeyboardModifier.ControlModifier)
        self._map_model.select_points(self._groups.groups[index].rows, is_added=is_added)

    def _on_content_changed(self) -> None:
        self._groups.beginResetModel()
        self._groups.groups = content.grouping.groups if (content := self._map_model.content) else []
        self._groups.endResetModel()
        self.update_selection()
