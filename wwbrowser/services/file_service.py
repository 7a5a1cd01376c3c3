"""The use cases that move the collection's files or write beside them. Each is one operation, which can be undone."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wwbrowser.catalog.user_data import Kind
from wwbrowser.core.errors import CancelledError
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.typing import EntryId, ImageId
from wwbrowser.duplicates.attachments import DirectoryReader
from wwbrowser.duplicates.groups import Duplicates, MatchKind
from wwbrowser.fileops.move import move_images
from wwbrowser.fileops.operation import FileOperation, MoveResult, describe_file_error, start_operation
from wwbrowser.fileops.steps import plan_write
from wwbrowser.fileops.trash import remove_duplicates
from wwbrowser.fileops.trash_planner import plan_trash
from wwbrowser.imaging.metadata.details import REJECTED_RATING, parse_details
from wwbrowser.imaging.metadata.tags import Tags
from wwbrowser.imaging.reader import MAX_SIDECAR_BYTES, read_details
from wwbrowser.index.registry import erase_removed_images
from wwbrowser.index.snapshot import ImageRecord
from wwbrowser.search.context import SearchContext
from wwbrowser.services.index_service import IndexService
from wwbrowser.services.library import open_catalog


@dataclass
class SidecarResult:
    written: list[Path] = field(default_factory=list)
    refused: list[tuple[Path, str]] = field(default_factory=list)


class FileService:
    """For a move, the directory None is the trash. Cancelling one keeps its result."""

    def __init__(self, index_service: IndexService) -> None:
        self._index_service = index_service

    def move_images(self, moves: Sequence[tuple[ImageRecord, Path | None]], task: TaskContext) -> MoveResult:
        directories = {directory for _, directory in moves}
        destination = "their labels' folders" if len(directories) > 1 else next(iter(directories), None)
        return self._run_move(
            destination, lambda reader, operation, result: move_images(moves, reader, operation, result, task), task
        )

    def remove_duplicates(
        self, duplicates: Duplicates, removed_ids: Collection[ImageId], task: TaskContext, directory: Path | None = None
    ) -> MoveResult:
        return self._run_move(
            directory,
            lambda reader, operation, result: remove_duplicates(
                duplicates, removed_ids, directory, reader, operation, result, task
            ),
            task,
        )

    def remove_duplicate_paths(
        self, paths: Sequence[Path], level: MatchKind, task: TaskContext, directory: Path | None = None
    ) -> MoveResult:
        service = self._index_service
        plan = service.run_operation(lambda _: plan_trash(service.refresh_context(), paths, level, task))
        result = self.remove_duplicates(plan.duplicates, plan.removed_ids, task, directory)
        result.refused += plan.refused
        return result

    def write_sidecars(self, image_ids: Sequence[int] | None, task: TaskContext) -> SidecarResult:
        """Write the user's ratings, rejects and tags of the images, or of all for None, to their XMP sidecars."""
        context, result = self._index_service.load_context(), SidecarResult()
        context.user_data.check_available()
        snapshot, entry_ids = context.snapshot, context.annotations.entry_ids
        is_chosen = np.isin(snapshot.image_ids, snapshot.image_ids if image_ids is None else image_ids)
        rows, reader = np.flatnonzero(is_chosen & (entry_ids > 0)).tolist(), DirectoryReader(snapshot.roots)
        sidecar_tags: dict[str, dict[EntryId, int | None]] = {}
        with open_catalog() as catalog, start_operation(catalog.journal, "Write the sidecars of") as operation:
            try:
                for done_count, row in enumerate(rows):
                    task.report_progress(Stage.WRITING_SIDECARS, done_count, len(rows))
                    for name, value in _write_sidecar(context, row, reader, operation, result).items():
                        sidecar_tags.setdefault(name, {})[EntryId(int(entry_ids[row]))] = value
            finally:
                if result.written:
                    with catalog.edit_annotations("", operation.operation_id) as editor:
                        for name, values in sidecar_tags.items():
                            editor.set_values(Kind.SIDECAR_TAG, name, values)
        self._index_service.expire_scan()
        return result

    def _run_move(
        self,
        destination: Path | str | None,
        move: Callable[[DirectoryReader, FileOperation, MoveResult], None],
        task: TaskContext,
    ) -> MoveResult:
        service, result = self._index_service, MoveResult()
        context = service.load_context()
        # Without the catalog, the files that must stay are unknown.
        context.user_data.check_available()

        def forget_trashed_images(context: SearchContext) -> None:
            paths = list(filter(None, map(service.roots.find_relative_path, result.moved)))
            context.reader.index.images.remove_paths(paths)
            erase_removed_images(context.reader.index, service.roots, paths)
            service.refresh_context()

        try:
            with (
                open_catalog() as catalog,
                start_operation(catalog.journal, "Move", f" to {destination or 'the trash'}") as operation,
            ):
                move(DirectoryReader(service.roots, context.user_data), operation, result)
        except CancelledError:
            if not task.token.is_cancelled:
                raise
        finally:
            service.expire_scan()
            # A file that was moved to a directory is recognised there by the next update, and keeps its descriptors.
            if result.moved and not destination:
                service.run_operation(forget_trashed_images)
        return result


def _write_sidecar(
    context: SearchContext, row: int, reader: DirectoryReader, operation: FileOperation, result: SidecarResult
) -> dict[str, int | None]:
    """Return the changes to the image's `SIDECAR_TAG` annotations."""
    from wwbrowser.fileops.sidecars import choose_sidecar_path, edit_sidecar

    annotations, image_path = context.annotations, context.snapshot.get_path(row)
    tags, written_tags = (annotations.list_names(kind, row) for kind in (Kind.TAG, Kind.SIDECAR_TAG))
    rating = None
    if annotations.list_names(Kind.RATING, row) or annotations.list_names(Kind.FLAG, row):
        rating = REJECTED_RATING if annotations.flags[row] < 0 else int(annotations.ratings[row])
    removed_tags = [name for name in written_tags if name not in tags]
    path = choose_sidecar_path(image_path, reader.list_companions(image_path))
    try:
        if protection := reader.find_protection_reason(image_path, is_symlink=False):
            raise ValueError(f"its picture {protection}")
        if (has_sidecar := path.exists()) and path.stat().st_size > MAX_SIDECAR_BYTES:
            raise ValueError(f"it is larger than {MAX_SIDECAR_BYTES // 10**6} MB")
        previous_data, details = path.read_bytes() if has_sidecar else None, read_details(image_path, [path])
        known_keywords = {keyword.casefold() for keyword in details.keywords}
        added_tags = [name for name in tags if name.casefold() not in known_keywords]
        if not (added_tags or removed_tags or rating not in (None, details.rating or 0)):
            return {}
        # A sidecar's keywords replace those in the file, so a sidecar without any takes them over.
        has_keywords = bool(parse_details(Tags(), [previous_data or b""]).keywords)
        keywords = [*(() if has_keywords or not added_tags else details.keywords), *added_tags]
        if (data := edit_sidecar(previous_data, rating, keywords, removed_tags)) is None or data == previous_data:
            return {}
        operation.run_steps([plan_write(path, previous_data, data)], data)
    except (OSError, ValueError) as error:
        result.refused.append((path, describe_file_error(error) if isinstance(error, OSError) else str(error)))
        return {}
    result.written.append(path)
    return dict.fromkeys(added_tags, 1) | dict.fromkeys(removed_tags)
