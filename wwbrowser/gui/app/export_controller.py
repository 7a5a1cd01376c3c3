"""Exports from the window. Each asks for its destination, and then writes on the write queue."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from wwbrowser.core.formatting import format_count
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.explain.report import Sheet
from wwbrowser.export.dispatch import ExportableResult, save
from wwbrowser.fileops.copy import copy_pictures
from wwbrowser.gui.controllers.desktop_integration import encode_uri_list, wrap_uri_list
from wwbrowser.gui.dialogs.file_choosers import FIGURE_FORMATS, TABLE_FORMATS, choose_directory, choose_save_path
from wwbrowser.gui.dialogs.name_prompt import NamePrompt
from wwbrowser.gui.models.map_model import MapContent
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.layout.arrangement import MapStyle
from wwbrowser.search.metadata_filters import AlbumFilter
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.library import export_catalog

_CONTACT_SHEET_IMAGE_COUNT = 48


class ExportController(QObject):
    progressed = Signal(object)
    """The argument is a `Progress`, or None when the export has ended."""
    finished = Signal(str)

    def __init__(self, parent: QWidget, service: CollectionService, tasks: TaskGroup, search: SearchController) -> None:
        super().__init__(parent)
        self._widget, self._service, self._tasks, self._search = parent, service, tasks, search
        self._clipboard_runner = tasks.create_runner()
        self._copy_directory: Path | None = None
        self._save_directory: Path | None = None

    def copy_selection(self) -> None:
        self._copy_files(self._search.list_selected_paths(), numbered=False)

    def copy_to_clipboard(self) -> None:
        paths = self._search.list_selected_paths()
        self._clipboard_runner.submit(
            lambda _: encode_uri_list(paths), lambda data: QApplication.clipboard().setMimeData(wrap_uri_list(data))
        )

    def copy_album(self, name: str) -> None:
        self._copy_files(self._list_album_paths(name), numbered=True)

    def export_album_sheet(self, name: str) -> None:
        paths = self._list_album_paths(name)
        self._save_sheet("contact sheet", name, lambda _: list(map(Path, paths)))

    def export_catalog(self) -> None:
        def write_file(path: Path, _task: TaskContext) -> str:
            export_catalog(path, overwrite=True)
            return f"Saved {path}"

        choose_save_path(self._widget, "catalog", {"json": "JSON"}, partial(self._submit_write, write_file))

    def _list_album_paths(self, name: str) -> list[str]:
        annotations = self._search.ranking.annotations
        snapshot = annotations.snapshot
        return snapshot.roots.list_absolute_paths(snapshot.paths[row] for row in annotations.list_album_rows(name))

    def _save_sheet(self, name: str, title: str, get_result: Callable[[TaskContext], ExportableResult]) -> None:
        def choose_file(title: str) -> None:
            self._save_result(name, FIGURE_FORMATS, get_result, title=title)

        NamePrompt(self._widget, "Contact sheet", "Title, if any", choose_file, title, allows_empty=True).open()

    def _copy_files(self, paths: list[str], *, numbered: bool) -> None:
        def copy_files(directory: Path, task: TaskContext) -> str:
            self._copy_directory = directory
            copies = copy_pictures(paths, directory, numbered=numbered, on_progress=task.forward_progress)
            renamed_count = sum(
                not copy.name.endswith(Path(path).name) for copy, path in zip(copies, paths, strict=True)
            )
            note = f"; {renamed_count:,} got a number, as the name was taken" * bool(renamed_count)
            return f"Copied {format_count(len(paths), 'picture')} to {directory}{note}"

        title = f"Copy {format_count(len(paths), 'picture')} to"
        choose_directory(self._widget, title, partial(self._submit_write, copy_files), self._copy_directory)

    def export_results(self) -> None:
        ranking = self._search.ranking

        def list_all_results(task: TaskContext) -> ExportableResult:
            if not ranking.query.is_ranked:
                return list(map(ranking.images.get_path, range(len(ranking))))
            if ranking.remaining_count:
                return self._service.search_images(ranking.query, None, task, update_first=False).create_hits()
            return ranking.create_hits()

        self._save_result("results", TABLE_FORMATS, list_all_results)

    def export_contact_sheet(self, selected_ids: list[int]) -> None:
        """Export a contact sheet of a multiple selection, or else of the first results."""
        ranking = self._search.ranking
        indices = np.flatnonzero(np.isin(ranking.image_ids, selected_ids))
        if len(selected_ids) <= 1:
            indices = np.arange(min(len(ranking), _CONTACT_SHEET_IMAGE_COUNT))
        suffix = "" if len(indices) in (len(selected_ids), len(ranking)) else f" of the first {len(indices)}"
        scope = ranking.query.scope
        title = scope.name if isinstance(scope, AlbumFilter) else ""
        self._save_sheet(f"contact sheet{suffix}", title, lambda _: ranking.create_hits(indices))

    def export_map(self, content: MapContent) -> None:
        name = "mosaic" if content.arrangement.style is MapStyle.MOSAIC else "map"
        self._save_result(name, FIGURE_FORMATS | TABLE_FORMATS, lambda _: content.export_layout)

    def export_tree(self, sheet: Sheet) -> None:
        self._save_result("explanation", FIGURE_FORMATS, lambda _: sheet)

    def _save_result(
        self,
        name: str,
        formats: dict[str, str],
        get_result: Callable[[TaskContext], ExportableResult],
        title: str = "",
    ) -> None:
        def write_file(path: Path, task: TaskContext) -> str:
            self._save_directory, result = path.parent, get_result(task)
            task.report_progress(Stage.SAVING)
            # The file dialog has already confirmed a replacement.
            save(result, path, title=title, load_thumbnail=self._service.read_preview, overwrite=True)
            return f"Saved {path}"

        choose_save_path(self._widget, name, formats, partial(self._submit_write, write_file), self._save_directory)

    def _submit_write(self, write: Callable[[Path, TaskContext], str], path: Path) -> None:
        self._tasks.submit_write(partial(write, path), self.finished.emit, self.progressed.emit)
