"""Labels and tooltips, which never interpret their text as markup. `role` selects a rule in resources/style.qss."""

import html

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from wwbrowser.core.formatting import sanitize_text


class Label(QLabel):
    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setProperty("role", role)


class ElidedLabel(Label):
    """A label that elides its text to the available width: in the middle for names, or on the right for sentences."""

    def __init__(self, text: str = "", role: str = "", *, elide_right: bool = False) -> None:
        super().__init__(text, role)
        self._elide_mode = Qt.TextElideMode.ElideRight if elide_right else Qt.TextElideMode.ElideMiddle

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, _event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), self._elide_mode, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class PlaceholderLabel(Label):
    def __init__(self, text: str = "") -> None:
        super().__init__(text, "muted", wrap=True)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setMargin(24)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


def format_tooltip(*lines: object) -> str:
    """Return `lines` as escaped HTML, since tooltips auto-detect rich text and have no plain text mode."""
    return f"<p style='white-space:pre'>{'<br>'.join(html.escape(sanitize_text(line)) for line in lines)}</p>"
