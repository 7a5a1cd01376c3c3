"""The links between the catalog's entries and files, and their repair after files were renamed, moved or edited."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wwbrowser.core.typing import EntryId
from wwbrowser.index.file_records import get_inode
from wwbrowser.index.snapshot import IndexSnapshot


class LocationState(IntEnum):
    CURRENT = 0
    REPLACED = 1
    """Another picture has taken the path."""
    TRASHED = 2


class Location(NamedTuple):
    id: int | None
    entry_id: EntryId
    path: bytes
    file_hash: int
    pixel_hash: int
    capture_time: int
    inode: int
    state: int = LocationState.CURRENT


def describe_rows(snapshot: IndexSnapshot, rows: Sequence[int]) -> list[Location]:
    """Return a location for each row, without ids."""
    paths = snapshot.roots.list_absolute_paths(snapshot.paths[row] for row in rows)
    columns = (
        column[list(rows)].tolist() for column in (snapshot.file_hashes, snapshot.pixel_hashes, snapshot.capture_times)
    )
    return [
        Location(None, EntryId(0), os.fsencode(path), file_hash, pixel_hash, capture_time, _read_inode(path))
        for path, file_hash, pixel_hash, capture_time in zip(paths, *columns, strict=True)
    ]


def read_locations(connection: sqlite3.Connection) -> list[Location]:
    return list(map(Location._make, connection.execute("SELECT * FROM locations")))


def write_locations(connection: sqlite3.Connection, locations: Sequence[Location]) -> None:
    # Deleted first, since two files may have swapped their paths.
    connection.executemany("DELETE FROM locations WHERE id = ?", ((location.id,) for location in locations))
    connection.executemany(
        "INSERT INTO locations VALUES (?, ?, ?, ?, ?, ?, ?, ?)", sorted(locations, key=lambda item: item.id is None)
    )


def plan_relinking(locations: Sequence[Location], snapshot: IndexSnapshot) -> list[Location]:
    """Return the changed and the new locations for a snapshot that is up to date. No entry loses its last location."""
    taken_rows, rows_by_location, loose = set(), {}, []
    for location in locations:
        relative_path = snapshot.roots.find_relative_path(os.fsdecode(location.path))
        row = snapshot.find_row_by_path(relative_path) if relative_path else None
        if (
            row is not None
            and location.state == LocationState.CURRENT
            and snapshot.file_hashes[row] == location.file_hash
        ):
            taken_rows.add(row)
        else:
            rows_by_location[location] = row
    # Entries that have a file here need no second one.
    linked_entries = {location.entry_id for location in locations if location not in rows_by_location}
    candidates = defaultdict(list)
    for row in np.flatnonzero(np.isin(snapshot.pixel_hashes, [item.pixel_hash for item in rows_by_location])).tolist():
        candidates[int(snapshot.pixel_hashes[row])].append(row)
    for location, row in reversed(rows_by_location.items()):
        is_elsewhere = row is None and location.state == LocationState.CURRENT
        if not is_elsewhere or (location.pixel_hash in candidates and not os.path.lexists(location.path)):
            loose.append(location)
    changes: dict[Location, Location] = {}

    def link_row(location: Location, row: int) -> None:
        (linked,) = describe_rows(snapshot, [row])
        # Where a whole directory is missing, its drive may only be unplugged, so that location remains as well.
        directory = Path(os.fsdecode(location.path)).parent
        is_gone = rows_by_location[location] is not None or location.state or _has_entries(directory)
        changes[location] = linked._replace(id=location.id if is_gone else None, entry_id=location.entry_id)
        taken_rows.add(row)
        linked_entries.add(location.entry_id)

    # In descending order of certainty: the same file under another name, an edit in place, and the same picture.
    for location in loose:
        for row in candidates.get(location.pixel_hash, ()):
            if row not in taken_rows and snapshot.file_hashes[row] == location.file_hash:
                is_restored = row == rows_by_location[location] and os.path.lexists(location.path)
                if is_restored or 0 != location.inode == _read_inode(snapshot.get_path(row)):
                    link_row(location, row)
                    break
    for location in loose:
        row = rows_by_location[location]
        if location in changes or row is None or location.state != LocationState.CURRENT:
            continue
        times = location.capture_time, int(snapshot.capture_times[row])
        is_other_shot = all(times) and times[0] != times[1] and snapshot.pixel_hashes[row] != location.pixel_hash
        if row in taken_rows or is_other_shot:
            changes[location] = location._replace(state=LocationState.REPLACED)
        else:
            link_row(location, row)
    for location in loose:
        if location.entry_id not in linked_entries and location.state != LocationState.TRASHED:
            rows = [row for row in candidates.get(location.pixel_hash, ()) if row not in taken_rows]
            name = Path(os.fsdecode(location.path)).name
            if rows:
                link_row(
                    location,
                    max(
                        rows,
                        key=lambda row: (
                            snapshot.file_hashes[row] == location.file_hash,
                            snapshot.get_path(row).name == name,
                        ),
                    ),
                )
    return list(changes.values())


def _read_inode(path: str | Path) -> int:
    with suppress(OSError):
        return get_inode(os.stat(path))  # noqa: PTH116
    return 0


def _has_entries(directory: Path) -> bool:
    with suppress(OSError), os.scandir(directory) as entries:
        return next(entries, None) is not None
    return False
