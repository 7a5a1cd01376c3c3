"""The dialog that chooses the directories across which duplicates are sought."""

from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from wwbrowser.core.errors import InputError
from wwbrowser.core.formatting import sanitize_text
from wwbrowser.duplicates.scope import DuplicateScope
from wwbrowser.gui.dialogs.base import Dialog
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.services.indexes import IndexSnapshot

_MAX_DIRECTORY_COUNT = 2000


class DirectoriesDialog(Dialog):
    def __init__(
        self, parent: QWidget, snapshot: IndexSnapshot, on_chosen: Callable[[tuple[Path, ...]], object]
    ) -> None:
        super().__init__(parent, "Across folders")
        ancestors = (
            prefix for path in snapshot.directories[0] if path for prefix in accumulate(path.split("/"), "{}/{}".format)
        )
        self._directories = sorted(dict.fromkeys(ancestors), key=lambda path: path.count("/"))[:_MAX_DIRECTORY_COUNT]
        self._roots, self._chosen = snapshot.roots, list[Path]()
        self.list_widget, self._summary = QListWidget(), Label(role="muted", wrap=True)
        for directory in self._directories:
            QListWidgetItem(sanitize_text(directory), self.list_widget).setCheckState(Qt.CheckState.Unchecked)
        self.list_widget.itemChanged.connect(self._on_item_changed)
        heading = Label("Tick two or more, such as train and test.")
        self.build_layout(heading, self.list_widget, self._summary, on_apply=lambda: on_chosen(tuple(self._chosen)))
        self.resize(440, 460)
        self._update_summary()

    def _on_item_changed(self, item: QListWidgetItem) -> None:
        path = self._roots / self._directories[self.list_widget.row(item)]
        self._chosen = [other for other in self._chosen if other != path] + [path] * (
            item.checkState() == Qt.CheckState.Checked
        )
        self._update_summary()

    def _update_summary(self) -> None:
        text, is_valid = "The files of the one that you tick first will stay.", False
        if len(self._chosen) > 1:
            try:
                DuplicateScope(tuple(self._chosen))
                text, is_valid = f"The files of {self._chosen[0].name}, which you ticked first, will stay.", True
            except InputError as error:
                text = str(error)
        self._summary.setText(sanitize_text(text))
        self.apply_button.setEnabled(is_valid)
