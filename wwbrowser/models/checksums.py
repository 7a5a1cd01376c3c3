"""The SHA-256 of model files, which is stored so that a file of gigabytes is read only when it has changed."""

import hashlib
import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from wwbrowser.core.app_directories import ensure_private_directory, get_data_directory

_DIRECTORY_NAME = "weights"


def compute_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def find_checksum(path: Path) -> str | None:
    """Return the checksum of `path`; if it is now unreadable, the last known one, or None."""
    try:
        stat = path.stat()
        return _get_checksum(path, f"{stat.st_size},{stat.st_mtime_ns},{stat.st_ctime_ns}", _get_record_path(path))
    except OSError:
        return _read_record(_get_record_path(path))[0] or None


@lru_cache
def _get_checksum(path: Path, signature: str, record_path: Path) -> str:
    checksum, recorded_signature = _read_record(record_path)
    if recorded_signature != signature:
        checksum = compute_checksum(path)
        with suppress(OSError):
            ensure_private_directory(_DIRECTORY_NAME)
            record_path.write_text(f"{checksum} {signature}")
    return checksum


def _get_record_path(path: Path) -> Path:
    return get_data_directory() / _DIRECTORY_NAME / hashlib.sha256(os.fsencode(path)).hexdigest()


def _read_record(record_path: Path) -> tuple[str, str]:
    with suppress(OSError):
        return record_path.read_text().partition(" ")[::2]
    return "", ""
