"""The dialog that lists files, each with the reason why it was left out."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.roots import Roots
from wwbrowser.gui.dialogs.base import Dialog
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.gui.widgets.tables import create_table, fill_table


class SkippedFilesDialog(Dialog):
    def __init__(
        self, parent: QWidget, title: str, summary: str, roots: Roots, files: Sequence[tuple[Path, str]]
    ) -> None:
        super().__init__(parent, title)
        self.table = create_table("File", "Reason")
        fill_table(self.table, [(roots.find_relative_path(path) or path, reason) for path, reason in files])
        self.build_layout(Label(sanitize_text(summary), "muted", wrap=True), self.table)
        self.resize(780, 380)
