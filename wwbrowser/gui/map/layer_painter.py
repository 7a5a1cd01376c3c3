"""The painting of what changes only with the view: the regions, the tiles or dots, and the labels."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.typing import Floats, Integers, Mask
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.map.point_rasterizer import rasterize_points
from wwbrowser.gui.map.scene import Scene
from wwbrowser.gui.models.map_model import MapContent
from wwbrowser.gui.widgets.theme import apply_opacity, get_theme
from wwbrowser.layout.arrangement import MapStyle

_DIMMED_OPACITY = 0.2
_MAX_LABEL_WIDTH_PX, _MIN_LABELLED_SIDE_PX, _AREA_PER_LABEL_PX = 150, 14, 18_000
_MAX_LABEL_COUNT = 40
_MAX_LOOSE_DOT_COUNT = 20_000
_VERTEX_STEP = 2


class LayerPainter:
    def __init__(self, content: MapContent, thumbnails: ThumbnailLoader) -> None:
        self._content, self._thumbnails = content, thumbnails
        self._outlines = [
            (content.grouping.groups[region.group_index].colour, _create_polygon(line[::_VERTEX_STEP]))
            for region in content.regions
            for line in region.outlines
        ]
        self._centres = np.array([region.centre for region in content.regions]).reshape(-1, 2)
        self._label_texts: dict[tuple[int, int], tuple[str, int]] = {}
        """The elided text and its width, by group index and font height."""

    def paint_layer(self, painter: QPainter, scene: Scene, lit_points: Integers | None) -> None:
        """Paint the map, and dim all but `lit_points` if they are given."""
        style, is_lit = scene.arrangement.style, np.full(len(scene.arrangement.xy), lit_points is None)
        if lit_points is not None:
            is_lit[lit_points] = True
        if style is not MapStyle.MOSAIC:
            self._paint_outlines(painter, scene, 0.16 if lit_points is None else 0.05)
        if style is MapStyle.DOTS:
            points, pixels = scene.visible_dots
            radius = float(np.clip(np.sqrt(scene.viewport.size.prod() / max(len(points), 1)) / 9, 0.8, 4.5))
            for opacity, mask in ((_DIMMED_OPACITY, ~is_lit[points]), (1, is_lit[points])):
                painter.setOpacity(opacity)
                self._paint_dots(painter, scene, points[mask], pixels[mask], radius)
        else:
            self._paint_tiles(painter, scene, is_lit)
            if lit_points is not None and scene.stride > 1:
                # The lit images behind a dimmed tile.
                hidden = lit_points[~is_lit[scene.find_representatives(lit_points)]][:_MAX_LOOSE_DOT_COUNT]
                self._paint_dots(
                    painter, scene, *scene.select_visible(hidden), min(scene.viewport.mean_scale / 3 + 0.5, 3.5)
                )
        painter.setOpacity(1)
        if style is MapStyle.MOSAIC and self._content.grouping.is_regional:
            self._paint_gutters(painter, scene)

    def layout_labels(
        self, painter: QPainter, scene: Scene, query_pixel: Floats | None
    ) -> dict[int, tuple[str, QRectF]]:
        """Return the text and the rectangle of each labelled group. A label yields to those of larger regions."""
        viewport, metrics, labels = scene.viewport, painter.fontMetrics(), dict[int, tuple[str, QRectF]]()
        max_count = min(int(viewport.size.prod() // _AREA_PER_LABEL_PX), _MAX_LABEL_COUNT)
        min_area, height = _MIN_LABELLED_SIDE_PX**2 / viewport.scale.prod(), metrics.height() + 4
        pin_px = scene.stride * viewport.scale / 2 * scene.arrangement.has_tiles
        # The number of tries is limited too, since most of them collide in a crowded map.
        pixels, boxes = viewport.map_to_screen(self._centres), list[tuple[float, float, float]]()
        for index in np.flatnonzero(((pixels > 0) & (pixels < viewport.size)).all(axis=1))[: 3 * max_count].tolist():
            region, (x, y) = self._content.regions[index], pixels[index].tolist()
            if len(labels) >= max_count or region.area < min_area:
                break
            if (key := (region.group_index, height)) not in self._label_texts:
                name = sanitize_text(self._content.grouping.groups[region.group_index].name)
                text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _MAX_LABEL_WIDTH_PX)
                self._label_texts[key] = text, metrics.horizontalAdvance(text) + 24
            text, width = self._label_texts[key]
            left = max(min(x - width / 2, viewport.size[0] - width), 0)
            if query_pixel is not None and (np.abs((x, y) - query_pixel) < np.add(pin_px, (width / 2, height))).all():
                # Above or below the query's pin, which would cover it.
                y = query_pixel[1] + np.copysign(pin_px[1] + 1.5 * height, viewport.size[1] / 2 - query_pixel[1])
            if not any(
                abs(y - other_y) < height + 4 and left - 4 < end and start < left + width + 4
                for start, end, other_y in boxes
            ):
                boxes.append((left, left + width, y))
                labels[region.group_index] = text, QRectF(left, y - height / 2, width, height)
        return labels

    def paint_labels(self, painter: QPainter, labels: dict[int, tuple[str, QRectF]]) -> None:
        for index, (text, rect) in labels.items():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(apply_opacity(get_theme().panel, 0.92))
            painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2)
            painter.setBrush(QColor(self._content.grouping.groups[index].colour))
            painter.drawEllipse(QPointF(rect.left() + 9.5, rect.center().y()), 4, 4)
            painter.setPen(QColor(get_theme().foreground))
            painter.drawText(rect.adjusted(17, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_outlines(self, painter: QPainter, scene: Scene, fill_opacity: float) -> None:
        viewport = scene.viewport
        bounds = QRectF(*viewport.map_from_screen(np.zeros(2)), *(viewport.size / viewport.scale))
        painter.save()
        painter.translate(*viewport.map_to_screen(np.zeros(2)))
        painter.scale(*viewport.scale)
        for colour, polygon in self._outlines:
            if polygon.boundingRect().intersects(bounds):
                # Antialiasing is fast only for a line of one pixel.
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(apply_opacity(colour, fill_opacity))
                painter.drawPolygon(polygon)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(apply_opacity(colour, 4 * fill_opacity), 0))
                painter.drawPolyline(polygon)
        painter.restore()

    def _paint_gutters(self, painter: QPainter, scene: Scene) -> None:
        """Separate adjacent tiles of different groups."""
        group_indices, colour = self._content.grouping.group_indices, QColor(get_theme().panel)
        groups = {(tile.left(), tile.top()): group_indices.item(point) for point, tile in scene.tiles.items()}
        for point, tile in scene.tiles.items():
            group = group_indices.item(point)
            if groups.get((tile.right(), tile.top()), group) != group:
                painter.fillRect(QRectF(tile.right() - 2, tile.top() - 2, 4, tile.height() + 4), colour)
            if groups.get((tile.left(), tile.bottom()), group) != group:
                painter.fillRect(QRectF(tile.left() - 2, tile.bottom() - 2, tile.width() + 4, 4), colour)

    def _paint_dots(self, painter: QPainter, scene: Scene, points: Integers, pixels: Floats, radius: float) -> None:
        if len(points):
            width, height = scene.viewport.size.astype(int).tolist()
            colours, ratio = self._content.grouping.colours[points], painter.device().devicePixelRatioF()
            painter.drawImage(0, 0, rasterize_points(pixels, colours, radius, width, height, ratio))

    def _paint_tiles(self, painter: QPainter, scene: Scene, is_lit: Mask) -> None:
        images, grouping = scene.arrangement.images, self._content.grouping
        is_mosaic = scene.arrangement.style is MapStyle.MOSAIC
        # In a mosaic, gutters already show regions, and the images their own colours.
        has_frames = bool(grouping.groups) and not (
            is_mosaic and (grouping.is_regional or grouping.own_colours is not None)
        )
        for point, tile in scene.tiles.items():
            image, frame_px = images.get_record(point), has_frames * (1 if tile.height() < 34 else 2)
            if has_frames:
                painter.fillRect(tile, QColor(grouping.group_colours.item(point)))
            self._thumbnails.draw_cropped(painter, image, tile.adjusted(frame_px, frame_px, -frame_px, -frame_px))
            if not is_lit[point]:
                painter.fillRect(tile, apply_opacity(get_theme().panel, 1 - _DIMMED_OPACITY))


def _create_polygon(vertices: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in np.vstack([vertices, vertices[:1]]).tolist()])
