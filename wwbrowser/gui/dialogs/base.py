"""The base classes of the dialogs."""

from collections.abc import Callable, Sequence
from typing import Protocol, cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from wwbrowser.core.errors import WWBrowserError
from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.tasks import TaskContext
from wwbrowser.gui.models.task_runner import Callback, TaskGroup
from wwbrowser.gui.widgets.buttons import create_button
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.gui.widgets.layouts import BoxItem, create_hbox, create_vbox, set_properties
from wwbrowser.gui.widgets.progress_indicator import ProgressIndicator


class _TaskOwner(Protocol):
    tasks: TaskGroup


class Dialog(QDialog):
    """A non-blocking dialog. Closing it cancels its tasks and deletes it."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.tasks: TaskGroup = cast(_TaskOwner, parent.window()).tasks.create_child()
        self.finished.connect(lambda: self.tasks.close(timeout_s=0.2))

    def build_layout(self, *items: BoxItem, footer: Sequence[BoxItem] = (), on_apply: Callback | None = None) -> None:
        """Stack `items` above a row of `footer` and the buttons: Cancel and Apply with `on_apply`, else Close."""
        buttons = [create_button("Cancel" if on_apply else "Close", self.reject)]
        if on_apply:
            self.apply_button = set_properties(create_button("Apply", self.accept, "primary"), default=True)
            self.accepted.connect(on_apply)
            buttons.append(self.apply_button)
        footer_row = create_hbox(*footer, None, *buttons, spacing=8)
        self.setLayout(create_vbox(*items, 4, footer_row, spacing=10, margins=(18,) * 4))


class TaskDialog(Dialog):
    """A dialog that runs background tasks. Subclasses add `progress` and `error_label` to their layout."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, title)
        self.progress, self.error_label = ProgressIndicator(), Label(role="problem", wrap=True)
        self.error_label.hide()
        self._task_runner = self.tasks.create_runner(self._on_error, self.progress.show_progress)

    def submit_task[T](self, function: Callable[[TaskContext], T], on_result: Callable[[T], object]) -> None:
        self.error_label.hide()
        self._task_runner.submit(function, on_result)

    def submit_write(self, write: Callback, on_done: Callback) -> None:
        self.error_label.hide()
        self.tasks.submit_write(lambda _: write(), lambda _: on_done(), self.progress.show_progress, self._on_error)

    def _on_error(self, error: Exception) -> None:
        self.progress.show_progress(None)
        if not isinstance(error, WWBrowserError):
            raise error
        self.error_label.setText(sanitize_text(error))
        self.error_label.show()
