"""The base class of the viewers: up to four images, read from their files, with one zoom and pan."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QApplication, QToolButton, QWidget

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.gui.viewer.histogram import paint_histogram
from wwbrowser.gui.viewer.image_cache import ImageCache, Request, ViewedImage, create_request
from wwbrowser.gui.viewer.zoom_state import ZoomState
from wwbrowser.gui.widgets.buttons import create_icon_button
from wwbrowser.gui.widgets.labels import ElidedLabel
from wwbrowser.gui.widgets.layouts import create_frame, create_hbox, create_vbox, fit_rect, set_properties
from wwbrowser.gui.widgets.qimage_conversion import convert_to_qimage, enable_antialiasing
from wwbrowser.gui.widgets.theme import DARK, create_icon
from wwbrowser.gui.widgets.zoom_input import ARROW_DIRECTIONS, ZOOM_KEY_FACTORS, get_zoom_gesture
from wwbrowser.imaging.preprocessing import THUMBNAIL_SIZE_PX, ImageReader
from wwbrowser.services.indexes import ImageRecord

_BACKGROUND_COLOUR = "#0e0f10"
_HISTOGRAM_SIZE = 200, 96
_PAN_STEP_PX = 120
# Past this enlargement, single pixels are shown as squares.
_MAX_SMOOTH_SCALE = 3


class ImageView(QWidget):
    """Subclasses define the order of images, the status text and the overlay."""

    closed = Signal()

    def __init__(self, read_image: ImageReader, thumbnails: ThumbnailLoader, tasks: TaskGroup) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus, accessibleName="Viewer")
        self._thumbnails, self._cache = thumbnails, ImageCache(read_image, tasks, self.refresh_view)
        self.images: list[ViewedImage] = []
        self.current_index, self.zoom = 0, ZoomState()
        self._upcoming: list[ViewedImage] = []
        self._press_point, self._is_dragging = QPointF(), False
        self.status_label = ElidedLabel()
        self.zoom_button = set_properties(QToolButton(), toolTip="Actual size, or fit (Z)", accessibleName="Zoom")
        self.zoom_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.zoom_button.clicked.connect(
            lambda: self.toggle_actual_size(self.list_panes()[self.current_index].center())
        )
        self.histogram_button = self._create_button("histogram", "Histogram (H)", self.update, is_checkable=True)
        self._tool_row = create_hbox(self.zoom_button, self.histogram_button, spacing=2)
        previous_button = self._create_button("back", "Previous (←)", lambda: self.step_image(-1))
        next_button = self._create_button("forward", "Next (→)", lambda: self.step_image(1))
        close_button = self._create_button("close", "Close (Esc)", self.closed.emit)
        bar = create_hbox(
            previous_button,
            next_button,
            6,
            self.status_label,
            self._tool_row,
            6,
            close_button,
            margins=(8, 4, 8, 4),
            spacing=2,
        )
        bar.setStretchFactor(self.status_label, 1)
        self._footer_layout = create_vbox(bar, spacing=0)
        self._footer = create_frame(self._footer_layout, "viewer")
        self.setLayout(create_vbox(None, self._footer))
        thumbnails.loaded.connect(self.update)

    @property
    def image(self) -> QImage | None:
        """The current image's pixels from its file, once they have loaded."""
        loaded = self._cache.find_image(self._create_request(self.images[self.current_index])) if self.images else None
        return loaded.image if loaded and not loaded.error else None

    @property
    def image_rect(self) -> QRectF:
        return self.zoom.compute_image_rect(*self._get_current_geometry())

    def step_image(self, step: int) -> None:
        raise NotImplementedError

    def format_status(self) -> str:
        raise NotImplementedError

    def paint_overlay(self, painter: QPainter, index: int, image_rect: QRectF, pane: QRectF) -> None:
        raise NotImplementedError

    def show_images(self, images: list[ViewedImage], current_index: int, upcoming: list[ViewedImage]) -> None:
        """Show `images` side by side, and prefetch `upcoming`."""
        if images != self.images:
            self._cache.forget_errors()
        self.images, self.current_index, self._upcoming = images, current_index, upcoming
        self.refresh_view()

    def refresh_view(self) -> None:
        if not (self.images and self.isVisible()):
            return
        image, images = self.images[self.current_index], (*self.images, *self._upcoming)
        self._cache.request_images([self._create_request(item) for item in images if item.path])
        loaded = self._cache.find_image(self._create_request(image))
        details = f"Thumbnail only: {loaded.error}" if loaded and loaded.error else f"{image.width} × {image.height}"
        name = image.relative_path if isinstance(image, ImageRecord) else image.name
        self.status_label.setText(f"{self.format_status()}    {sanitize_text(name)}    {details}")
        scale = self.image_rect.width() * self.devicePixelRatioF() / image.width
        self.zoom_button.setText("Fit" if self.zoom.side_px is None else f"{scale:.0%}")
        self.setCursor(Qt.CursorShape.ArrowCursor if self.zoom.side_px is None else Qt.CursorShape.OpenHandCursor)
        self.update()

    def list_panes(self) -> list[QRectF]:
        """Divide the view by the number of columns that shows the images largest."""
        count, height = max(len(self.images), 1), self.height() - self._footer.sizeHint().height()

        def divide_view(column_count: int) -> list[QRectF]:
            cell = QRectF(0, 0, self.width() / column_count, height / -(-count // column_count))
            corners = (
                (index % column_count * cell.width(), index // column_count * cell.height()) for index in range(count)
            )
            inset = 5 * (count > 1)
            return [cell.translated(*corner).adjusted(inset, inset, -inset, -inset) for corner in corners]

        def sum_widths(panes: list[QRectF]) -> float:
            return sum(fit_rect(image.width, image.height, panes[0]).width() for image in self.images)

        return max(map(divide_view, range(count, 0, -1)), key=sum_widths)

    def toggle_actual_size(self, pointer: QPointF) -> None:
        scale = 1 / self.devicePixelRatioF() if self.zoom.side_px is None else None
        self.zoom.set_scale(scale, *self._get_current_geometry(), pointer)
        self.refresh_view()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(_BACKGROUND_COLOUR))
            for index, pane in enumerate(self.list_panes()[: len(self.images)]):
                self._paint_pane(painter, index, pane)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, (size, pane) = Qt.Key(event.key()), self._get_current_geometry()
        if key in ARROW_DIRECTIONS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.zoom.pan_by(QPointF(*ARROW_DIRECTIONS[key]) * -_PAN_STEP_PX, size, pane)
        elif key in ARROW_DIRECTIONS:
            self.step_image(sum(ARROW_DIRECTIONS[key]))
        elif key in ZOOM_KEY_FACTORS:
            self.zoom.zoom_by(ZOOM_KEY_FACTORS[key], size, pane, pane.center())
        elif key == Qt.Key.Key_Z:
            self.toggle_actual_size(pane.center())
        elif key == Qt.Key.Key_H:
            self.histogram_button.click()
        elif key == Qt.Key.Key_Escape:
            self.closed.emit()
        self.refresh_view()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press_point, self._is_dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        offset = event.position() - self._press_point
        if event.buttons() and (self._is_dragging or offset.manhattanLength() > QApplication.startDragDistance()):
            self._press_point, self._is_dragging = event.position(), True
            self.zoom.pan_by(offset, *self._get_current_geometry())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        index = self.find_pane(event.position())
        if self._is_dragging or event.button() != Qt.MouseButton.LeftButton or index is None:
            return
        if index == self.current_index:
            self.toggle_actual_size(event.position())
        else:
            self.step_image(index - self.current_index)

    def event(self, event: QEvent) -> bool:
        if (gesture := get_zoom_gesture(event)) and (index := self.find_pane(gesture.pointer)) is not None:
            self.zoom.zoom_by(gesture.factor, _get_size(self.images[index]), self.list_panes()[index], gesture.pointer)
            self.refresh_view()
            return True
        return super().event(event)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.refresh_view()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._cache.clear()
            self.zoom.side_px = None

    def find_pane(self, pointer: QPointF) -> int | None:
        return next((i for i, pane in enumerate(self.list_panes()[: len(self.images)]) if pane.contains(pointer)), None)

    def _create_button(
        self, icon_name: str, tooltip: str, on_click: Callable[[], object], *, is_checkable: bool = False
    ) -> QToolButton:
        button = create_icon_button(icon_name, tooltip, on_click)
        return set_properties(button, icon=create_icon(icon_name, DARK), checkable=is_checkable)

    def _get_current_geometry(self) -> tuple[QSize, QRectF]:
        size = _get_size(self.images[self.current_index]) if self.images else QSize(1, 1)
        return size, self.list_panes()[self.current_index]

    def _create_request(self, image: ViewedImage) -> Request:
        rect = self.zoom.compute_image_rect(_get_size(image), self.list_panes()[0])
        return create_request(image, max(rect.width(), rect.height()) * self.devicePixelRatioF())

    def _paint_pane(self, painter: QPainter, index: int, pane: QRectF) -> None:
        image = self.images[index]
        rect, loaded = (
            self.zoom.compute_image_rect(_get_size(image), pane),
            self._cache.find_image(self._create_request(image)),
        )
        if loaded and not loaded.error:
            pixels: QImage | None = loaded.image
        elif isinstance(image, ImageRecord):
            pixels = self._thumbnails.get_thumbnail(image, THUMBNAIL_SIZE_PX)
        else:
            pixels = convert_to_qimage(image.pixels)
        painter.save()
        painter.setClipRect(pane)
        if pixels:
            painter.setRenderHint(
                QPainter.RenderHint.SmoothPixmapTransform, rect.width() < _MAX_SMOOTH_SCALE * image.width
            )
            painter.drawImage(QRectF(rect.toRect()), pixels)
        enable_antialiasing(painter)
        self.paint_overlay(painter, index, rect, pane)
        if loaded and loaded.histogram is not None and self.histogram_button.isChecked():
            corner = pane.topRight() + QPointF(-_HISTOGRAM_SIZE[0] - 12, 12)
            paint_histogram(painter, loaded.histogram, QRectF(corner.x(), corner.y(), *_HISTOGRAM_SIZE))
        painter.restore()
        if len(self.images) > 1 and index == self.current_index:
            painter.setPen(QPen(QColor(DARK.accent), 2))
            painter.drawRect((rect & pane).adjusted(-2, -2, 2, 2))


def _get_size(image: ViewedImage) -> QSize:
    return QSize(image.width, image.height)
