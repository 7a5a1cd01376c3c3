"""Temporary files for atomic writes."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wwbrowser.core.errors import OutputError, WWBrowserError


@contextmanager
def create_temporary_file(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside `target`, and delete it on exit. An OSError becomes an OutputError for `target`."""
    temporary_path = target.with_name(f".wwbrowser-{secrets.token_hex(6)}.tmp")
    try:
        yield temporary_path
    except OSError as error:
        if isinstance(error, WWBrowserError):
            raise
        raise OutputError(f"{target} cannot be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def flush_to_disk(path: Path) -> None:
    """Sync `path`, since a full disk or an exceeded quota may be reported only then."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())
