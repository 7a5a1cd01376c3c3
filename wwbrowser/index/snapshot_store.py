"""The stored snapshot of a large index, which loads several times faster than the table, and its change log."""

import os
import sqlite3
from bisect import bisect_left

import numpy as np

from wwbrowser.core.roots import Roots
from wwbrowser.core.sqlite import Database, Store, parse_integer_list
from wwbrowser.core.typing import Integers
from wwbrowser.index.artifact_store import ArtifactKey, ArtifactStore
from wwbrowser.index.metadata_store import read_revision, read_roots
from wwbrowser.index.snapshot import IndexSnapshot, StoredSnapshot, get_path_sort_key

_COLUMNS = (
    *("id", "ifnull(asset_id, id)", "file_size", "mtime_ns", "file_hash", "pixel_hash", "width", "height"),
    *("capture_time", "capture_time_utc", "mean_colour", "rating"),
)
# Merging a changed image costs about as much as reading this many from the table.
_IMAGES_PER_CHANGE = 25
_MAX_CHANGE_COUNT = 500


class SnapshotStore(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._artifacts = ArtifactStore(database, "snapshot", StoredSnapshot)

    def load_snapshot(self) -> IndexSnapshot:
        with self._database.open_read_transaction() as connection:
            if (stored := self._artifacts.read_whole(connection, ArtifactKey())) is None:
                return _read_images(connection, "images")
            (id_list,) = connection.execute("SELECT group_concat(image_id) FROM image_changes").fetchone()
            if len(changed_ids := parse_integer_list(id_list)) * _IMAGES_PER_CHANGE > stored.columns.shape[1]:
                return _read_images(connection, "images")
            changed = _read_images(connection, "image_changes CROSS JOIN images ON id = image_id")
        paths, columns = os.fsdecode(stored.paths.tobytes()).split("\0"), stored.columns
        if len(changed_ids):
            paths, columns = _merge_changes(paths, columns, changed_ids, changed)
        return IndexSnapshot(changed.roots, changed.revision, paths, *columns)

    def save_snapshot(self, snapshot: IndexSnapshot) -> None:
        """Store a non-empty snapshot and clear the log, unless the log is short or the snapshot is stale."""
        change_count = self._database.fetch_value("SELECT count(*) FROM image_changes")
        if change_count <= min(_MAX_CHANGE_COUNT, len(snapshot) // _IMAGES_PER_CHANGE) and self._artifacts.has_artifact(
            ArtifactKey()
        ):
            return
        paths = np.frombuffer(os.fsencode("\0".join(snapshot.paths)), np.uint8)
        with self._database.open_write_transaction() as connection:
            if read_revision(connection) == snapshot.revision:
                self._artifacts.write_whole(
                    connection, ArtifactKey(), StoredSnapshot(paths, np.array(snapshot.columns))._asdict()
                )
                connection.execute("DELETE FROM image_changes")


def _read_images(connection: sqlite3.Connection, source: str) -> IndexSnapshot:
    # One row of concatenated columns: fetching 100,000 rows would hold the GIL long enough to stall the window.
    columns = ", ".join(f"group_concat({column})" for column in _COLUMNS)
    paths, *integer_lists = connection.execute(
        f"SELECT CAST(group_concat(path, '//') AS BLOB), {columns} "
        f"FROM (SELECT images.* FROM {source} ORDER BY sort_key, path LIMIT -1)"
    ).fetchone()
    roots, paths = read_roots(connection) or Roots(), os.fsdecode(paths).split("//") if paths else []
    return IndexSnapshot(roots, read_revision(connection), paths, *map(parse_integer_list, integer_lists))


def _merge_changes(
    paths: list[str], columns: Integers, changed_ids: Integers, changed: IndexSnapshot
) -> tuple[list[str], Integers]:
    """Remove the rows of `changed_ids`, and insert those of `changed` in path order."""

    def get_order_key(path: str) -> tuple[bytes, bytes]:
        return get_path_sort_key(path), os.fsencode(path)

    positions = [bisect_left(paths, get_order_key(path), key=get_order_key) for path in changed.paths]
    order = np.insert(np.arange(len(paths)), positions, len(paths) + np.arange(len(changed)))
    order = order[np.r_[~np.isin(columns[0], changed_ids), np.ones(len(changed), bool)][order]]
    all_paths = np.array(paths + changed.paths, object)
    return all_paths[order].tolist(), np.hstack([columns, changed.columns]).take(order, axis=1)
