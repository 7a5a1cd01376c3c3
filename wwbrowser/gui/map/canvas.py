"""The interactive map widget: panning, zooming, hovering and lasso selection."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from wwbrowser.core.typing import Floats, Integers
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.map import marker_painter
from wwbrowser.gui.map.layer_painter import LayerPainter
from wwbrowser.gui.map.minimap import Minimap
from wwbrowser.gui.map.scene import Scene
from wwbrowser.gui.map.viewport import Viewport
from wwbrowser.gui.models.map_model import MapModel
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.selection import Selection
from wwbrowser.gui.widgets.qimage_conversion import enable_antialiasing
from wwbrowser.gui.widgets.theme import get_theme, paint_focus_ring
from wwbrowser.gui.widgets.zoom_input import ARROW_DIRECTIONS, ZOOM_KEY_FACTORS, get_zoom_gesture
from wwbrowser.numerics.geometry.point_in_polygon import is_inside_polygon
from wwbrowser.search.query import ImageQuery, OutlierQuery

_MAX_MATCH_MARKERS = 20
_MAX_SELECTION_MARKERS = 400
_PAN_STEP_PX = 60
_MOTION_TIMEOUT_MS = 120


class MapCanvas(QWidget):
    lasso_finished = Signal()

    def __init__(
        self, model: MapModel, search: SearchController, selection: Selection, thumbnails: ThumbnailLoader
    ) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.TabFocus, mouseTracking=True, accessibleName="Map")
        self._model, self._search, self._selection, self._thumbnails = model, search, selection, thumbnails
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport = Viewport()
        self.minimap = Minimap(self, self.viewport)
        self.scene: Scene | None = None
        self.labels: dict[int, tuple[str, QRectF]] = {}
        """The visible labels, by group index."""
        self.hovered_point: int | None = None
        self.is_lasso_mode = False
        """Whether a drag draws a lasso even without Shift."""
        self._layer_painter: LayerPainter | None = None
        self._layer: QPixmap | None = None
        """The cached rendering of the regions and the tiles or dots, over which the markers are painted."""
        self._motion_timer = QTimer(self, singleShot=True, interval=_MOTION_TIMEOUT_MS)
        """While it runs, the view is moving, and is painted fast instead of smoothly."""
        self._motion_timer.timeout.connect(self._invalidate_layer)
        self._highlighted_points: Integers | None = None
        self._lit_points: Integers | None = None
        self._drag_xy, self._is_dragging = np.zeros(2), False
        self._lasso_vertices: list[Floats] = []
        self.minimap.moved.connect(self._update_view)
        model.changed.connect(self._on_content_changed)
        search.query_changed.connect(self._restore_view)
        selection.changed.connect(self._update_lit_points)

    def highlight_points(self, points: Integers | None) -> None:
        self._highlighted_points = points
        self._update_lit_points()

    def zoom_view(self, factor: float) -> None:
        self.viewport.zoom_at_pixel(self.viewport.size / 2, factor)
        self._update_view()

    def find_match_points(self) -> Integers:
        ranking = self._search.ranking
        assert self.scene
        # In a small collection, most of twenty would be no match.
        count = min(_MAX_MATCH_MARKERS, len(self.scene.arrangement.xy) // 3 + 1) * ranking.query.is_ranked
        return self.scene.arrangement.find_points(ranking.image_ids[:count])

    def locate_query(self) -> tuple[Floats | None, int | None]:
        """Return the query's pixel and point. An external query lies at the median of its top matches."""
        query, scene = self._search.ranking.query, self.scene
        assert scene
        points = scene.arrangement.find_points([query.image.image_id or 0] if isinstance(query, ImageQuery) else [])
        anchors = points if len(points) or isinstance(query, OutlierQuery) else self.find_match_points()[:3]
        pixel = np.median(scene.map_points(anchors), axis=0) if len(anchors) else None
        return pixel, int(points[0]) if len(points) else None

    def list_pointers(self) -> list[marker_painter.Pointer]:
        return marker_painter.create_pointers(self.scene, self.find_match_points()) if self.scene else []

    def paintEvent(self, _event: QEvent) -> None:
        if not ((scene := self.scene) and self._layer_painter):
            return
        if self._layer is None:
            self._layer = QPixmap(self.size() * self.devicePixelRatioF())
            self._layer.setDevicePixelRatio(self.devicePixelRatioF())
            self._layer.fill(QColor(get_theme().panel))
            with QPainter(self._layer) as painter, self._thumbnails.track_misses(self._invalidate_layer):
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not self._motion_timer.isActive())
                self._layer_painter.paint_layer(painter, scene, self._lit_points)
        with QPainter(self) as painter, self._thumbnails.track_misses(self.update):
            painter.drawPixmap(0, 0, self._layer)
            enable_antialiasing(painter)
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * (0.82 if self.width() < 600 else 0.95))
            painter.setFont(font)
            self.labels = self._layer_painter.layout_labels(painter, scene, self.locate_query()[0])
            self._paint_marks(painter, scene)
            self._layer_painter.paint_labels(painter, self.labels)
            self._paint_overlays(painter, scene)
            paint_focus_ring(painter, self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._is_dragging, self._drag_xy = False, _convert_to_xy(event.position())
        if event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
        elif self.is_lasso_mode or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._lasso_vertices = [self._drag_xy]
            self._set_hovered_point(None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        xy = _convert_to_xy(event.position())
        if not event.buttons():
            is_inert = self.is_lasso_mode or self._find_label(event.position()) is not None
            self._set_hovered_point(self.scene.find_point_at(event.position()) if self.scene and not is_inert else None)
        elif self._lasso_vertices:
            self._lasso_vertices.append(xy)
            self.update()
        elif self._is_dragging or np.abs(xy - self._drag_xy).sum() > QApplication.startDragDistance():
            self.viewport.pan_view(xy - self._drag_xy)
            self._is_dragging, self._drag_xy = True, xy
            self._update_view()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_added = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        vertices, self._lasso_vertices = self._lasso_vertices, []
        if vertices and self.scene:
            pixels = self.viewport.map_to_screen(self.scene.arrangement.xy)
            self._model.select_points(np.flatnonzero(is_inside_polygon(pixels, np.array(vertices))), is_added=is_added)
            self.lasso_finished.emit()
            self.update()
        elif not self._is_dragging and event.button() == Qt.MouseButton.LeftButton:
            self._activate_pixel(event.position(), is_added=is_added)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := Qt.Key(event.key())) in ARROW_DIRECTIONS:
            self.viewport.pan_view(np.array(ARROW_DIRECTIONS[key]) * -_PAN_STEP_PX)
            self._update_view()
        elif key in ZOOM_KEY_FACTORS or key == Qt.Key.Key_0:
            self.zoom_view(ZOOM_KEY_FACTORS.get(key, 0))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (scene := self.scene):
            points = np.array(list(scene.tiles)) if scene.tiles else scene.arrangement.order
            point = points[np.hypot(*(scene.map_points(points) - self.viewport.size / 2).T).argmin()]
            self._search.search_by_image(int(scene.arrangement.images.image_ids[point]))
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if gesture := get_zoom_gesture(event):
            self.viewport.zoom_at_pixel(_convert_to_xy(gesture.pointer), gesture.factor)
            self._update_view()
            return True
        if event.type() == QEvent.Type.Leave:
            self._set_hovered_point(None)
        elif event.type() in (QEvent.Type.PaletteChange, QEvent.Type.DevicePixelRatioChange):
            self._invalidate_layer()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and event.text() == "0":
            event.accept()  # Fit the view, instead of clearing the selection's rating.
            return True
        return super().event(event)

    def resizeEvent(self, _event: QEvent) -> None:
        self.viewport.size = np.array([self.width(), self.height()], float)
        self._update_view()

    def _paint_marks(self, painter: QPainter, scene: Scene) -> None:
        arrangement, selection = scene.arrangement, self._selection
        marker_painter.paint_matches(painter, scene, self.find_match_points())
        if 1 < len(selection.image_ids) <= _MAX_SELECTION_MARKERS:
            marker_painter.paint_rings(painter, scene, arrangement.find_points(selection.image_ids), 6)

    def _paint_overlays(self, painter: QPainter, scene: Scene) -> None:
        thumbnails, (query_pixel, query_point) = self._thumbnails, self.locate_query()
        for point in scene.arrangement.find_points([self._selection.current_id or 0]).tolist():
            pixel, tile_px = scene.map_points(point), scene.stride * self.viewport.scale
            if query_pixel is not None and scene.tiles and (np.abs(pixel - query_pixel) < 0.9 * tile_px).all():
                # Beside the query, which would cover it.
                pixel[0] = query_pixel[0] + np.copysign(tile_px[0] + 4, pixel[0] - query_pixel[0])
            marker_painter.paint_pin(painter, scene, point, pixel, 1, thumbnails)
        if query_pixel is not None:
            marker_painter.paint_pin(painter, scene, query_point, query_pixel, 0, thumbnails)
        for pointer in self.list_pointers():
            marker_painter.paint_pointer(painter, pointer)
        if self.hovered_point is not None:
            marker_painter.paint_preview(painter, scene, self.hovered_point, thumbnails)
        if self._lasso_vertices:
            marker_painter.paint_lasso(painter, self._lasso_vertices)

    def _find_label(self, pixel: QPointF) -> int | None:
        return next((index for index, (_, rect) in self.labels.items() if rect.contains(pixel)), None)

    def _activate_pixel(self, pixel: QPointF, *, is_added: bool) -> None:
        """Follow a pointer, select a label's group, or search by an image; with `is_added`, select that image."""
        if not ((scene := self.scene) and self._model.content):
            return
        if pointer := next((item for item in self.list_pointers() if item.contains_pixel(pixel)), None):
            self.viewport.set_centre(scene.arrangement.xy[pointer.points[0]])
            self._update_view()
        elif (group_index := self._find_label(pixel)) is not None:
            self._model.select_points(self._model.content.grouping.groups[group_index].rows, is_added=is_added)
        elif (point := scene.find_point_at(pixel)) is not None and is_added:
            self._model.select_points(np.array([point]), is_added=True)
        elif point is not None:
            self._search.search_by_image(int(scene.arrangement.images.image_ids[point]))

    def _update_view(self) -> None:
        content, entry = self._model.content, self._search.history.current
        if entry.map_view not in (None, self.viewport.view):
            self._motion_timer.start()
        entry.map_view = self.viewport.view
        self.scene = Scene(content.arrangement, self.viewport) if content else None
        if content:
            self.minimap.update_content(content)
        self._set_hovered_point(None)
        self._invalidate_layer()

    def _restore_view(self) -> None:
        """Return to the view that a history entry had. A new entry keeps the present one."""
        entry = self._search.history.current
        entry.map_view = entry.map_view or self.viewport.view
        if entry.map_view != self.viewport.view:
            self.viewport.view = entry.map_view
            self._update_view()

    def _on_content_changed(self) -> None:
        self._highlighted_points = self._lit_points = self._layer_painter = None
        self.labels = {}
        if content := self._model.content:
            self.viewport.set_bounds(content.arrangement.xy, has_cells=content.arrangement.has_tiles)
            self._layer_painter = LayerPainter(content, self._thumbnails)
        self._update_view()
        self._update_lit_points()

    def _update_lit_points(self) -> None:
        """Light the hovered legend entry, else a large selection, else the images that pass the filters."""
        ranking, points = self._search.ranking, self._highlighted_points
        if points is None and (scene := self.scene):
            if len(self._selection.image_ids) > _MAX_SELECTION_MARKERS:
                points = scene.arrangement.find_points(self._selection.image_ids)
            elif ranking.hidden_count and not ranking.remaining_count:
                example_ids = [image.image_id or 0 for image in ranking.query.positive_examples]
                points = scene.arrangement.find_points(np.r_[ranking.image_ids, example_ids])
            else:
                points = self._model.find_selected_points()
        if points is not None or self._lit_points is not None:
            self._invalidate_layer()
        self._lit_points = points
        self.update()

    def _invalidate_layer(self) -> None:
        self._layer = None
        self.update()

    def _set_hovered_point(self, point: int | None) -> None:
        if point != self.hovered_point:
            self.hovered_point = point
            self.setCursor(Qt.CursorShape.ArrowCursor if point is None else Qt.CursorShape.PointingHandCursor)
            self.update()


def _convert_to_xy(point: QPointF) -> Floats:
    return np.array([point.x(), point.y()])
