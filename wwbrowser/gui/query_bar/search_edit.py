"""The text fields of the query: the one for words, and the base that it shares with the name filter and the tags."""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.widgets.layouts import set_properties
from wwbrowser.gui.widgets.theme import create_icon
from wwbrowser.search.query import MAX_TEXT_LENGTH, TextQuery

_TYPING_DELAY_MS = 400


class SearchEdit(QLineEdit):
    def __init__(self, placeholder: str, tooltip: str, icon_name: str = "search") -> None:
        super().__init__(placeholderText=placeholder, clearButtonEnabled=True)
        set_properties(self, toolTip=tooltip, accessibleName=placeholder)
        self.addAction(create_icon(icon_name), QLineEdit.ActionPosition.LeadingPosition)

    def event(self, event: QEvent) -> bool:
        """Clear the text on Esc, overriding the shortcut that clears the query."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self.text():
            if event.type() == QEvent.Type.KeyPress:
                self.clear()
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and not self.completer():
            self.returnPressed.emit()
        super().keyPressEvent(event)


class WordsEdit(SearchEdit):
    """It searches when the typing pauses. All searches until the field loses the focus make one history entry."""

    def __init__(self, search: SearchController) -> None:
        super().__init__(
            "Search by words", "What the picture shows, in any language, or its name, keywords or tags (Ctrl+F)"
        )
        set_properties(self, maxLength=MAX_TEXT_LENGTH, minimumWidth=150, maximumWidth=460)
        self._search, self._is_continued, self._is_submitting = search, False, False
        self._timer = QTimer(self, singleShot=True, interval=_TYPING_DELAY_MS)
        self._timer.timeout.connect(self._submit_text)
        self.textChanged.connect(lambda text: self._timer.start(_TYPING_DELAY_MS if text else 0))
        self.editingFinished.connect(self._finish_editing)
        search.query_changed.connect(self._show_query)

    def _submit_text(self) -> None:
        self._timer.stop()
        self._is_submitting = True
        try:
            self._search.search_by_text(self.text(), is_continued=self._is_continued)
        finally:
            self._is_submitting, self._is_continued = False, True

    def _finish_editing(self) -> None:
        if self._timer.isActive():
            self._submit_text()
        self._is_continued = False

    def _show_query(self) -> None:
        """Follow a query that was made elsewhere. A refresh of the results leaves unsubmitted typing alone."""
        query, is_typing = self._search.query, self._timer.isActive() and self.hasFocus()
        text = query.text if isinstance(query, TextQuery) else ""
        if not (self._is_submitting or is_typing) and text != self.text().strip():
            self.setText(text)
            self._timer.stop()
            self._is_continued = False
