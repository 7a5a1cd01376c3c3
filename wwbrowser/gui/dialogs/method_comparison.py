"""The dialog that shows the top results of one query with a row per method, as in Fig. 7 of the journal paper."""

from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QToolTip, QWidget

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.dialogs.base import TaskDialog
from wwbrowser.gui.dialogs.method_list import MethodList
from wwbrowser.gui.grid.cell_painter import format_cell_score
from wwbrowser.gui.widgets.image_label import ImageLabel
from wwbrowser.gui.widgets.labels import ElidedLabel, format_tooltip
from wwbrowser.gui.widgets.layouts import create_hbox, create_vbox, fit_rect, set_properties
from wwbrowser.gui.widgets.qimage_conversion import enable_antialiasing
from wwbrowser.gui.widgets.theme import get_theme
from wwbrowser.search.query import ImageQuery
from wwbrowser.search.query_image import QueryImage
from wwbrowser.search.results import Ranking
from wwbrowser.services.collection_service import CollectionService

_TOP_K = 10
_LINE_HEIGHT_PX = 22


class RankingRows(QWidget):
    image_activated = Signal(int)

    def __init__(self, thumbnails: ThumbnailLoader) -> None:
        super().__init__()
        self.rankings: list[Ranking] = []
        self._thumbnails = thumbnails
        thumbnails.loaded.connect(self.update)

    def show_rankings(self, rankings: list[Ranking]) -> None:
        self.rankings = rankings
        self.setMinimumHeight(int(self._get_cell_rect(len(rankings), 0).top()) - _LINE_HEIGHT_PX)
        self.update()

    def _get_cell_rect(self, row: int, rank: int) -> QRectF:
        width = self.width() / _TOP_K
        top = row * (0.8 * width + 2 * _LINE_HEIGHT_PX + 8) + _LINE_HEIGHT_PX
        return QRectF(rank * width, top, width - 5, 0.8 * width)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.show_rankings(self.rankings)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            enable_antialiasing(painter)
            for row, ranking in enumerate(self.rankings):
                painter.setPen(QColor(get_theme().foreground))
                painter.drawText(0, int(self._get_cell_rect(row, 0).top()) - 6, ranking.query.methods.title)
                for rank in range(min(len(ranking), _TOP_K)):
                    cell, image = self._get_cell_rect(row, rank), ranking.images.get_record(rank)
                    self._thumbnails.draw_thumbnail(painter, image, fit_rect(image.width, image.height, cell))
                    painter.setPen(QColor(get_theme().muted))
                    caption_rect = QRectF(cell.left(), cell.bottom(), cell.width(), _LINE_HEIGHT_PX - 4)
                    painter.drawText(caption_rect, Qt.AlignmentFlag.AlignCenter, format_cell_score(ranking, rank))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        for ranking, rank in self._find_cells_at(event.position()):
            self.image_activated.emit(int(ranking.image_ids[rank]))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            paths = [ranking.images.paths[rank] for ranking, rank in self._find_cells_at(event.pos())]
            tooltip = format_tooltip(*paths, "Double-click to make it the query") if paths else ""
            QToolTip.showText(event.globalPos(), tooltip)
        return super().event(event)

    def _find_cells_at(self, point: QPoint | QPointF) -> list[tuple[Ranking, int]]:
        cells = ((row, rank) for row, ranking in enumerate(self.rankings) for rank in range(min(len(ranking), _TOP_K)))
        return [(self.rankings[row], rank) for row, rank in cells if self._get_cell_rect(row, rank).contains(point)]


class MethodComparisonDialog(TaskDialog):
    def __init__(
        self, parent: QWidget, service: CollectionService, thumbnails: ThumbnailLoader, query: ImageQuery
    ) -> None:
        super().__init__(parent, "Compare methods")
        self._service, self._query_image = service, query.image
        self._rankings: dict[WeightedMethods, Ranking] = {}
        self._method_list = MethodList(query.methods, ("hist-intersection", "pixels", "blocks"))
        self.rows, self._preview, self._name_label = RankingRows(thumbnails), ImageLabel(), ElidedLabel(role="heading")
        self._preview.setFixedSize(self._method_list.width(), 150)
        self._name_label.setFixedWidth(self._method_list.width())
        scroll_area = set_properties(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroll_area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        scroll_area.setWidget(self.rows)
        sidebar = create_vbox(self._preview, self._name_label, self._method_list)
        self.build_layout(create_hbox(sidebar, scroll_area, spacing=18), self.error_label, footer=(self.progress,))
        self._method_list.itemChanged.connect(self._update_rows)
        self.rows.image_activated.connect(self._on_image_activated)
        self.resize((parent.window().size() * 0.92).boundedTo(QSize(1600, 700)))
        self._update_rows()

    def _on_image_activated(self, image_id: int) -> None:
        self.submit_task(lambda _: self._service.load_indexed_images([image_id]), self._on_image_loaded)

    def _on_image_loaded(self, images: tuple[QueryImage, ...]) -> None:
        self._query_image, self._rankings = images[0] if images else self._query_image, {}
        self._update_rows()

    def _update_rows(self) -> None:
        """Show the cached rankings of the checked methods, and start the search for the next missing one."""
        self._preview.show_pixels(self._query_image.pixels)
        self._name_label.setText(sanitize_text(self._query_image.name))
        checked_methods = self._method_list.checked_methods
        self.rows.show_rankings([self._rankings[methods] for methods in checked_methods if methods in self._rankings])
        if missing_methods := [methods for methods in checked_methods if methods not in self._rankings]:
            query = ImageQuery(methods=missing_methods[0], image=self._query_image)
            self.submit_task(partial(self._service.search_images, query, _TOP_K), self._on_ranking)
        else:
            self._task_runner.cancel()

    def _on_ranking(self, ranking: Ranking) -> None:
        self._rankings[ranking.query.methods] = ranking
        self._update_rows()
