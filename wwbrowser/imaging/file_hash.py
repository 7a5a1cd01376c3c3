"""The file hash, which identifies a file by its bytes."""

import hashlib
from pathlib import Path

import xxhash

from wwbrowser.core.errors import PictureError


def compute_file_hash(path: Path) -> int:
    """Return the top 63 bits of the XXH3-64 hash of the file."""
    try:
        with path.open("rb", buffering=0) as stream:
            return int.from_bytes(hashlib.file_digest(stream, xxhash.xxh3_64).digest()) >> 1
    except OSError as error:
        raise PictureError(path, f"it cannot be read ({error.strerror})", is_transient=True) from error
