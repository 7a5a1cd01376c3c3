"""The catalog's file and its schema, as one migration for each format version."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from wwbrowser.core.app_directories import ensure_private_directory, get_data_directory
from wwbrowser.core.errors import StorageError
from wwbrowser.core.sqlite import Database


def _create_version_1(connection: sqlite3.Connection) -> None:
    connection.executescript("""
        CREATE TABLE revision (value INTEGER NOT NULL);
        INSERT INTO revision VALUES (0);
        -- The files of each entry, by absolute path. `state` is a LocationState.
        CREATE TABLE locations (
            id INTEGER PRIMARY KEY,
            entry_id INTEGER NOT NULL,
            path BLOB NOT NULL,
            file_hash INTEGER NOT NULL,
            pixel_hash INTEGER NOT NULL,
            capture_time INTEGER NOT NULL,
            inode INTEGER NOT NULL,
            state INTEGER NOT NULL
        );
        CREATE UNIQUE INDEX current_locations ON locations (path) WHERE state = 0;
        CREATE TABLE annotations (
            kind TEXT NOT NULL,
            name TEXT NOT NULL,
            entry_id INTEGER NOT NULL,
            value NOT NULL,
            PRIMARY KEY (kind, name, entry_id)
        ) WITHOUT ROWID;
        -- `inverse` is the JSON of the annotations' previous values.
        CREATE TABLE operations (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            description TEXT NOT NULL,
            inverse TEXT NOT NULL DEFAULT '[]',
            is_undoing INTEGER NOT NULL DEFAULT 0
        );
        -- One picture with its companions. `steps` is the JSON of their FileSteps.
        CREATE TABLE file_groups (
            id INTEGER PRIMARY KEY,
            operation_id INTEGER NOT NULL REFERENCES operations ON DELETE CASCADE,
            steps TEXT NOT NULL,
            is_done INTEGER NOT NULL DEFAULT 0
        );
        CREATE INDEX file_groups_by_operation ON file_groups (operation_id);
        CREATE INDEX unfinished_file_groups ON file_groups (id) WHERE NOT is_done
    """)


MIGRATIONS = (_create_version_1,)


def get_catalog_path() -> Path:
    return get_data_directory() / "catalog" / "catalog.sqlite"


class CatalogDatabase(Database):
    """A commit is on the disk when it returns, and a damaged file is left as it is."""

    title = "catalog of ratings, tags and albums"
    synchronous = "FULL"

    def __init__(self) -> None:
        try:
            ensure_private_directory(get_catalog_path().parent.name)
        except OSError as error:
            raise StorageError(
                f"The {self.title} cannot be stored in {get_data_directory()}: {error.strerror}"
            ) from error
        super().__init__(get_catalog_path(), MIGRATIONS)

    def _create_corruption_error(self, cause: str) -> StorageError:
        return StorageError(
            f"The {self.title} {self.path} is damaged ({cause}), and is left as it is. "
            "Restore it from a backup, or move it away to start a new one"
        )

    def _prepare_migration(self, connection: sqlite3.Connection, version: int) -> None:
        # The first backup is never overwritten: another process may have migrated the file by now.
        if not (path := self.path.with_suffix(f".version-{version}.backup")).exists():
            with closing(sqlite3.connect(partial_path := path.with_suffix(f".{os.getpid()}.part"))) as backup:
                connection.backup(backup)
            partial_path.replace(path)
