"""A pool of connections to one SQLite file, with migrations, transactions and translated errors."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from wwbrowser.core.errors import CorruptIndexError, StorageError
from wwbrowser.core.mounts import is_on_network
from wwbrowser.core.typing import Integers

type Migration = Callable[[sqlite3.Connection], None]

_APPLICATION_ID = 0x57574252
_MIN_SQLITE_VERSION = (3, 37)
_BUSY_TIMEOUT_S = 60
# Without recursive_triggers, a row that REPLACE deletes fires no trigger.
_CONNECTION_PRAGMAS = "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA recursive_triggers = ON"
_ERROR_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again; nothing is lost",
    sqlite3.SQLITE_IOERR: "the disk is full or failing. Free some space and try again; nothing is lost",
    sqlite3.SQLITE_BUSY: "another program has kept it locked for a minute",
    sqlite3.SQLITE_READONLY: "it cannot be written",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened",
}


class Database:
    """A thread-safe SQLite database. Writers are serialized; readers never wait for them."""

    title: ClassVar[str] = "index"
    synchronous: ClassVar[str] = "NORMAL"

    def __init__(self, path: Path, migrations: Sequence[Migration]) -> None:
        """Open or create the file. `migrations[n]` upgrades format version n to n + 1."""
        self.path = path
        self._idle_connections: list[sqlite3.Connection] = []
        self._lock = threading.Lock()
        self._is_closed = False
        if sqlite3.sqlite_version_info < _MIN_SQLITE_VERSION:
            raise StorageError(
                f"wwbrowser needs SQLite {'.'.join(map(str, _MIN_SQLITE_VERSION))} or newer, but this Python has "
                f"{sqlite3.sqlite_version}. Upgrade SQLite, or use a Python from python.org or uv"
            )
        try:
            if not path.exists():
                # SQLite gives the WAL and shared-memory files the same permissions.
                path.touch(mode=0o600)
            self._apply_migrations(migrations)
        except OSError as error:
            raise StorageError(f"The {self.title} {path} cannot be used: {error.strerror}") from error
        except BaseException:
            self.close()
            raise

    def open_read_transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._open_transaction("BEGIN")

    def open_write_transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._open_transaction("BEGIN IMMEDIATE")

    def fetch_rows(self, query: str, *parameters: object) -> list[Any]:
        with self._acquire_connection() as connection:
            return connection.execute(query, parameters).fetchall()

    def fetch_value(self, query: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        rows = self.fetch_rows(query, *parameters)
        return rows[0][0] if rows else None

    def truncate_wal(self) -> None:
        """Empty the write-ahead log, which would otherwise retain deleted thumbnails."""
        with self._acquire_connection() as connection:
            # A short timeout suffices: closing the last connection also empties the log.
            connection.executescript("PRAGMA busy_timeout = 500; PRAGMA wal_checkpoint(TRUNCATE)")
            connection.execute(f"PRAGMA busy_timeout = {_BUSY_TIMEOUT_S * 1000}")

    def close(self) -> None:
        """Close the idle connections; one that is in use closes when it is released."""
        with self._lock:
            self._is_closed = True
            connections, self._idle_connections = self._idle_connections, []
        for connection in connections:
            connection.close()

    def _create_corruption_error(self, cause: str) -> StorageError:
        return CorruptIndexError(f"The {self.title} {self.path} is damaged: {cause}")

    def _prepare_migration(self, connection: sqlite3.Connection, version: int) -> None:
        """Run before an existing file of format `version` is migrated. This is a hook for subclasses."""

    @contextmanager
    def _open_transaction(self, begin_statement: str) -> Iterator[sqlite3.Connection]:
        with self._acquire_connection() as connection:
            try:
                connection.execute(begin_statement)
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    @contextmanager
    def _acquire_connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if self._is_closed:
                raise StorageError(f"The {self.title} {self.path} has been closed")
            connection = self._idle_connections.pop() if self._idle_connections else None
        try:
            if connection is None:
                # With autocommit, executescript leaves an open transaction open, which migrations rely on.
                connection = sqlite3.connect(
                    self.path, timeout=_BUSY_TIMEOUT_S, autocommit=True, check_same_thread=False
                )
                connection.executescript(f"{_CONNECTION_PRAGMAS}; PRAGMA synchronous = {self.synchronous}")
            yield connection
        except sqlite3.DatabaseError as error:
            code = _get_primary_code(error)
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "no such table" in str(error):
                raise self._create_corruption_error(str(error)) from error
            raise StorageError(
                f"The {self.title} {self.path} cannot be used: {_ERROR_CAUSES.get(code, error)}"
            ) from error
        finally:
            if connection is not None:
                with self._lock:
                    if self._is_closed:
                        connection.close()
                    else:
                        self._idle_connections.append(connection)

    def _apply_migrations(self, migrations: Sequence[Migration]) -> None:
        with self._acquire_connection() as connection:
            version = self._read_version(connection, len(migrations))
            # WAL needs shared memory, which hosts on a network file system do not have in common.
            _set_journal_mode(connection, "delete" if is_on_network(self.path) else "wal")
            if 0 < version < len(migrations):
                self._prepare_migration(connection, version)
        if version < len(migrations):
            with self.open_write_transaction() as connection:
                # Another process may have migrated the file in the meantime.
                for migrate in migrations[self._read_version(connection, len(migrations)) :]:
                    migrate(connection)
                connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {len(migrations)}")

    def _read_version(self, connection: sqlite3.Connection, max_version: int) -> int:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > max_version:
            raise StorageError(
                f"The {self.title} {self.path} was made by a newer wwbrowser, and is left as it is. "
                f"Upgrade wwbrowser to use that {self.title}"
            )
        return version


class Store:
    """The base class of the objects that read and write a group of tables."""

    def __init__(self, database: Database) -> None:
        self._database = database


def _set_journal_mode(connection: sqlite3.Connection, mode: str) -> None:
    # This pragma ignores the busy timeout, and two processes may be creating the file concurrently.
    for _ in range(_BUSY_TIMEOUT_S * 20):
        try:
            connection.execute(f"PRAGMA journal_mode = {mode}")
            return
        except sqlite3.OperationalError as error:
            if _get_primary_code(error) != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.05)


def _get_primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def list_database_files(path: Path) -> list[Path]:
    """Return the database file and its journal and shared-memory files, as far as they exist."""
    return [file for suffix in ("", "-wal", "-shm", "-journal") if (file := Path(f"{path}{suffix}")).exists()]


def parse_integer_list(text: str | None) -> Integers:
    """Parse the result of SQLite's `group_concat`."""
    return np.fromstring(text or "", np.int64, sep=",")
