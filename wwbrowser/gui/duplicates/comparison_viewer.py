"""A viewer that cycles through a group's files at the same position and size, which makes differences visible."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QKeyEvent, QPainter
from PySide6.QtWidgets import QPushButton

from wwbrowser.core.errors import PictureError
from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.core.tasks import TaskContext
from wwbrowser.core.typing import Mask
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.duplicates.card_painter import describe_match
from wwbrowser.gui.duplicates.model import DuplicatesModel
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.gui.viewer.image_view import ImageView
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.gui.widgets.layouts import set_properties
from wwbrowser.gui.widgets.qimage_conversion import convert_to_qimage
from wwbrowser.services.isolated_service import IsolatedCollectionService

_OVERLAY_SIZE_PX, _MAX_PREFETCH_COUNT = 1400, 4


class ComparisonViewer(ImageView):
    def __init__(
        self, service: IsolatedCollectionService, model: DuplicatesModel, thumbnails: ThumbnailLoader, tasks: TaskGroup
    ) -> None:
        super().__init__(service.read_image, thumbnails, tasks)
        self._service, self._model = service, model
        self.position, self._group_positions = 0, range(0)
        # The dialog adds this button to its header.
        self.highlight_button = QPushButton("Highlight differences")
        set_properties(self.highlight_button, checkable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._overlay: QImage | None = None
        self._overlay_status, self._overlay_runner = "", tasks.create_runner(self._on_overlay_failed)
        self.highlight_button.toggled.connect(self._update_overlay)
        model.checks_changed.connect(self.refresh_view)
        self.zoom.max_fit_scale = np.inf
        self._tool_row.insertWidget(0, Label("Space  tick     D  differences     ", "muted"))

    def set_position(self, position: int) -> None:
        self.position, self._group_positions = position, self._model.get_positions(self._model.group_indices[position])
        records = [self._model.files[other].image for other in (position, *self._group_positions[:_MAX_PREFETCH_COUNT])]
        self.show_images([records[0]], 0, [*records[1:]])
        self._update_overlay()

    def paint_overlay(self, painter: QPainter, _index: int, image_rect: QRectF, _pane: QRectF) -> None:
        if self._overlay:
            painter.drawImage(image_rect, self._overlay)

    def step_image(self, step: int) -> None:
        positions = self._group_positions
        self.set_position(positions[(positions.index(self.position) + step) % len(positions)])

    def format_status(self) -> str:
        model, positions = self._model, self._group_positions
        action = "goes to the trash" if model.files[self.position].image_id in model.checked_ids else "stays"
        counter_text = f"{positions.index(self.position) + 1} of {len(positions)}, {action}"
        match_text = ": ".join(describe_match(model, self.position)).strip(": ")
        return "    ".join(filter(None, (counter_text, self._overlay_status or match_text)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._model.toggle_check(self.position)
        elif event.key() == Qt.Key.Key_D:
            self.highlight_button.toggle()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.closed.emit()
        else:
            super().keyPressEvent(event)

    def _update_overlay(self) -> None:
        self._overlay_runner.cancel()
        self._set_overlay(None, "Comparing…" if self.highlight_button.isChecked() else "")
        if not self.highlight_button.isChecked():
            return
        path, other_path = self._model.files[self.position].path, self._model.get_compared_file(self.position).path

        def compare_files(_task: TaskContext) -> tuple[QImage | None, str]:
            mask, other_name = self._service.compute_difference_mask(path, other_path), sanitize_text(other_path.name)
            if mask.any():
                return _render_overlay(mask), f"Ringed: where it differs from {other_name}"
            return None, f"No local difference from {other_name}"

        self._overlay_runner.submit(compare_files, lambda result: self._set_overlay(*result))

    def _set_overlay(self, overlay: QImage | None, status: str) -> None:
        self._overlay, self._overlay_status = overlay, status
        self.refresh_view()

    def _on_overlay_failed(self, error: Exception) -> None:
        if not isinstance(error, PictureError):
            raise error
        self._set_overlay(None, f"Not compared: {error.reason}")


def _render_overlay(mask: Mask) -> QImage:
    """Outline `mask` at a distance and dim the exterior, so that even a single block is noticeable and uncovered."""
    from scipy import ndimage

    scale = _OVERLAY_SIZE_PX / max(mask.shape)
    rows, columns = (np.linspace(0, n, max(round(n * scale), 1), endpoint=False).astype(int) for n in mask.shape)
    dilated_mask = ndimage.maximum_filter(mask, int(1 / scale) + 1)
    distance = ndimage.distance_transform_edt(~dilated_mask[rows][:, columns])
    alpha = np.clip(2 - np.abs(distance - 12), 0, 1)[..., None]
    exterior = (distance > 12)[..., None] * np.array([0, 0, 0, 120])
    return convert_to_qimage(
        (alpha * [*bytes.fromhex(SIDE_COLOURS[1][1:]), 255] + (1 - alpha) * exterior).astype(np.uint8)
    )
