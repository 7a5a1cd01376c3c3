"""The entry point of the window's process."""

import os
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.roots import LIBRARY_ALIAS
from wwbrowser.gui.app.system_check import find_startup_error

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication


def configure_application(app: QApplication) -> None:
    app.setApplicationName("wwbrowser")
    app.setDesktopFileName("wwbrowser")
    app.setStyle("Fusion")
    font = app.font()
    font.setPointSizeF(max(font.pointSizeF(), 10))
    app.setFont(font)
    # Each call into Qt releases the GIL. With the default 5 ms switch interval, a busy thread would stall painting.
    sys.setswitchinterval(0.0003)


def launch_window(path: Path | None) -> NoReturn:
    if path and not (path := resolve_user_path(path)).exists() and str(path) != LIBRARY_ALIAS:
        from wwbrowser.services.indexes import has_index

        if not has_index(path):
            sys.exit(f"wwbrowser: {path} is neither a folder nor a command; see wwbrowser --help")
    if message := find_startup_error():
        sys.exit(f"wwbrowser: {message}")
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from wwbrowser.gui.app.main_window import MainWindow

    app = QApplication(sys.argv[:1])
    configure_application(app)
    try:
        window = MainWindow()
    except OSError as error:
        sys.exit(f"wwbrowser: {error.filename}: {error.strerror}. Set WWBROWSER_HOME to a folder that can be written")
    sys.excepthook = lambda _type, error, _traceback: window.notification_bar.error_raised.emit(error)
    threading.excepthook = lambda arguments: window.notification_bar.error_raised.emit(arguments.exc_value)
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: QTimer.singleShot(0, app.closeAllWindows))
    # Python runs signal handlers only while it executes bytecode, which Qt's idle event loop does not.
    wakeup_timer = QTimer(window, interval=300)
    wakeup_timer.timeout.connect(lambda: None)
    wakeup_timer.start()
    window.show()
    QTimer.singleShot(0, (lambda: window.open_directory(path)) if path else window.reopen_last_view)
    exit_code = app.exec()
    # All state is saved and the workers have exited. A thread may still be inside a compiler or a decoder,
    # so interpreter finalisation could crash or block.
    sys.stderr.flush()
    os._exit(exit_code)
