"""The dialog that describes the missing dependency of a method, and downloads it on request."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.gui.dialogs.base import TaskDialog
from wwbrowser.gui.models.task_runner import Callback
from wwbrowser.gui.widgets.buttons import create_button
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.models.missing_dependency import MissingDependency
from wwbrowser.services.model_download import install_model


class ModelDownloadDialog(TaskDialog):
    def __init__(self, parent: QWidget, method: SimilarityMethod, missing: MissingDependency, retry: Callback) -> None:
        super().__init__(parent, method.title)
        self._method, self.message = method, Label(missing.message, wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.accepted.connect(retry)
        self.download_button = create_button(missing.action_label or "", self._start_download, "primary")
        title = Label(method.title, "title")
        self.build_layout(title, self.message, self.error_label, self.progress, footer=(self.download_button,))
        self.download_button.setVisible(missing.action_label is not None)
        self.setMinimumWidth(480)

    def _start_download(self) -> None:
        self.download_button.setEnabled(False)
        self.submit_task(partial(install_model, self._method), lambda _: self.accept())

    def _on_error(self, error: Exception) -> None:
        self.download_button.setEnabled(True)
        super()._on_error(error)
