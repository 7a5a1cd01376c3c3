"""Moving of chosen images to a directory or to the trash, each verified against the index first."""

import os
from collections.abc import Sequence
from pathlib import Path

from wwbrowser.core.errors import PictureError
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.duplicates.attachments import DirectoryReader
from wwbrowser.fileops.operation import FileOperation, MoveResult, describe_file_error
from wwbrowser.fileops.steps import plan_trash_step
from wwbrowser.imaging.file_hash import compute_file_hash
from wwbrowser.index.file_records import FileStat
from wwbrowser.index.snapshot import ImageRecord


class PreconditionError(Exception):
    """A file cannot be moved safely. The message is shown to users."""


def move_images(
    moves: Sequence[tuple[ImageRecord, Path | None]],
    reader: DirectoryReader,
    operation: FileOperation,
    result: MoveResult,
    task: TaskContext,
) -> None:
    """Move each image to its directory, or to the trash for None. `result` survives an interruption."""
    for done_count, (image, directory) in enumerate(moves):
        task.report_progress(Stage.MOVING if directory else Stage.TRASHING, done_count, len(moves))
        path = image.path
        try:
            if protection := reader.find_protection_reason(path, is_symlink=path.is_symlink()):
                raise PreconditionError(f"it {protection}")
            check_unchanged(image, "it")
            if directory and directory.resolve() == path.parent.resolve():
                raise PreconditionError("it is in that folder already")
            if directory and path.is_symlink() and not path.readlink().is_absolute():
                raise PreconditionError("it is a relative link, which would then lead nowhere")
            move_with_companions(path, directory, reader.list_companions(path), operation, result)
        except PreconditionError as error:
            result.refused.append((path, str(error)))


def move_with_companions(
    path: Path, directory: Path | None, companions: dict[Path, bool], operation: FileOperation, result: MoveResult
) -> None:
    """`companions` says for each whether it is shared with an image that stays."""
    own_paths = [path, *(companion for companion, is_shared in companions.items() if not is_shared)]
    for own_path in own_paths:
        if not os.access(own_path.parent, os.W_OK):
            raise PreconditionError(f"the folder {own_path.parent.name} is read-only")
    try:
        if directory:
            steps = operation.plan_transfer("move", path, directory / path.name, companions)
        else:
            steps = list(map(plan_trash_step, own_paths))
        operation.run_steps(steps)
    except OSError as error:
        raise PreconditionError(describe_file_error(error)) from error
    result.add_steps(steps)


def check_unchanged(image: ImageRecord, subject: str, verified_stat: FileStat | None = None) -> FileStat:
    """Compare size, mtime and file hash, but not ctime, which moving one hard link changes for all of them."""
    try:
        stat = FileStat.from_stat(image.path.stat())
        is_unchanged = stat[:2] == (image.file_size, image.mtime_ns) and (
            stat == verified_stat or compute_file_hash(image.path) == image.file_hash
        )
    except PictureError:
        raise PreconditionError(f"{subject} cannot be read") from None
    except OSError:
        raise PreconditionError(f"{subject} is gone or offline") from None
    if not is_unchanged:
        raise PreconditionError(f"{subject} has changed since it was indexed")
    return stat
