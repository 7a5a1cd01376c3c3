"""The geometry and painting of one grid cell. `cell` is its rectangle, and `position` its row in the model."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from wwbrowser.core.formatting import format_signed
from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.grid.model import GridModel
from wwbrowser.gui.grid.row_item_view import CAPTION_HEIGHT_PX
from wwbrowser.gui.grid.row_layout import CellShapes
from wwbrowser.gui.widgets.image_label import map_region_to_rect
from wwbrowser.gui.widgets.layouts import fit_rect
from wwbrowser.gui.widgets.region_selection import highlight_region
from wwbrowser.gui.widgets.theme import Theme, apply_opacity, paint_icon
from wwbrowser.search.results import Ranking
from wwbrowser.search.score_scale import WEAK_SCORE_LIMIT
from wwbrowser.services.indexes import IndexSnapshot

STAR_COLOUR, _PICK_COLOUR, _REJECT_COLOUR = "#f5b82e", "#2e9e57", "#d9434b"
_BUTTON_SIZE_PX, _INSET_PX = 23, 5
_ASPECT_RANGE = 0.6, 2.6
_OVERLAY_COLOUR = apply_opacity("#15171a", 0.72)


def get_card_rect(cell: QRect) -> QRectF:
    return QRectF(cell).adjusted(4, 4, -4, -4)


def compute_justified_shapes(images: IndexSnapshot, cell_width_px: int) -> CellShapes:
    """Return cells with their images' aspect ratios. A 3:2 image gets about `cell_width_px`."""
    aspects = (images.widths / np.maximum(images.heights, 1)).clip(*_ASPECT_RANGE)
    return CellShapes(aspects, get_row_height(cell_width_px), (2 * _INSET_PX, _INSET_PX + CAPTION_HEIGHT_PX))


def get_row_height(cell_width_px: int) -> float:
    return (cell_width_px - 2 * _INSET_PX) / 1.5


def get_image_rect(model: GridModel, position: int, cell: QRect) -> QRectF:
    images, bounds = model.ranking.images, QRectF(cell).adjusted(_INSET_PX, _INSET_PX, -_INSET_PX, -CAPTION_HEIGHT_PX)
    return QRectF(fit_rect(images.widths[position], images.heights[position], bounds).toRect())


def get_button_rect(cell: QRect, button_index: int) -> QRectF:
    """Return the rectangle of a hover button. Indices increase leftwards from the top right corner."""
    card, size = get_card_rect(cell), _BUTTON_SIZE_PX
    return QRectF(card.right() - 4 - size - button_index * (size + 1), card.top() + 5, size, size)


def paint_card(painter: QPainter, colours: Theme, cell: QRect, *, is_selected: bool, border: str | None) -> None:
    painter.setPen(QPen(QColor(border), 2) if border else Qt.PenStyle.NoPen)
    painter.setBrush(apply_opacity(colours.accent, 0.2) if is_selected else QColor(colours.panel))
    painter.drawRoundedRect(get_card_rect(cell), 7, 7)


def paint_cell_state(painter: QPainter, colours: Theme, cell: QRect, *, is_selected: bool, border: str | None) -> None:
    """Paint what lies behind an image of the justified grid, which has no cards."""
    painter.setPen(QPen(QColor(border), 2) if border else Qt.PenStyle.NoPen)
    painter.setBrush(apply_opacity(colours.accent, 0.25) if is_selected else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(cell).adjusted(1, 1, -1, -1), 7, 7)


def paint_content(
    painter: QPainter, colours: Theme, thumbnails: ThumbnailLoader, model: GridModel, position: int, cell: QRect
) -> None:
    ranking, card, metrics = model.ranking, get_card_rect(cell), painter.fontMetrics()
    image_rect = get_image_rect(model, position, cell)
    thumbnails.draw_thumbnail(painter, ranking.images.get_record(position), image_rect, radius=0)
    if ranking.flags[position] < 0:
        painter.fillRect(image_rect, apply_opacity(colours.panel, 0.6))
    paint_marks(painter, image_rect.bottomLeft() + QPointF(5, -23), ranking.ratings[position], ranking.flags[position])
    if ranking.areas is not None:
        highlight_region(painter, image_rect, map_region_to_rect(image_rect, *ranking.areas[position]), SIDE_COLOURS[1])
    if text := model.format_badge(position):
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, int(card.right() - image_rect.left()) - 20)
        badge = QRectF(image_rect.left() + 5, image_rect.top() + 5, metrics.horizontalAdvance(text) + 12, 18)
        paint_badge(painter, badge, text, _OVERLAY_COLOUR, "white")
    caption = QRectF(card.left() + 3, cell.bottom() + 1 - CAPTION_HEIGHT_PX, card.width() - 6, CAPTION_HEIGHT_PX - 3)
    if ranking.query.is_ranked:
        rank, score = f"{position + 1:,}", format_cell_score(ranking, position)
        painter.setPen(QColor(colours.foreground))
        painter.drawText(caption, Qt.AlignmentFlag.AlignVCenter, rank)
        painter.drawText(caption, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, score)
        caption.adjust(metrics.horizontalAdvance(rank) + 7, 0, -metrics.horizontalAdvance(score) - 7, 0)
    if caption.width() > 56:
        painter.setPen(QColor(colours.muted))
        name = metrics.elidedText(model.get_file_name(position), Qt.TextElideMode.ElideMiddle, int(caption.width()))
        painter.drawText(caption, Qt.AlignmentFlag.AlignVCenter, name)


def paint_marks(painter: QPainter, top_left: QPointF, rating: int, flag: int) -> None:
    rect = QRectF(top_left, QSizeF(18, 18))
    if flag:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(_PICK_COLOUR if flag > 0 else _REJECT_COLOUR))
        painter.drawEllipse(rect)
        paint_icon(painter, "flag" if flag > 0 else "close", rect.adjusted(2, 2, -2, -2), "white")
        rect.translate(22, 0)
    if rating:
        rect.setWidth(painter.fontMetrics().horizontalAdvance("★" * rating) + 12)
        paint_badge(painter, rect, "★" * rating, _OVERLAY_COLOUR, STAR_COLOUR)


def paint_heading(painter: QPainter, colours: Theme, title: str, note: str, rect: QRectF) -> None:
    font, bold_font = painter.font(), painter.font()
    bold_font.setBold(True)
    painter.setFont(bold_font)
    painter.setPen(QColor(colours.foreground))
    title_width = painter.fontMetrics().horizontalAdvance(title)
    painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, title)
    painter.setFont(font)
    painter.setPen(QColor(colours.muted))
    painter.drawText(rect.adjusted(title_width + 10, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, note)


def format_cell_score(ranking: Ranking, position: int) -> str:
    methods, score = ranking.query.scoring_methods, ranking.scores[position]
    if not methods.has_embeddings:
        return format_signed(score, 1 if methods.has_ww_statistic else 2)
    is_weak = score < WEAK_SCORE_LIMIT and ranking.query.has_score_labels and not ranking.has_matching_name(position)
    return f"weak · {int(score)}" if is_weak else str(int(score))


def paint_badge(painter: QPainter, rect: QRectF, text: str, background: QColor, text_colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(background)
    painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2)
    painter.setPen(QColor(text_colour))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)


def paint_button(painter: QPainter, colours: Theme, icon_name: str, rect: QRectF, *, is_hovered: bool) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.accent) if is_hovered else _OVERLAY_COLOUR)
    painter.drawEllipse(rect)
    paint_icon(painter, icon_name, rect.adjusted(5, 5, -5, -5), "white")
