"""Typed storage of arrays that are derived from the whole collection. The field names are the stored format."""

import io
import json
import sqlite3
from collections.abc import Callable
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from wwbrowser.core.errors import CorruptIndexError
from wwbrowser.core.sqlite import Database
from wwbrowser.core.typing import Floats, Integers
from wwbrowser.index.row_patches import Arrays, apply_patches, create_patch

_ROWID_QUERY = "SELECT rowid FROM artifacts WHERE (kind, name, descriptor_keys) = (?, ?, ?)"
# Past these limits the patches would slow down loading, and the artifact is rewritten.
_MAX_PATCH_COUNT, _MAX_PATCHED_FRACTION = 300, 0.25
_MIN_PATCHED_BYTES = 50_000


class ArtifactKey(NamedTuple):
    name: str = ""
    descriptor_keys: tuple[str, ...] = ()
    """The descriptors that the artifact was computed from. It is deleted with them."""


class StoredLayout(NamedTuple):
    image_ids: Integers
    xy: Floats
    stress: float
    change_budget: int
    """The number of additions and removals that may still be applied before the layout is recomputed."""


class StoredDuplicatePairs(NamedTuple):
    """The state of the duplicate search. Images are identified by pixel hash."""

    searched_hashes: Integers
    candidate_pairs: Integers
    """Pairs of hashes (n, 2)."""
    verified_pairs: Integers
    """Rows (n, 3) of two hashes and a flag, which is 1 if the thumbnails match."""


class _Stored(NamedTuple):
    version: int
    base: Arrays
    patches: list[Arrays]


class _BlobFile(io.RawIOBase):
    """A blob as a file, so that it need not be in memory beside its arrays."""

    def __init__(self, blob: sqlite3.Blob) -> None:
        self._blob = blob

    def read(self, size: int = -1, /) -> bytes:
        return self._blob.read(size)

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._blob.seek(offset, whence)
        return self._blob.tell()


class ArtifactStore[T: NamedTuple]:
    """The artifacts of one kind, each a named tuple of arrays."""

    def __init__(self, database: Database, kind: str, artifact_type: Callable[..., T]) -> None:
        self._database, self._kind, self._artifact_type = database, kind, artifact_type

    def has_artifact(self, key: ArtifactKey) -> bool:
        return bool(self._database.fetch_rows(_ROWID_QUERY, *self._encode_key(key)))

    def load_artifact(self, key: ArtifactKey) -> T | None:
        with self._database.open_read_transaction() as connection:
            stored = self._read_stored(connection, key)
        return self._artifact_type(**apply_patches(stored.base, stored.patches)) if stored else None

    def save_artifact(self, key: ArtifactKey, artifact: T) -> None:
        """Store `artifact` under `key`: as a patch, if it has rows by image id and few of them have changed."""
        arrays = {name: np.asarray(value) for name, value in artifact._asdict().items()}
        with self._database.open_write_transaction() as connection:
            if "image_ids" not in arrays or not self._write_patch(connection, key, arrays):
                self.write_whole(connection, key, arrays)

    def write_whole(self, connection: sqlite3.Connection, key: ArtifactKey, arrays: Arrays) -> None:
        connection.execute(
            "REPLACE INTO artifacts VALUES (NULL, ?, ?, ?, ?)", (*self._encode_key(key), _pack_arrays(arrays))
        )

    def read_whole(self, connection: sqlite3.Connection, key: ArtifactKey) -> T | None:
        """Read, within the caller's transaction, an artifact of a kind that is never patched."""
        return self._artifact_type(**stored.base) if (stored := self._read_stored(connection, key)) else None

    def get_version(self) -> tuple[int, int]:
        """Return a value that changes whenever an artifact of this kind is saved."""
        query = (
            "SELECT ifnull(max(a.version), 0), ifnull(max(p.version), 0) FROM artifacts AS a "
            "LEFT JOIN artifact_patches AS p ON artifact_version = a.version WHERE kind = ?"
        )
        return self._database.fetch_rows(query, self._kind)[0]

    def prune_combinations(self, max_count: int) -> None:
        """Of the artifacts that combine several methods, delete all but the `max_count` most recently saved."""
        with self._database.open_write_transaction() as connection:
            connection.execute(
                "DELETE FROM artifacts WHERE version IN (SELECT version FROM artifacts "
                "WHERE kind = ? AND json_array_length(descriptor_keys) > 1 ORDER BY version DESC LIMIT -1 OFFSET ?)",
                (self._kind, max_count),
            )

    def _write_patch(self, connection: sqlite3.Connection, key: ArtifactKey, arrays: Arrays) -> bool:
        """Return False, with nothing written, if the artifact is better rewritten."""
        size_bytes = sum(array.nbytes for array in arrays.values())
        stored = self._read_stored(connection, key) if size_bytes >= _MIN_PATCHED_BYTES else None
        if stored is None or len(stored.patches) >= _MAX_PATCH_COUNT:
            return False
        if len(base_ids := stored.base["image_ids"]) < (1 - _MAX_PATCHED_FRACTION) * len(arrays["image_ids"]):
            return False
        patch = create_patch(base_ids, apply_patches(stored.base, stored.patches), arrays)
        if (
            sum(array.nbytes for item in (*stored.patches, patch) for array in item.values())
            > _MAX_PATCHED_FRACTION * size_bytes
        ):
            return False
        connection.execute("INSERT INTO artifact_patches VALUES (NULL, ?, ?)", (stored.version, _pack_arrays(patch)))
        return True

    def _read_stored(self, connection: sqlite3.Connection, key: ArtifactKey) -> _Stored | None:
        if (row := connection.execute(_ROWID_QUERY, self._encode_key(key)).fetchone()) is None:
            return None
        query = "SELECT arrays FROM artifact_patches WHERE artifact_version = ? ORDER BY version"
        try:
            with connection.blobopen("artifacts", "arrays", row[0], readonly=True) as blob:
                base = dict(np.load(_BlobFile(blob)))
            return _Stored(
                row[0], base, [dict(np.load(io.BytesIO(data))) for (data,) in connection.execute(query, row)]
            )
        except (BadZipFile, ValueError, EOFError) as error:
            raise CorruptIndexError(f"The index {self._database.path} is damaged: {error}") from error

    def _encode_key(self, key: ArtifactKey) -> tuple[str, str, str]:
        return self._kind, key.name, json.dumps(key.descriptor_keys)


def _pack_arrays(arrays: Arrays) -> memoryview:
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    return buffer.getbuffer()
