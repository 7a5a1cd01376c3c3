"""The painting of one duplicate file's card, and of its group's heading."""

from PySide6.QtCore import QDateTime, QLocale, QRect, QRectF, Qt, QTimeZone
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from wwbrowser.core.formatting import format_count, format_file_size, sanitize_text
from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.duplicates.groups import DuplicateFile, MatchKind
from wwbrowser.duplicates.retention_policy import explain_preference
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.duplicates.model import DuplicatesModel
from wwbrowser.gui.grid.cell_painter import get_card_rect, paint_badge
from wwbrowser.gui.widgets.layouts import fit_rect
from wwbrowser.gui.widgets.theme import Theme, apply_opacity, paint_icon


def compute_caption_height(line_height: int) -> int:
    return 5 * line_height + 34


def format_heading(group: list[DuplicateFile]) -> str:
    return format_count(
        len(group), "identical file" if len({file.image.file_hash for file in group}) == 1 else "version"
    )


def paint_file(
    painter: QPainter, colours: Theme, thumbnails: ThumbnailLoader, model: DuplicatesModel, position: int, cell: QRect
) -> None:
    file, card, line_height = model.files[position], get_card_rect(cell), painter.fontMetrics().height() + 1
    is_checked, image = file.image_id in model.checked_ids, file.image
    # The thumbnail is never dimmed, since a file may differ from the retained one only in brightness.
    bounds = card.adjusted(6, 6, -6, -compute_caption_height(line_height))
    thumbnails.draw_thumbnail(painter, image, QRectF(fit_rect(image.width, image.height, bounds).toRect()))
    line = QRectF(card.left() + 10, bounds.bottom() + 7, card.width() - 20, line_height)
    _draw_text(painter, line, sanitize_text(file.path.name), colours.foreground, is_bold=True)
    line.translate(0, line_height)
    paint_icon(painter, "folder", QRectF(line.left() - 1, line.center().y() - 7, 14, 14), colours.muted)
    directory = image.relative_path.rpartition("/")[0] or file.path.parent.name
    _draw_text(painter, line.adjusted(17, 0, 0, 0), sanitize_text(directory), colours.muted)
    line.translate(0, line_height)
    size = "link" if file.is_symlink else format_file_size(image.file_size) + ", hard link" * (file.link_count > 1)
    _draw_columns(painter, colours, line, f"{image.width} × {image.height} · {size}", _format_date(file), colours.muted)
    line.translate(0, line_height + 4)
    _paint_match(painter, colours, model, position, line)
    line.translate(0, line_height + 7)
    painter.setPen(QColor(colours.line))
    painter.drawLine(line.topLeft().toPoint(), line.topRight().toPoint())
    line.translate(0, 8)
    if file.protection:
        _draw_text(painter, line, "Never moved", colours.muted)
        return
    status, label_colour = ("", colours.foreground) if is_checked else ("Stays", colours.muted)
    if companions := file.attachments.companions:
        extensions = " + ".join(dict.fromkeys(path.suffix[1:].upper() for path in companions))
        status = f"{status} with its {sanitize_text(extensions[:20])}".strip()
    _paint_checkbox(painter, colours, QRectF(line.left(), line.center().y() - 7.5, 15, 15), is_checked=is_checked)
    _draw_columns(painter, colours, line.adjusted(22, 0, 0, 0), "Trash", status, label_colour)


def describe_match(model: DuplicatesModel, position: int) -> tuple[str, str]:
    """Return the label of a file's match kind, and the reason for it."""
    file, other = model.files[position], model.get_compared_file(position)
    if file.match is None:
        return "Keep", explain_preference(file, other)
    if file.is_pending:
        return "Checking…", ""
    name = other.image.relative_path if other.path.name == file.path.name else other.path.name
    relation = f"{'of' if file.match is MatchKind.COPY else 'to'} {name}"
    return file.match.title(), sanitize_text(file.protection or file.reason or relation)


def _paint_match(painter: QPainter, colours: Theme, model: DuplicatesModel, position: int, line: QRectF) -> None:
    file, (label, reason) = model.files[position], describe_match(model, position)
    is_similar = file.match is MatchKind.SIMILAR and not file.is_pending
    colour = colours.accent if file.match is None else SIDE_COLOURS[1] if is_similar else colours.muted
    badge = QRectF(line.left() - 1, line.top(), painter.fontMetrics().horizontalAdvance(label) + 14, line.height())
    paint_badge(painter, badge, label, apply_opacity(colour, 0.22), colours.foreground)
    _draw_text(painter, line.adjusted(badge.width() + 5, 0, 0, 0), reason, colours.muted)


def _paint_checkbox(painter: QPainter, colours: Theme, rect: QRectF, *, is_checked: bool) -> None:
    painter.setPen(QPen(QColor(colours.accent if is_checked else colours.faint), 1))
    painter.setBrush(QColor(colours.accent if is_checked else colours.panel))
    painter.drawRoundedRect(rect, 4, 4)
    if is_checked:
        paint_icon(painter, "check", rect, "white")


def _format_date(file: DuplicateFile) -> str:
    """Format the capture date in the camera's time, or else the local modification date."""
    if capture_time := file.image.capture_time:
        timestamp = QDateTime.fromSecsSinceEpoch(capture_time, QTimeZone.utc())
    else:
        timestamp = QDateTime.fromSecsSinceEpoch(file.image.mtime_ns // 10**9)
    return QLocale().toString(timestamp.date(), "d MMM yyyy")


def _draw_columns(painter: QPainter, colours: Theme, line: QRectF, left: str, right: str, left_colour: str) -> None:
    painter.setPen(QColor(colours.muted))
    painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, right)
    _draw_text(painter, line.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(right) - 6, 0), left, left_colour)


def _draw_text(painter: QPainter, rect: QRectF, text: str, colour: str, *, is_bold: bool = False) -> None:
    painter.save()
    font = painter.font()
    font.setWeight(QFont.Weight.DemiBold if is_bold else QFont.Weight.Normal)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(rect.width()))
    painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, text)
    painter.restore()
