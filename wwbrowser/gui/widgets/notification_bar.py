"""A non-modal bar for errors and notices."""

import logging
from contextlib import closing, suppress
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from wwbrowser.core.app_directories import ensure_private_directory, get_data_directory
from wwbrowser.core.errors import WWBrowserError
from wwbrowser.core.formatting import sanitize_text
from wwbrowser.gui.widgets.buttons import create_icon_button
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.gui.widgets.layouts import create_hbox, set_properties


class NotificationBar(QFrame):
    error_raised = Signal(object)
    """Any thread may emit an exception here."""

    def __init__(self) -> None:
        super().__init__()
        set_properties(self, objectName="banner", visible=False)
        self.message = Label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = create_hbox(self.message, create_icon_button("close", "Dismiss", self.hide), margins=(14, 5, 8, 5))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.error_raised.connect(self.show_error)

    def show_message(self, text: str) -> None:
        self.message.setText(sanitize_text(text))
        self.show()

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, WWBrowserError):
            self.show_message(str(error))
        elif isinstance(error, OSError) and error.strerror:
            self.show_message(f"{error.filename or 'A file could not be written'}: {error.strerror}")
        else:
            log_path = _log_error(error)
            self.show_message(f"Something went wrong ({type(error).__name__}: {error}). The details are in {log_path}")


def _log_error(error: BaseException) -> Path:
    """Write the traceback to stderr and to the rotating log file, and return that file's path."""
    from logging.handlers import RotatingFileHandler

    logger, path = logging.getLogger("wwbrowser"), get_data_directory() / "logs" / "errors.log"
    logger.error("Unexpected error", exc_info=error)
    with suppress(OSError):
        ensure_private_directory(path.parent.name)
        with closing(RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, errors="replace")) as handler:
            handler.setFormatter(logging.Formatter("%(asctime)s"))
            handler.handle(logging.makeLogRecord({"exc_info": (type(error), error, error.__traceback__)}))
    return path
