"""The dialog that lists duplicate groups and moves the checked files to the trash."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QSize
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QStackedLayout, QWidget

from wwbrowser.core.formatting import format_count, format_file_size, sanitize_text
from wwbrowser.core.tasks import CancellationToken, Progress, TaskContext
from wwbrowser.duplicates import reasons
from wwbrowser.duplicates.groups import DuplicateGroup, Duplicates, count_freed_bytes
from wwbrowser.duplicates.scope import DuplicateScope
from wwbrowser.export.duplicates import build_duplicate_table
from wwbrowser.export.tables import save_table
from wwbrowser.fileops.operation import MoveResult, UndoResult
from wwbrowser.gui.controllers.thumbnail_loader import ThumbnailLoader
from wwbrowser.gui.dialogs.base import Dialog
from wwbrowser.gui.dialogs.file_choosers import TABLE_FORMATS, choose_directory, choose_save_path
from wwbrowser.gui.dialogs.skipped_files import SkippedFilesDialog
from wwbrowser.gui.duplicates.comparison_viewer import ComparisonViewer
from wwbrowser.gui.duplicates.model import DuplicatesModel
from wwbrowser.gui.duplicates.scope_dialog import DirectoriesDialog
from wwbrowser.gui.duplicates.view import DuplicatesView
from wwbrowser.gui.models.index_scheduler import IndexScheduler
from wwbrowser.gui.models.organizer import Refusals, format_undo_result
from wwbrowser.gui.widgets.buttons import create_button
from wwbrowser.gui.widgets.confirmation import confirm_action
from wwbrowser.gui.widgets.labels import ElidedLabel, Label, PlaceholderLabel
from wwbrowser.gui.widgets.layouts import create_frame, create_hbox, create_vbox
from wwbrowser.gui.widgets.menus import show_menu
from wwbrowser.gui.widgets.progress_indicator import ProgressIndicator
from wwbrowser.services.isolated_service import IsolatedCollectionService
from wwbrowser.services.library import undo_operation

_HELP_TEXT = "Identical files and verified copies are ticked; similar ones are yours to judge. Enter looks closer."
_EMPTY_HELP_TEXT = "Also resized, cropped, brightened, mirrored or turned copies."


class DuplicatesDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        service: IsolatedCollectionService,
        scheduler: IndexScheduler,
        thumbnails: ThumbnailLoader,
    ) -> None:
        super().__init__(parent, "Duplicates")
        self._service, self._scheduler, self._trash_message = service, scheduler, ""
        self._trash_token: CancellationToken | None = None
        self._deferred_result: Duplicates | None = None
        """The latest result that arrived while the comparison viewer was open."""
        self._search_runner = self.tasks.create_runner(self._on_task_failed, self._on_progress)
        self.model = model = DuplicatesModel(self)
        self.view, self.placeholder, self.status_line = (
            DuplicatesView(model, thumbnails),
            PlaceholderLabel(),
            ProgressIndicator(),
        )
        self.title_label, self._help_label = Label("Duplicates", "title"), ElidedLabel(role="muted", elide_right=True)
        self.check_copies_button = create_button("Tick all copies", lambda: model.reset_checks(use_suggestions=True))
        self.uncheck_all_button = create_button("Untick all", lambda: model.reset_checks(use_suggestions=False))
        self.stop_button = create_button("Stop", self._stop_search)
        self.trash_button = create_button("Move to trash…", self._confirm_trash, "primary")
        self.move_button = create_button(
            "Move to a folder…", partial(choose_directory, self, "Move the ticked files to", self._remove_files)
        )
        self.export_button = create_button(
            "Export…", partial(choose_save_path, self, "duplicates", TABLE_FORMATS, self._export_groups)
        )
        self.undo_button = create_button("Undo", self._undo_change)
        QShortcut(QKeySequence("Ctrl+Z"), self).activated.connect(self._undo_change)
        self._change_count, self._scope = 0, DuplicateScope()
        """The number of this dialog's changes that have not been undone. It undoes no others."""
        self.identical_box, self.across_box = QCheckBox("Identical files only"), QCheckBox("Across folders…")
        self.identical_box.toggled.connect(
            lambda is_checked: self._set_scope(replace(self._scope, only_identical=is_checked))
        )
        self.across_box.clicked.connect(self._on_across_clicked)
        self.view.menu_requested.connect(self._show_file_menu)
        self.comparison_viewer = ComparisonViewer(service, model, thumbnails, self.tasks)
        self._pages = QStackedLayout()
        for page in (self.placeholder, self.view, self.comparison_viewer):
            self._pages.addWidget(page)
        titles = create_vbox(self.title_label, self._help_label, spacing=2)
        header_buttons = self.comparison_viewer.highlight_button, self.check_copies_button, self.uncheck_all_button
        scope_row = create_hbox(
            self.identical_box, self.across_box, None, self.export_button, spacing=16, margins=(18, 0, 18, 8)
        )
        footer_buttons = (
            self.stop_button,
            self.undo_button,
            create_button("Close", self.reject),
            self.move_button,
            self.trash_button,
        )
        header = create_hbox(titles, *header_buttons, spacing=8, margins=(18, 12, 18, 6))
        footer = create_hbox(self.status_line, *footer_buttons, spacing=8, margins=(18, 12, 18, 12))
        header.setStretch(0, 1)
        footer.setStretch(0, 1)
        frames = (
            create_frame(create_vbox(header, scope_row, spacing=0), "bar"),
            create_frame(self._pages, "panel"),
            create_frame(footer, "status"),
        )
        layout = create_vbox(*frames, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(1080, 780)))
        model.checks_changed.connect(self._update_controls)
        model.check_rejected.connect(lambda reason: self.status_line.show_progress(None, reason))
        self.view.comparison_requested.connect(self._open_comparison)
        self.comparison_viewer.closed.connect(self._close_comparison)
        self.finished.connect(self._cancel_trash)
        # Otherwise the Stop button has the focus, and an early Space would cancel the search.
        self.setFocus()
        self._start_search()

    def _start_search(self, *, update_first: bool = False) -> None:
        scope = self._scope
        self._is_index_complete, self._is_search_complete = self._scheduler.report is not None, False
        self.placeholder.setText("Looking for exact and near copies…\nThe first time takes longest.")

        def find_groups(task: TaskContext) -> Duplicates:
            def publish_partial(partial_result: Duplicates) -> None:
                self._search_runner.post_if_current(task, lambda: self._show_result(partial_result))

            return self._service.find_duplicates(task, publish_partial, update_first=update_first, scope=scope)

        self._search_runner.submit(find_groups, self._on_search_finished)
        self._update_controls()

    def _on_search_finished(self, result: Duplicates) -> None:
        scope = format_count(result.searched_count, "picture") + ("" if self._is_index_complete else " read so far")
        self.placeholder.setText("No copies are left." if self._trash_message else f"No copies among the {scope}.")
        self._is_search_complete = self._is_index_complete
        self._show_result(result)

    def _stop_search(self) -> None:
        self.placeholder.setText("Stopped. The next time takes up where this left off.")
        self._search_runner.cancel()

    def _show_result(self, result: Duplicates) -> None:
        self._deferred_result = result if self._pages.currentWidget() is self.comparison_viewer else None
        if not self._deferred_result:
            was_empty = not self.model.files
            self.view.set_duplicates(result)
            if was_empty:
                self.view.setFocus()

    def _update_controls(self) -> None:
        is_trashing, group_count = bool(self._trash_token), len(self.model.duplicates.groups)
        is_busy, checked_count = self._search_runner.is_busy or is_trashing, len(self.model.checked_ids)
        if is_trashing or not group_count or self._pages.currentWidget() is not self.comparison_viewer:
            self._pages.setCurrentWidget(self.view if group_count else self.placeholder)
        self.view.setEnabled(not is_trashing)
        self.comparison_viewer.highlight_button.setVisible(self._pages.currentWidget() is self.comparison_viewer)
        title = f"{format_count(group_count, 'group')} of duplicates" + ("" if self._is_search_complete else " so far")
        self.title_label.setText(title if group_count else "Duplicates")
        self._help_label.setText(_HELP_TEXT if group_count else _EMPTY_HELP_TEXT)
        for button in (self.check_copies_button, self.uncheck_all_button):
            button.setVisible(group_count > 0)
            button.setEnabled(not is_trashing)
        self.stop_button.setVisible(is_busy and not is_trashing)
        for button in (self.trash_button, self.move_button):
            button.setEnabled(checked_count > 0 and not is_busy)
        self.export_button.setEnabled(group_count > 0 and not is_busy)
        self.undo_button.setVisible(self._change_count > 0 and not is_trashing)
        for box in (self.identical_box, self.across_box):
            box.setEnabled(not is_trashing)
        if not is_busy:
            text = f"{format_count(checked_count, 'file')} ticked · {self._format_savings()}" if checked_count else ""
            self.status_line.show_progress(None, text or self._trash_message)

    def _open_comparison(self, position: int) -> None:
        self._pages.setCurrentWidget(self.comparison_viewer)
        self.comparison_viewer.set_position(position)
        self.comparison_viewer.setFocus()
        self._update_controls()

    def _close_comparison(self) -> None:
        self._pages.setCurrentWidget(self.view)
        self.view.setCurrentIndex(self.model.index(self.comparison_viewer.position))
        self.view.setFocus()
        self._update_controls()
        if self._deferred_result:
            self._show_result(self._deferred_result)

    def _format_savings(self) -> str:
        freed_bytes = count_freed_bytes(self.model.list_checked_files())
        return f"frees {format_file_size(freed_bytes) if freed_bytes else 'no space'}"

    def _confirm_trash(self) -> None:
        files, checked_ids = self.model.list_checked_files(), self.model.checked_ids
        detail = f"Each group keeps at least one picture.\nEmptying the trash then {self._format_savings()}."
        if unverified_count := sum(
            not file.is_redundant or (file.reference is not None and file.reference.image_id in checked_ids)
            for file in files
        ):
            detail += f"\nYou chose {format_count(unverified_count, 'file')} that may hold something the others lack."
        if any(file.attachments.companions for file in files):
            detail += "\nSidecars and videos go with their pictures."
        question = f"Move {format_count(len(checked_ids), 'file')} to the trash?"
        confirm_action(self, question, detail, "Move to trash", lambda: self._remove_files(None))

    def _remove_files(self, directory: Path | None) -> None:
        """Remove the checked files according to the displayed groups, even if the index has changed since."""
        write = partial(
            self._service.files.remove_duplicates, self.model.duplicates, self.model.checked_ids, directory=directory
        )
        self._deferred_result = None
        on_removed = partial(self._on_removed, directory)
        self._trash_token = self.tasks.submit_write(write, on_removed, self._on_progress, self._on_task_failed)
        self._update_controls()

    def _on_removed(self, directory: Path | None, result: MoveResult) -> None:
        self._trash_token, self._change_count = None, self._change_count + bool(result.moved)
        message = f"Moved {format_count(len(result.moved), 'file')} to {directory or 'the trash'}"
        self.model.reset_checks(use_suggestions=False)
        self._restart_after_move(message, result.refused, update_first=directory is not None)

    def _undo_change(self) -> None:
        def show_result(result: UndoResult | None) -> None:
            self._change_count += bool(result and not result.is_complete)
            self._service.expire_scan()
            self._restart_after_move(format_undo_result(result), result.refused if result else (), update_first=True)

        if self._change_count and not self._trash_token:
            self._change_count -= 1
            self.tasks.submit_write(undo_operation, show_result, self._on_progress, self._on_task_failed)

    def _restart_after_move(self, message: str, refusals: Refusals, *, update_first: bool) -> None:
        self._trash_message = sanitize_text(f"{message}.")
        self._scheduler.request_rescan()
        # The remaining files may have been compared with one that has gone, so they are classified again.
        self.model.set_duplicates(Duplicates([]))
        self._start_search(update_first=update_first)
        if refusals:
            summary = f"{message}, and left {format_count(len(refusals), 'file')} in place."
            SkippedFilesDialog(self, "Not moved", summary, self._service.roots, refusals).open()

    def _show_file_menu(self, position: int, point: QPoint) -> None:
        def submit_edit(edit: Callable[[], str]) -> None:
            self.tasks.submit_write(lambda _: edit(), on_edited, on_error=self._on_task_failed)

        def on_edited(description: str) -> None:
            self._trash_message, self._change_count = description, self._change_count + 1
            self._start_search()

        file, annotations = self.model.files[position], self._service.annotations
        group_ids = [other.image_id for other in self.model.duplicates.groups[self.model.group_indices[position]]]
        pairs, is_kept = (
            [(file.image_id, other) for other in group_ids if other != file.image_id],
            file.protection == reasons.KEPT,
        )
        entries = {
            "Not a duplicate of the others": partial(annotations.mark_distinct, pairs),
            "None of these are duplicates": partial(annotations.mark_distinct, [group_ids]),
            "Let it be moved again" if is_kept else "Always keep this file": partial(
                annotations.set_keep, [file.image_id], not is_kept
            ),
        }
        show_menu(self, {text: partial(submit_edit, edit) for text, edit in entries.items()}, point)

    def _on_across_clicked(self) -> None:
        def set_directories(directories: tuple[Path, ...]) -> None:
            self._set_scope(replace(self._scope, directories=directories))

        if self._scope.directories:
            set_directories(())
        else:
            self.across_box.setChecked(False)
            DirectoriesDialog(self, self._service.context.snapshot, set_directories).open()

    def _set_scope(self, scope: DuplicateScope) -> None:
        self._scope, names = scope, ", ".join(directory.name for directory in scope.directories)
        self.across_box.setChecked(bool(names))
        self.across_box.setText(
            f"Across {sanitize_text(names)[:60].replace('&', '&&')}" if names else "Across folders…"
        )
        self.model.set_duplicates(Duplicates([]))
        self._start_search()

    def _export_groups(self, path: Path) -> None:
        groups, checked_paths = self.model.duplicates.groups, {file.path for file in self.model.list_checked_files()}
        self.tasks.submit_write(
            lambda _: save_table(build_duplicate_table(list(map(DuplicateGroup, groups)), checked_paths), path),
            lambda _: self.status_line.show_progress(None, sanitize_text(f"Saved {path}")),
        )

    def _on_progress(self, progress: Progress | None) -> None:
        if progress:
            self.status_line.show_progress(progress)
        else:
            self._update_controls()

    def _cancel_trash(self) -> None:
        """Stop a running trash operation after its current file. The directory watcher then triggers a rescan."""
        if self._trash_token:
            self._trash_token.cancel()

    def _on_task_failed(self, error: Exception) -> None:
        self._trash_token = None
        self._scheduler.request_rescan()
        self.placeholder.setText(sanitize_text(error))
        self.model.set_duplicates(Duplicates([]))
