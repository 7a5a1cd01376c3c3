"""The confirmation dialog."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def confirm_action(parent: QWidget, question: str, detail: str, verb: str, on_accept: Callable[[], object]) -> None:
    """Open a non-blocking message box. `verb` labels its accept button; Cancel is the default button."""
    box = QMessageBox(parent, textFormat=Qt.TextFormat.PlainText, text=f"{question}\n\n{detail}")
    box.setWindowTitle(verb)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: on_accept())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()
