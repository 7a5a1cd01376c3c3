"""Removal of copies to the trash or a directory. Nothing is deleted, and every group retains an unchanged file."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.typing import ImageId
from wwbrowser.duplicates.attachments import DirectoryReader, find_unique_recording
from wwbrowser.duplicates.groups import DuplicateFile, Duplicates, MatchKind, can_replace
from wwbrowser.fileops.move import PreconditionError, check_unchanged, move_with_companions
from wwbrowser.fileops.operation import FileOperation, MoveResult
from wwbrowser.fileops.steps import have_same_bytes
from wwbrowser.index.file_records import FileStat

_MAX_SYMLINK_DEPTH = 40  # the operating system's own limit
_WINDOWS_PREFIXES = {"\\\\?\\UNC\\": "\\\\", "\\\\?\\": ""}


def remove_duplicates(
    duplicates: Duplicates,
    removed_ids: Collection[ImageId],
    output_directory: Path | None,
    reader: DirectoryReader,
    operation: FileOperation,
    result: MoveResult,
    task: TaskContext,
) -> None:
    """Move the files with `removed_ids` to the trash, or below `output_directory` with their relative paths.

    Each is recorded in `result`, which survives an interruption.
    """
    done = 0
    for files in duplicates.groups:
        if not (removed_files := [file for file in files if file.image_id in removed_ids]):
            continue
        verifier = _RemovalVerifier([file for file in files if file.image_id not in removed_ids], reader)
        # Symlinks are moved before their targets, since a dangling one cannot be verified.
        for file in sorted(removed_files, key=lambda file: -len(resolve_symlink_chain(file.path))):
            task.report_progress(Stage.MOVING if output_directory else Stage.TRASHING, done, len(removed_ids))
            done += 1
            directory = output_directory and (output_directory / file.image.relative_path).parent
            try:
                move_with_companions(file.path, directory, verifier.verify_file(file), operation, result)
            except PreconditionError as error:
                verifier.protect_symlink_chain(file)
                result.refused.append((file.path, str(error)))


class _RemovalVerifier:
    """The preconditions of removing files from one group, checked against the current file system."""

    def __init__(self, retained_files: list[DuplicateFile], reader: DirectoryReader) -> None:
        self._retained_files, self._reader = retained_files, reader
        self._verified_stats: dict[ImageId, FileStat] = {}
        self._dependants: dict[Path, str] = {}
        """By each real path in the symlink chain of a retained file: that file's relative path."""
        for file in retained_files:
            self.protect_symlink_chain(file)

    def protect_symlink_chain(self, file: DuplicateFile) -> None:
        self._dependants.update(dict.fromkeys(resolve_symlink_chain(file.path), file.image.relative_path))

    def verify_file(self, file: DuplicateFile) -> dict[Path, bool]:
        """Raise PreconditionError unless the file can go, and return its companions; see `list_companions`."""
        path, reference = file.path, file.reference or file.image
        if protection := self._reader.find_protection_reason(path, is_symlink=path.is_symlink()):
            raise PreconditionError(f"it {protection}")
        replacements = [other for other in self._retained_files if _can_replace_path(other.path, path)]
        if not replacements:
            raise PreconditionError("no real file of its group would be left")
        # Prefer the reference, then a file with the same bytes; otherwise the caller has chosen what to retain.
        retained = min(replacements, key=lambda f: (f.image != reference, f.image.file_hash != reference.file_hash))
        self._check_unchanged(file, "it")
        self._check_unchanged(retained, f"the file to keep, {retained.image.relative_path},")
        if dependant := self._dependants.get(resolve_symlink_chain(path)[0]):
            raise PreconditionError(f"{dependant} stays, and leads to this very file")
        if _is_same_directory_entry(path, retained.path):
            raise PreconditionError("it is the file to keep, reached by another way")
        attachments, retained_attachments = map(self._reader.find_attachments, (path, retained.path))
        if file.is_redundant and retained.image == reference:
            # A sidecar may have been written since the review.
            if reason := attachments.describe_exclusive_item(retained_attachments):
                raise PreconditionError(f"it {reason}")
            if file.match is MatchKind.IDENTICAL and not have_same_bytes(path, retained.path):
                raise PreconditionError("its bytes differ from those of the file to keep")
        companions = self._reader.list_companions(path)
        own_companions = (companion for companion, is_shared in companions.items() if not is_shared)
        if recording := find_unique_recording(own_companions, retained_attachments):
            raise PreconditionError(f"it belongs with {recording.name}, of which no copy would be left")
        return companions

    def _check_unchanged(self, file: DuplicateFile, subject: str) -> None:
        self._verified_stats[file.image_id] = check_unchanged(
            file.image, subject, self._verified_stats.get(file.image_id)
        )


def _is_same_directory_entry(path: Path, other: Path) -> bool:
    """Detect two paths of one entry, as a second mount or a case-insensitive file system produces."""
    try:
        stat = path.lstat()
        if not stat.st_ino:  # Some network drives have no inodes.
            return resolve_symlink_chain(path)[0] == resolve_symlink_chain(other)[0]
        return os.path.samestat(stat, other.lstat()) and (
            stat.st_nlink < 2 or (path.name.casefold() == other.name.casefold() and path.parent.samefile(other.parent))
        )
    except OSError:
        raise PreconditionError("it is gone or offline") from None


def resolve_symlink_chain(path: Path) -> list[Path]:
    """Return `path` and the target of each symlink in turn, with their directories resolved."""
    chain = [Path(os.path.realpath(path.parent), path.name)]
    # readlink raises OSError for a non-symlink, or ValueError for another kind of Windows reparse point.
    with suppress(OSError, ValueError):
        while len(chain) < _MAX_SYMLINK_DEPTH:
            target = chain[-1].parent / _strip_windows_prefix(os.readlink(chain[-1]))  # noqa: PTH115
            chain.append(Path(os.path.realpath(target.parent), target.name))
    return chain


def _strip_windows_prefix(target: str) -> str:
    """Convert a symlink target from Windows' extended-length form, which compares unequal to the plain path."""
    prefix = next((prefix for prefix in _WINDOWS_PREFIXES if target.startswith(prefix)), None)
    return _WINDOWS_PREFIXES[prefix] + target.removeprefix(prefix) if prefix else target


def _can_replace_path(retained_path: Path, removed_path: Path) -> bool:
    retained_depth, removed_depth = (len(resolve_symlink_chain(path)) for path in (retained_path, removed_path))
    return can_replace(retained_is_symlink=retained_depth > 1, removed_is_symlink=removed_depth > 1)
