"""The user's changes to the catalog and to files, which run in order on the write queue."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from psygnal import Signal

from wwbrowser.core.formatting import format_count
from wwbrowser.core.tasks import TaskContext
from wwbrowser.fileops.operation import UndoResult
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.selection import Selection
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.search.metadata_filters import AlbumFilter
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.library import undo_operation

type Refusals = Sequence[tuple[Path, str]]


class Organizer:
    """Unless a method takes image ids, it acts on the selection as it is at the call."""

    data_changed = Signal()
    """The service's context has the change."""
    files_changed = Signal()
    finished = Signal(str, bool)
    """The arguments are a description, and whether it can be undone."""
    refused = Signal(str, object)
    """The arguments are a summary and the `Refusals`."""
    progressed = Signal(object)

    def __init__(
        self, service: CollectionService, tasks: TaskGroup, search: SearchController, selection: Selection
    ) -> None:
        self._service, self._tasks, self._search, self._selection = service, tasks, search, selection
        self._annotations = service.annotations
        self.target_album: str | None = None
        """The album that was last added to."""

    @property
    def shown_album(self) -> str | None:
        query = self._search.query
        return query.scope.name if isinstance(query.scope, AlbumFilter) and not query.is_ranked else None

    @property
    def can_reorder(self) -> bool:
        return self.shown_album is not None and self._search.query.sort_order is None

    def submit_edit(self, edit: Callable[[], str], *, affects_files: bool = False) -> None:
        """Run `edit`, which returns its description."""
        self._submit_write(lambda _: (edit(), ()), affects_files=affects_files)

    def set_rating(self, rating: int) -> None:
        self._edit_selection(lambda image_ids: self._annotations.set_rating(image_ids, rating))

    def set_flag(self, flag: str) -> None:
        self._edit_selection(lambda image_ids: self._annotations.set_flag(image_ids, flag))

    def toggle_keep(self) -> None:
        def invert_keep(image_ids: list[int]) -> str:
            details = self._annotations.read_details(image_ids[0])
            return self._annotations.set_keep(image_ids, not (details and details.keep))

        self._edit_selection(invert_keep)

    def pick_from_burst(self) -> None:
        if (image_id := self._selection.current_id) is not None:
            query = self._search.query
            self.submit_edit(lambda: self._annotations.pick_from_burst(image_id, query))

    def change_tags(self, added: Sequence[str] = (), removed: Sequence[str] = ()) -> None:
        self._edit_selection(lambda image_ids: self._annotations.change_tags(image_ids, added, removed))

    def add_to_album(self, name: str, image_ids: Sequence[int] | None = None) -> None:
        self.target_album = name
        if image_ids is None:
            self._edit_selection(lambda selected_ids: self._annotations.add_to_album(selected_ids, name))
        else:
            self.submit_edit(lambda: self._annotations.add_to_album(image_ids, name))

    def create_album(self, name: str) -> None:
        self.add_to_album(name, [])

    def remove_from_album(self) -> None:
        if name := self.shown_album:
            self._edit_selection(lambda image_ids: self._annotations.remove_from_album(image_ids, name))

    def move_in_album(self, position: int) -> None:
        """Put the selected members before the one that is shown at `position`, or at the end."""
        shown_ids = self._search.ranking.image_ids
        before_id = int(shown_ids[position]) if position < len(shown_ids) else None
        if self.can_reorder and (name := self.shown_album):
            self._edit_selection(
                lambda image_ids: self._annotations.add_to_album(image_ids, name, before_id, move=True)
            )

    def shift_in_album(self, step: int) -> None:
        """Move the selected members one place earlier or later. The album is read on the queue, for repeated keys."""

        def shift_members(image_ids: list[int]) -> str:
            context = self._service.load_context()
            member_ids = context.snapshot.image_ids[context.annotations.list_album_rows(name)]
            positions = np.flatnonzero(np.isin(member_ids, image_ids)).tolist() or [0]
            position = max(positions[0] - 1, 0) if step < 0 else positions[-1] + 2
            before_id = int(member_ids[position]) if position < len(member_ids) else None
            return self._annotations.add_to_album(image_ids, name, before_id, move=True)

        if self.can_reorder and (name := self.shown_album or ""):
            self._edit_selection(shift_members)

    def move_images(self, image_ids: Sequence[int], directory: Path | None) -> None:
        """Move files to `directory`, or to the trash for None."""
        snapshot = self._search.ranking.snapshot

        def move_files(task: TaskContext) -> tuple[str, Refusals]:
            images = filter(None, map(snapshot.find_record, image_ids))
            result = self._service.files.move_images([(image, directory) for image in images], task)
            return f"Moved {format_count(len(result.moved), 'picture')} to {directory or 'the trash'}", result.refused

        self._submit_write(move_files, affects_files=True)

    def write_sidecars(self, image_ids: Sequence[int] | None) -> None:
        def write_files(task: TaskContext) -> tuple[str, Refusals]:
            result = self._service.files.write_sidecars(image_ids, task)
            return f"Wrote {format_count(len(result.written), 'sidecar')}", result.refused

        self._submit_write(write_files, affects_files=True)

    def undo_change(self) -> None:
        def undo_and_describe(task: TaskContext) -> tuple[str, Refusals]:
            result = undo_operation(task)
            return format_undo_result(result), result.refused if result else ()

        self._submit_write(undo_and_describe, affects_files=True, can_undo=False)

    def _edit_selection(self, edit: Callable[[list[int]], str]) -> None:
        if image_ids := self._selection.image_ids:
            # The selection becomes the user's own, so that it no longer follows the best match.
            self._selection.changed_by_user.emit()
            self.submit_edit(lambda: edit(image_ids))

    def _submit_write(
        self, write: Callable[[TaskContext], tuple[str, Refusals]], *, affects_files: bool, can_undo: bool = True
    ) -> None:
        def write_and_reload(task: TaskContext) -> tuple[str, Refusals, bool]:
            revision = self._service.load_context().user_data.revision
            description, refusals = write(task)
            has_changed = self._service.load_context().user_data.revision != revision
            return description, refusals, has_changed or (affects_files and not refusals)

        def publish_result(result: tuple[str, Refusals, bool]) -> None:
            description, refusals, has_changed = result
            self.data_changed.emit()
            if affects_files:
                self.files_changed.emit()
            self.finished.emit(description, can_undo and has_changed)
            if refusals:
                self.refused.emit(description, refusals)

        self._tasks.submit_write(write_and_reload, publish_result, self.progressed.emit)


def format_undo_result(result: UndoResult | None) -> str:
    if result is None:
        return "There is nothing to undo"
    return f"{'Undone' if result.is_complete else 'Not fully undone'}: {result.description}"
