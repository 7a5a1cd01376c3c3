"""Non-blocking file and directory dialogs."""

from collections.abc import Callable
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.gui.widgets.confirmation import confirm_action

type PathHandler = Callable[[Path], object]
TABLE_FORMATS = {"csv": "CSV table", "json": "JSON"}
FIGURE_FORMATS = {"png": "PNG picture", "svg": "SVG drawing", "pdf": "PDF"}


def choose_directory(parent: QWidget, title: str, on_selected: PathHandler, directory: Path | None = None) -> None:
    dialog = _create_dialog(parent, title, on_selected, directory)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_image(parent: QWidget, on_selected: PathHandler) -> None:
    from wwbrowser.imaging import SUPPORTED_SUFFIXES

    dialog = _create_dialog(parent, "Search by a picture", on_selected, None)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(SUPPORTED_SUFFIXES))
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setNameFilters([f"Pictures ({patterns})", "All files (*)"])
    dialog.open()


def choose_catalog_file(parent: QWidget, on_selected: PathHandler) -> None:
    dialog = _create_dialog(parent, "Import ratings, tags and albums", on_selected, user_documents_path())
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilter("JSON (*.json)")
    dialog.open()


def choose_save_path(
    parent: QWidget, name: str, formats: dict[str, str], on_selected: PathHandler, directory: Path | None = None
) -> None:
    """Ask for a path to save `name` to, and confirm an overwrite. `formats` maps suffixes to their descriptions."""

    def ensure_suffix(path: Path) -> None:
        # Qt treats anything after a dot as a suffix, as in "board v1.2", and then omits the default suffix.
        if path.suffix.lower()[1:] in formats or not (path := Path(f"{path}.{dialog.defaultSuffix()}")).exists():
            on_selected(path)
        else:
            question = f"Replace {sanitize_text(path.name)}?"
            confirm_action(parent, question, "It exists already.", "Replace", lambda: on_selected(path))

    dialog = _create_dialog(parent, f"Save the {name}", ensure_suffix, directory or user_documents_path())
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    suffixes = {f"{description} (*.{suffix})": suffix for suffix, description in formats.items()}
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(formats)))
    dialog.filterSelected.connect(lambda name_filter: dialog.setDefaultSuffix(suffixes[name_filter]))
    dialog.selectFile(name)
    dialog.open()


def _create_dialog(parent: QWidget, title: str, on_selected: PathHandler, directory: Path | None) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(directory or ""))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: on_selected(Path(name)))
    return dialog
