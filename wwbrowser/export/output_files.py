"""Atomic writing of output files. Without `overwrite`, only an unchanged earlier export may be replaced."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from wwbrowser.core.app_directories import ensure_private_directory, get_data_directory
from wwbrowser.core.errors import InputError
from wwbrowser.fileops.temporary_files import create_temporary_file, flush_to_disk

TABLE_SUFFIXES, FIGURE_SUFFIXES = (".csv", ".json"), (".png", ".svg", ".pdf")
ALL_SUFFIXES = TABLE_SUFFIXES + FIGURE_SUFFIXES
# Contains an empty marker file per export, named by its SHA-256, since CSV and JSON have no metadata field.
_MARKER_DIRECTORY = "exports"


def check_output_file(path: Path, suffixes: Sequence[str] = ALL_SUFFIXES, *, overwrite: bool = False) -> None:
    """Raise InputError unless `path` may be written. Call it before long computations too, to fail early."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in one of {', '.join(suffixes)}")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file")
    if path.exists() and not overwrite and not _get_marker_path(path).exists():
        raise InputError(
            f"{path} exists, and wwbrowser did not write it as it is now. "
            "Choose another name, or replace it with --force (overwrite=True)"
        )


def check_output_directory(directory: Path, patterns: Sequence[str], *, overwrite: bool = False) -> None:
    """Raise InputError unless the files that match the glob `patterns` may be written in `directory`."""
    if directory.exists() and not directory.is_dir():
        raise InputError(f"{directory} is a file, not a folder")
    if not directory.parent.is_dir():
        raise InputError(f"{directory}: the folder {directory.parent} does not exist")
    for pattern in patterns:
        for path in directory.glob(pattern):
            check_output_file(path, [path.suffix.lower()], overwrite=overwrite)


@contextmanager
def replace_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path, whose file replaces `path` if the block ends without an exception."""
    # A symbolic link is followed, as open() would do.
    target = Path(os.path.realpath(path))
    with create_temporary_file(target) as temporary_path:
        yield temporary_path
        flush_to_disk(temporary_path)
        if target.exists():
            with suppress(OSError):
                shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
    # Without the marker, the next export only requires --force.
    with suppress(OSError):
        ensure_private_directory(_MARKER_DIRECTORY)
        _get_marker_path(target).touch()


def write_text_file(path: Path, text: str) -> None:
    with replace_file(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8", errors="surrogateescape", newline="")


def _get_marker_path(path: Path) -> Path:
    with path.open("rb") as file:
        return get_data_directory() / _MARKER_DIRECTORY / hashlib.file_digest(file, "sha256").hexdigest()
