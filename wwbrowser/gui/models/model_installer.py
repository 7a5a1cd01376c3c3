"""The download of the model that matches by subject and searches by words."""

from enum import Enum, auto
from functools import partial

from psygnal import Signal

from wwbrowser.core.errors import WWBrowserError
from wwbrowser.core.tasks import Progress
from wwbrowser.descriptors.registry import TEXT_METHOD
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.services.model_download import install_model


class InstallState(Enum):
    ABSENT = auto()
    RUNNING = auto()
    STOPPED = auto()
    FAILED = auto()
    INSTALLED = auto()


class ModelInstaller:
    """It belongs to the window, so that a download continues when another collection is opened."""

    changed = Signal()
    """`state` or `progress` is different."""
    installed = Signal()
    """The requested download has finished."""

    def __init__(self, tasks: TaskGroup) -> None:
        self.state, self.error_message = InstallState.ABSENT, ""
        self.progress: Progress | None = None
        self._tasks, self._runner = tasks, tasks.create_runner(self._on_error, self._set_progress)
        self.refresh_state()

    @property
    def is_installed(self) -> bool:
        return self.state is InstallState.INSTALLED

    def refresh_state(self) -> None:
        """Detect a model that a command or a dialog has installed, or that the user has deleted."""
        if TEXT_METHOD.model_store.is_converted != self.is_installed and not self._runner.is_busy:
            self._set_state(InstallState.ABSENT if self.is_installed else InstallState.INSTALLED)

    def start_download(self) -> None:
        self._runner.submit(partial(install_model, TEXT_METHOD), self._on_installed)
        self._set_state(InstallState.RUNNING)

    def stop_download(self) -> None:
        self._runner.cancel()
        self._set_state(InstallState.STOPPED)

    def _on_installed(self, _result: None) -> None:
        self._set_state(InstallState.INSTALLED)
        self.installed.emit()

    def _on_error(self, error: Exception) -> None:
        is_expected = isinstance(error, WWBrowserError)
        self.error_message = str(error) if is_expected else "The model could not be installed."
        self._set_state(InstallState.FAILED)
        if not is_expected:
            self._tasks.on_error(error)

    def _set_state(self, state: InstallState) -> None:
        self.state = state
        self.changed.emit()

    def _set_progress(self, progress: Progress | None) -> None:
        self.progress = progress
        self.changed.emit()
