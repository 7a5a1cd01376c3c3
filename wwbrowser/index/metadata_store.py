"""Key-value metadata of the index as a whole."""

import json
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from enum import StrEnum, auto
from pathlib import Path
from typing import Any

from wwbrowser.core.roots import Roots
from wwbrowser.core.sqlite import Store
from wwbrowser.index.file_records import DirectoryState, DirectoryStates


class MetadataKey(StrEnum):
    """The keys of the metadata table. They are stored, so a rename needs a migration."""

    ROOT_DIRECTORY = auto()
    ROOTS = auto()
    REVISION = auto()
    DECODERS = auto()
    EXTRACTOR_VERSIONS = auto()
    IS_UPDATE_INCOMPLETE = auto()


class MetadataStore(Store):
    def get_value(self, key: MetadataKey) -> Any:
        return self._database.fetch_value("SELECT value FROM metadata WHERE key = ?", key)

    def set_value(self, key: MetadataKey, value: object) -> None:
        if self.get_value(key) != value:
            with self._database.open_write_transaction() as connection:
                connection.execute("REPLACE INTO metadata VALUES (?, ?)", (key, value))

    def get_roots(self) -> Roots | None:
        with self._database.open_read_transaction() as connection:
            return read_roots(connection)

    def get_revision(self) -> int:
        """Return a counter that increases with every change to the images or their descriptors."""
        with self._database.open_read_transaction() as connection:
            return read_revision(connection)

    def read_directory_states(self, descriptor_keys: Iterable[str], decoders: str) -> DirectoryStates:
        """Return the directories as an update left them with these descriptors; none if the index has changed since."""
        query = "SELECT directory_states.* FROM scan_states, directory_states WHERE (descriptor_keys, state) = (?, ?)"
        with self._database.open_read_transaction() as connection:
            rows = connection.execute(query, _encode_scan_state(connection, descriptor_keys, decoders))
            return {os.fsdecode(row[0]): DirectoryState._make(row[1:]) for row in rows}

    def write_directory_states(self, descriptor_keys: Iterable[str], decoders: str, states: DirectoryStates) -> None:
        """Record that every file of `states` has these descriptors. Only the rows that differ are written."""
        rows = {(os.fsencode(path), *state) for path, state in states.items()}
        with self._database.open_write_transaction() as connection:
            scan_state = _encode_scan_state(connection, descriptor_keys, decoders)
            connection.execute("DELETE FROM scan_states WHERE state != ?", scan_state[1:])
            connection.execute("REPLACE INTO scan_states VALUES (?, ?)", scan_state)
            stored = set(connection.execute("SELECT * FROM directory_states"))
            connection.executemany("DELETE FROM directory_states WHERE path = ?", (row[:1] for row in stored - rows))
            connection.executemany("INSERT INTO directory_states VALUES (?, ?, ?)", rows - stored)


def _encode_scan_state(
    connection: sqlite3.Connection, descriptor_keys: Iterable[str], decoders: str
) -> tuple[str, str]:
    return json.dumps(sorted(descriptor_keys)), f"{read_revision(connection)} {decoders}"


def read_revision(connection: sqlite3.Connection) -> int:
    query = "SELECT ifnull(max(value), 0) FROM metadata WHERE key = ?"
    return connection.execute(query, (MetadataKey.REVISION,)).fetchone()[0]


def increment_revision(connection: sqlite3.Connection) -> None:
    statement = "INSERT INTO metadata VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1"
    connection.execute(statement, (MetadataKey.REVISION,))


def read_roots(connection: sqlite3.Connection) -> Roots | None:
    keys = MetadataKey.ROOT_DIRECTORY, MetadataKey.ROOTS
    match connection.execute("SELECT key, value FROM metadata WHERE key IN (?, ?)", keys).fetchone():
        case (MetadataKey.ROOT_DIRECTORY, directory):
            return Roots.from_directories(Path(os.fsdecode(directory)))
        case (_, text):
            items, is_library = json.loads(text)
            return Roots(tuple((name, Path(directory)) for name, directory in items), is_library)
    return None


def write_roots(connection: sqlite3.Connection, roots: Roots) -> None:
    row: tuple[str, object] = MetadataKey.ROOTS, json.dumps([roots.items, roots.is_library], default=str)
    if roots.single_directory:
        row = MetadataKey.ROOT_DIRECTORY, os.fsencode(roots.single_directory)
    connection.execute("REPLACE INTO metadata VALUES (?, ?)", row)


def peek_roots(path: Path) -> Roots | None:
    """Return the roots of an index of any version without migrating it, or None if it is unreadable."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as connection:
        if connection.execute("PRAGMA user_version").fetchone()[0] > 1:
            return read_roots(connection)
        for (directory,) in connection.execute("SELECT value FROM meta WHERE key = 'folder'"):
            return Roots.from_directories(Path(os.fsdecode(directory)))
    return None
