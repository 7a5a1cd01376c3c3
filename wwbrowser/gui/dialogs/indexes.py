"""The dialog that lists all indexes, deletes one, or reassigns one to a moved directory."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from wwbrowser.core.formatting import format_file_size, sanitize_text
from wwbrowser.core.roots import LIBRARY_ALIAS
from wwbrowser.gui.dialogs.base import Dialog
from wwbrowser.gui.dialogs.file_choosers import PathHandler, choose_directory
from wwbrowser.gui.widgets.buttons import create_button
from wwbrowser.gui.widgets.confirmation import confirm_action
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.gui.widgets.tables import create_table, fill_table
from wwbrowser.services.indexes import IndexInfo, forget_index, list_indexes, move_index


class IndexesDialog(Dialog):
    def __init__(self, parent: QWidget, release_directory: PathHandler, open_directory: PathHandler) -> None:
        """Create the dialog. `release_directory` closes a directory if it is open, and removes it from the recents."""
        super().__init__(parent, "Indexes")
        self._release_directory, self._open_directory = release_directory, open_directory
        self.table = create_table("Folder", "Pictures", "Size")
        self.forget_button = create_button("Forget…", self._on_forget)
        choose_location = partial(choose_directory, self, "Where is it now?", self._move_index)
        self._move_button = create_button("It has moved…", choose_location)
        self.table.currentItemChanged.connect(self._update_buttons)
        description = Label("An index holds small copies of a folder's pictures. Only you can read it.", "muted")
        self.build_layout(description, self.table, footer=(self.forget_button, self._move_button))
        self.resize(720, 380)
        self._reload_table()

    @property
    def _selected_index(self) -> IndexInfo:
        return self._indexes[self.table.currentIndex().row()]

    def _reload_table(self) -> None:
        self._indexes = list_indexes()
        fill_table(self.table, map(_format_row, self._indexes))
        self._update_buttons()

    def _update_buttons(self) -> None:
        self.forget_button.setEnabled(self.table.currentIndex().isValid())
        self._move_button.setEnabled(self.forget_button.isEnabled() and self._selected_index.folder is not None)

    def _on_forget(self) -> None:
        def on_accept() -> None:
            if info.roots and (source := Path(LIBRARY_ALIAS) if info.roots.is_library else info.folder):
                self._release_directory(source)
            forget_index(info.file)
            self._reload_table()

        info = self._selected_index
        question = f"Forget the index of {sanitize_text(info.roots or info.file.name)}?"
        confirm_action(
            self, question, "Its thumbnails are deleted. The pictures stay as they are.", "Forget", on_accept
        )

    def _move_index(self, new_directory: Path) -> None:
        if old_directory := self._selected_index.folder:
            self._release_directory(old_directory)
            move_index(old_directory, new_directory)
            self.accept()
            self._open_directory(new_directory)


def _format_row(info: IndexInfo) -> tuple[object, ...]:
    return info.roots or f"Unreadable: {info.file.name}", f"{info.pictures:,}", format_file_size(info.size)
