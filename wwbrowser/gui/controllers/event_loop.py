"""The bridge from background threads to Qt's event loop."""

from PySide6.QtCore import QObject, Qt, Signal

from wwbrowser.gui.models.task_runner import Callback


class MainThreadDispatcher(QObject):
    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._posted.connect(self._run_call, Qt.ConnectionType.QueuedConnection)

    def post_callback(self, call: Callback) -> None:
        self._posted.emit(call)

    def _run_call(self, call: Callback) -> None:
        call()
