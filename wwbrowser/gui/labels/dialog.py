"""The dialog in which a data set's likely label errors are accepted or dismissed, one key each."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QStackedLayout, QWidget

from wwbrowser.core.formatting import format_count, sanitize_text
from wwbrowser.core.tasks import TaskContext
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods
from wwbrowser.export.tables import build_label_table, save_table
from wwbrowser.fileops.operation import UndoResult
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.dialogs.base import Dialog
from wwbrowser.gui.dialogs.file_choosers import TABLE_FORMATS, choose_save_path
from wwbrowser.gui.dialogs.skipped_files import SkippedFilesDialog
from wwbrowser.gui.labels.view import SuggestionView
from wwbrowser.gui.models.index_scheduler import IndexScheduler
from wwbrowser.gui.models.organizer import Refusals, format_undo_result
from wwbrowser.gui.widgets.buttons import create_button
from wwbrowser.gui.widgets.labels import ElidedLabel, Label, PlaceholderLabel
from wwbrowser.gui.widgets.layouts import create_frame, create_hbox, create_vbox, set_properties
from wwbrowser.gui.widgets.progress_indicator import ProgressIndicator
from wwbrowser.labels.sources import LabelSource
from wwbrowser.labels.suggestions import LabelSuggestion
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.library import undo_operation

_HELP_TEXT = "A accepts and D dismisses. Shift or Ctrl+A selects several."


class LabelsDialog(Dialog):
    def __init__(
        self, parent: QWidget, service: CollectionService, scheduler: IndexScheduler, thumbnails: ThumbnailLoader
    ) -> None:
        super().__init__(parent, "Check labels")
        self._service, self._scheduler, self._message = service, scheduler, ""
        self._methods: WeightedMethods = scheduler.methods if scheduler.methods.has_embeddings else parse_methods(None)
        self._change_count = 0
        """Of this dialog's changes that have not been undone. It undoes no others."""
        self.view, self.placeholder, self.status_line = (
            SuggestionView(thumbnails),
            PlaceholderLabel(),
            ProgressIndicator(),
        )
        self._runner = self.tasks.create_runner(
            self._on_error, lambda progress: self.status_line.show_progress(progress, self._message)
        )
        self.source_box = set_properties(QComboBox(), accessibleName="Labels from")
        max_depth = max((directory.count("/") + 1 for directory in service.context.snapshot.directories[0]), default=1)
        self._sources = {"Labels from subfolders": LabelSource()}
        self._sources |= {
            f"Labels from subfolders at level {depth}": LabelSource(depth=depth)
            for depth in range(1, max_depth + 1)
            if max_depth > 1
        }
        self._sources["Labels from tags"] = LabelSource(())
        self.source_box.addItems(list(self._sources))
        self.source_box.currentIndexChanged.connect(self._load_suggestions)
        self.accept_button, self.dismiss_button = (
            create_button("Accept", self._accept, "primary"),
            create_button("Dismiss", self._dismiss),
        )
        self.undo_button = create_button("Undo", self._undo_change)
        self.export_button = create_button(
            "Export labels…", partial(choose_save_path, self, "labels", TABLE_FORMATS, self._export_labels)
        )
        for key, handler in (("A", self._accept), ("D", self._dismiss), ("Ctrl+Z", self._undo_change)):
            QShortcut(QKeySequence(key), self).activated.connect(handler)
        self._pages = QStackedLayout()
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self.view)
        titles = create_vbox(
            Label("Check labels", "title"), ElidedLabel(_HELP_TEXT, "muted", elide_right=True), spacing=2
        )
        header = create_hbox(titles, self.source_box, self.export_button, spacing=8, margins=(18, 12, 18, 12))
        buttons = self.undo_button, create_button("Close", self.reject), self.dismiss_button, self.accept_button
        footer = create_hbox(self.status_line, *buttons, spacing=8, margins=(18, 12, 18, 12))
        layout = create_vbox(
            create_frame(header, "bar"), create_frame(self._pages, "panel"), create_frame(footer, "status"), spacing=0
        )
        for box, index in ((header, 0), (footer, 0), (layout, 1)):
            box.setStretch(index, 1)
        self.setLayout(layout)
        self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(1080, 780)))
        self.view.selectionModel().selectionChanged.connect(self._update_controls)
        self.finished.connect(scheduler.request_rescan)
        self._load_suggestions()

    @property
    def _source(self) -> LabelSource:
        return self._sources[self.source_box.currentText()]

    def _load_suggestions(self) -> None:
        self.placeholder.setText(f"Comparing the pictures by {self._methods.title}…")
        self._show_suggestions([])
        self._runner.submit(partial(self._service.labels.suggest_labels, self._methods, self._source), self._on_loaded)

    def _on_loaded(self, suggestions: list[LabelSuggestion]) -> None:
        self.placeholder.setText("No label looks wrong, and there is none to propose.")
        self._show_suggestions(suggestions)

    def _on_error(self, error: Exception) -> None:
        self.placeholder.setText(sanitize_text(error))
        self._show_suggestions([])

    def _show_suggestions(self, suggestions: list[LabelSuggestion], position: int = 0) -> None:
        self.view.set_suggestions(suggestions, position)
        self._pages.setCurrentWidget(self.view if suggestions else self.placeholder)
        self.view.setFocus(Qt.FocusReason.OtherFocusReason)
        self._update_controls()

    def _update_controls(self) -> None:
        count = len(self.view.list_selected())
        for button, verb in ((self.accept_button, "Accept"), (self.dismiss_button, "Dismiss")):
            set_properties(button, enabled=count > 0, text=f"{verb} {count:,}" if count > 1 else verb)
        self.undo_button.setEnabled(self._change_count > 0)

    def _accept(self) -> None:
        def accept_selected(selected: Sequence[LabelSuggestion], task: TaskContext) -> tuple[str, Refusals]:
            refusals = self._service.labels.accept_suggestions(selected, task).refused
            verb = "Moved" if selected[0].target_folder else "Retagged"
            subject = f"{selected[0].path.name} to {selected[0].suggested_label}"
            count = len(selected) - len(refusals)
            return f"{verb} {subject if len(selected) == count == 1 else format_count(count, 'picture')}", refusals

        self._resolve_selected(accept_selected)

    def _dismiss(self) -> None:
        def dismiss_selected(selected: Sequence[LabelSuggestion], _task: TaskContext) -> tuple[str, Refusals]:
            self._service.labels.dismiss_suggestions(selected)
            return f"Dismissed {format_count(len(selected), 'suggestion')}", ()

        self._resolve_selected(dismiss_selected)

    def _resolve_selected(
        self, resolve: Callable[[Sequence[LabelSuggestion], TaskContext], tuple[str, Refusals]]
    ) -> None:
        """The cards go at once, so that the next key acts on the next one."""
        if not (selected := self.view.list_selected()):
            return
        position, resolved = self.view.suggestions.index(selected[0]), set(selected)
        self.placeholder.setText("No suggestion is left.")
        self._show_suggestions([item for item in self.view.suggestions if item not in resolved], position)

        def show_result(result: tuple[str, Refusals]) -> None:
            self._change_count += len(result[1]) < len(selected)
            self._show_message(*result)

        self.tasks.submit_write(partial(resolve, selected), show_result, self.status_line.show_progress, self._on_error)

    def _undo_change(self) -> None:
        def show_result(result: UndoResult | None) -> None:
            self._change_count += bool(result and not result.is_complete)
            self._service.expire_scan()
            self._show_message(format_undo_result(result), result.refused if result else ())
            self._load_suggestions()

        if self._change_count:
            self._change_count -= 1
            self.tasks.submit_write(undo_operation, show_result, self.status_line.show_progress, self._on_error)

    def _export_labels(self, path: Path) -> None:
        def write_table(task: TaskContext) -> None:
            self._service.update_index(self._service.get_duplicate_requirements(), task)
            save_table(build_label_table(self._service.labels.list_labels(source)), path)

        source = self._source
        self.tasks.submit_write(
            write_table, lambda _: self._show_message(f"Saved {path}", ()), self.status_line.show_progress
        )

    def _show_message(self, message: str, refusals: Refusals) -> None:
        self._message = sanitize_text(message)
        self.status_line.show_progress(None, self._message)
        self._update_controls()
        if refusals:
            SkippedFilesDialog(self, "Left in place", message, self._service.roots, refusals).open()
