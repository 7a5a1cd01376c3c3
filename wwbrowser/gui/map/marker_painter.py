"""The painting of what lies over the map: the query, its matches, the selection, the lasso and the hover preview."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.core.typing import Floats, Integers
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.grid.cell_painter import paint_badge
from wwbrowser.gui.map.scene import Scene
from wwbrowser.gui.widgets.layouts import fit_rect
from wwbrowser.gui.widgets.theme import apply_opacity, get_theme
from wwbrowser.layout.clusters import list_groups

_PREVIEW_SIDE_PX = 200
_POINTER_RADIUS_PX, _POINTER_INSET_PX, _POINTER_DIRECTION_COUNT = 11, 22, 8


class Pointer(NamedTuple):
    """A badge at the edge of the view, for the matches that lie beyond it in one direction."""

    centre: QPointF
    direction: QPointF
    points: Integers
    """The best match first."""

    def contains_pixel(self, pixel: QPointF) -> bool:
        return (pixel - self.centre).manhattanLength() <= 1.5 * _POINTER_RADIUS_PX


def create_pointers(scene: Scene, points: Integers) -> list[Pointer]:
    half_size = scene.viewport.size / 2
    points = points[~np.isin(points, scene.select_visible(points)[0])]
    offsets, pointers = scene.map_points(points) - half_size, []
    sectors = np.round(np.arctan2(*(offsets / half_size).T) / (2 * np.pi) * _POINTER_DIRECTION_COUNT)
    for indices in list_groups(sectors.astype(np.int64) % _POINTER_DIRECTION_COUNT):
        offset = offsets[indices[0]]
        centre = half_size + offset / (np.abs(offset) / np.maximum(half_size - _POINTER_INSET_PX, 1)).max()
        pointers.append(Pointer(QPointF(*centre), QPointF(*offset / np.hypot(*offset)), points[indices]))
    return pointers


def paint_pointer(painter: QPainter, pointer: Pointer) -> None:
    centre, tip, radius = pointer.centre, pointer.direction * _POINTER_RADIUS_PX, _POINTER_RADIUS_PX
    side = QPointF(-tip.y(), tip.x()) * 0.7
    painter.setPen(QPen(QColor(get_theme().panel), 1.5))
    painter.setBrush(QColor(SIDE_COLOURS[1]))
    painter.drawPolygon([centre + tip * 1.85, centre + tip * 0.6 + side, centre + tip * 0.6 - side])
    painter.drawEllipse(centre, radius, radius)
    painter.setPen(QColor("black"))
    rect = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, str(len(pointer.points)))


def paint_lasso(painter: QPainter, vertices: list[Floats]) -> None:
    painter.setPen(QPen(QColor(get_theme().accent), 1.5))
    painter.setBrush(apply_opacity(get_theme().accent, 0.15))
    painter.drawPolygon([QPointF(*vertex) for vertex in vertices], Qt.FillRule.WindingFill)


def paint_matches(painter: QPainter, scene: Scene, points: Integers) -> None:
    """Give a tile the rank of its match, or the number of matches that it represents. Dots get a ring."""
    if not scene.arrangement.has_tiles:
        paint_rings(painter, scene, points, 4.5)
        return
    tile_points, first_indices, counts = np.unique(scene.find_representatives(points), True, False, True)
    for point, index, count in zip(tile_points.tolist(), first_indices.tolist(), counts.tolist(), strict=True):
        if tile := scene.tiles.get(point):
            text = f"#{index + 1}" if scene.stride == 1 else str(count)
            _paint_tag(painter, tile.topRight() + QPointF(-5, 3), text, SIDE_COLOURS[1], "black")


def paint_rings(painter: QPainter, scene: Scene, points: Integers, radius: float) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    centres = [QPointF(x, y) for x, y in scene.select_visible(points)[1].tolist()]
    for pen in (QPen(QColor(get_theme().panel), 4), QPen(QColor(SIDE_COLOURS[1]), 2)):
        painter.setPen(pen)
        for centre in centres:
            painter.drawEllipse(centre, radius, radius)


def _paint_tag(painter: QPainter, centre: QPointF, text: str, background: str, text_colour: str) -> None:
    metrics = painter.fontMetrics()
    rect = QRectF(0, 0, max(metrics.horizontalAdvance(text) + 8, metrics.height()), metrics.height())
    rect.moveCenter(centre)
    rect.moveTop(max(rect.top(), 0) if centre.y() > -rect.height() else rect.top())
    paint_badge(painter, rect, text, QColor(background), text_colour)


def paint_pin(
    painter: QPainter, scene: Scene, point: int | None, centre: Floats, side: int, thumbnails: ThumbnailLoader
) -> None:
    """Mark the query (`side` 0) or the current image (`side` 1) by its framed thumbnail, or by a dot without one."""
    image = scene.arrangement.images.get_record(point) if point is not None and scene.arrangement.has_tiles else None
    rect = QRectF(-3, -3, 6, 6).translated(*centre)
    if image:
        width, height = np.maximum(scene.stride * scene.viewport.scale - 6, 26).tolist()
        rect = QRectF(-width / 2, -height / 2, width, height).translated(*centre)
        rect = scene.tiles.get(point or 0, rect) if scene.stride == 1 else rect
    painter.setPen(QPen(QColor(get_theme().panel), 2))
    painter.setBrush(QColor(SIDE_COLOURS[side]))
    corner_px = 4 if side or image else 7
    painter.drawRoundedRect(rect.adjusted(-4, -4, 4, 4), corner_px, corner_px)
    if image:
        thumbnails.draw_cropped(painter, image, rect)
    if not side:
        _paint_tag(
            painter, QPointF(rect.center().x(), rect.top() - (7 if image else 15)), "Query", SIDE_COLOURS[0], "white"
        )


def paint_preview(painter: QPainter, scene: Scene, point: int, thumbnails: ThumbnailLoader) -> None:
    image, bounds = scene.arrangement.images.get_record(point), QRectF(0, 0, *scene.viewport.size)
    anchor = scene.tiles.get(point) or QRectF(-4, -4, 8, 8).translated(*scene.map_points(point))
    colours, line_height = get_theme(), painter.fontMetrics().height() + 4
    side_px = min(_PREVIEW_SIDE_PX, bounds.width() / 2.6, bounds.height() - line_height - 16)
    image_rect = fit_rect(image.width, image.height, QRectF(0, 0, side_px, side_px))
    card = QRectF(0, 0, max(image_rect.width(), 120) + 10, image_rect.height() + 10 + line_height)
    left = (
        anchor.right() + 8 if anchor.right() + 8 + card.width() < bounds.right() else anchor.left() - 8 - card.width()
    )
    top = min(anchor.center().y() - card.height() / 2, bounds.bottom() - card.height() - 2)
    card.moveTo(max(left, 2), max(top, 2))
    image_rect.moveCenter(QPointF(card.center().x(), card.top() + 5 + image_rect.height() / 2))
    painter.setPen(QColor(colours.edge))
    painter.setBrush(QColor(colours.chrome))
    painter.drawRoundedRect(card, 7, 7)
    thumbnails.draw_thumbnail(painter, image, image_rect)
    name = sanitize_text(image.relative_path)
    name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideLeft, int(card.width()) - 12)
    painter.setPen(QColor(colours.foreground))
    painter.drawText(
        QRectF(card.left(), image_rect.bottom() + 2, card.width(), line_height), Qt.AlignmentFlag.AlignCenter, name
    )
