"""The zoom and the pan that all panes of a viewer share, and that stay when the image changes."""

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF

from wwbrowser.gui.widgets.layouts import fit_rect

_MAX_FIT_SCALE, _MAX_SCALE = 2, 16


class ZoomState:
    def __init__(self) -> None:
        self.side_px: float | None = None
        """The displayed length of an image's longer side, so that versions of other sizes align. None fits the pane."""
        self.centre = QPointF(0.5, 0.5)
        """The point at the pane's centre, as fractions of the image's width and height."""
        self.max_fit_scale: float = _MAX_FIT_SCALE

    def compute_image_rect(self, size: QSize, pane: QRectF) -> QRectF:
        scale = self._compute_fit_scale(size, pane) if self.side_px is None else self.side_px / max(size.toTuple())
        rect = QRectF(QPointF(), (QSizeF(size) * scale).expandedTo(QSizeF(1, 1)))
        # An image is centred along an axis on which it fits, and otherwise covers the pane.
        x, y = (
            min(max(length * (0.5 - fraction), -slack), slack)
            for length, fraction, slack in (
                (rect.width(), self.centre.x(), max(rect.width() - pane.width(), 0) / 2),
                (rect.height(), self.centre.y(), max(rect.height() - pane.height(), 0) / 2),
            )
        )
        rect.moveCenter(pane.center() + QPointF(x, y))
        return rect

    def set_scale(self, scale: float | None, size: QSize, pane: QRectF, pointer: QPointF) -> None:
        """Set the pixels on screen per image pixel, or None to fit, and keep what is at `pointer` there."""
        old_rect = self.compute_image_rect(size, pane)
        self.side_px = None if scale is None else min(scale, _MAX_SCALE) * max(size.toTuple())
        ratio = self.compute_image_rect(size, pane).width() / old_rect.width()
        self._set_rect(QRectF(pointer + (old_rect.topLeft() - pointer) * ratio, old_rect.size() * ratio), pane)

    def zoom_by(self, factor: float, size: QSize, pane: QRectF, pointer: QPointF) -> None:
        scale = factor * self.compute_image_rect(size, pane).width() / size.width()
        self.set_scale(scale if scale > 1.001 * self._compute_fit_scale(size, pane) else None, size, pane, pointer)

    def pan_by(self, offset_px: QPointF, size: QSize, pane: QRectF) -> None:
        self._set_rect(self.compute_image_rect(size, pane).translated(offset_px), pane)

    def _compute_fit_scale(self, size: QSize, pane: QRectF) -> float:
        """Enlargement is limited, so that a small image is not blurred."""
        return min(fit_rect(size.width(), size.height(), pane).width() / size.width(), self.max_fit_scale)

    def _set_rect(self, rect: QRectF, pane: QRectF) -> None:
        offset = pane.center() - rect.topLeft()
        self.centre = QPointF(offset.x() / rect.width(), offset.y() / rect.height())
