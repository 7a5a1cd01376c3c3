"""The stored list of operations that can be undone, with the file steps that they plan or have made."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from wwbrowser.catalog.locations import LocationState
from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.sqlite import Store

MAX_OPERATION_COUNT = 1000


class FileStep(NamedTuple):
    action: Literal["move", "copy", "trash", "write"]
    source: str
    target: str = ""
    file_hash: int = 0
    """Of the trashed file, or of the bytes that are written to `source`."""
    size: int = 0
    previous_data: str | None = None
    """For a write: the file's previous bytes in Base64, or None if it is new."""


class FileGroup(NamedTuple):
    """The steps of one picture, which comes first, and of its companions."""

    id: int
    steps: list[FileStep]


class Operation(NamedTuple):
    id: int
    description: str
    is_undoing: bool


class Journal(Store):
    @contextmanager
    def lock_files(self, *, wait: bool = True) -> Iterator[bool]:
        """Yield whether this thread now has the exclusive right to run file steps. A killed process loses it."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._database.path.with_suffix(".lock"))
        try:
            lock.acquire(blocking=wait)
        except Timeout:
            yield False
            return
        try:
            yield True
        finally:
            lock.release()

    def list_operations(self, max_count: int) -> list[Operation]:
        """Return the latest first."""
        rows = self._database.fetch_rows(
            "SELECT id, description, is_undoing FROM operations ORDER BY id DESC LIMIT ?", max_count
        )
        return list(map(Operation._make, rows))

    def list_interrupted_undos(self) -> list[Operation]:
        return list(
            map(
                Operation._make, self._database.fetch_rows("SELECT id, description, 1 FROM operations WHERE is_undoing")
            )
        )

    def list_groups(self, operation_id: int) -> list[FileGroup]:
        return self._read_groups("operation_id = ?", operation_id)

    def list_unfinished_groups(self) -> list[FileGroup]:
        return self._read_groups("NOT is_done")

    def plan_group(self, description: str, operation_id: int | None, steps: list[FileStep]) -> tuple[int, FileGroup]:
        """Record `steps` before they are made, in a new operation for None. Return the operation's id and the group."""
        with self._database.open_write_transaction() as connection:
            # An operation is deleted whenever it has no group.
            if not connection.execute("SELECT 1 FROM operations WHERE id = ?", [operation_id]).fetchone():
                operation_id = add_operation(connection, description)
            row = operation_id, json.dumps(steps)
            group_id = connection.execute("INSERT INTO file_groups (operation_id, steps) VALUES (?, ?)", row).lastrowid
        assert operation_id and group_id
        return operation_id, FileGroup(group_id, steps)

    def finish_group(self, group_id: int, made_steps: Sequence[FileStep]) -> None:
        """Keep only `made_steps` of a group, and let the user's data follow the files."""
        with self._database.open_write_transaction() as connection:
            connection.execute(
                "UPDATE file_groups SET (steps, is_done) = (?, 1) WHERE id = ?", (json.dumps(made_steps), group_id)
            )
            for step in made_steps:
                if step.action == "move":
                    _move_location(connection, step.source, step.target)
                elif step.action == "trash":
                    _deactivate_location(connection, step.source, LocationState.TRASHED)
            if not made_steps:
                _delete_group(connection, group_id)

    def remove_group(self, group_id: int, undone_steps: Sequence[FileStep]) -> None:
        with self._database.open_write_transaction() as connection:
            for step in undone_steps:
                if step.action == "move":
                    _move_location(connection, step.target, step.source)
            connection.execute("DELETE FROM file_groups WHERE id = ?", [group_id])

    def set_description(self, operation_id: int, description: str) -> None:
        with self._database.open_write_transaction() as connection:
            connection.execute(
                "UPDATE operations SET description = ? WHERE id = ?", (sanitize_text(description), operation_id)
            )

    def set_undoing(self, operation_id: int, is_undoing: bool) -> None:
        with self._database.open_write_transaction() as connection:
            connection.execute("UPDATE operations SET is_undoing = ? WHERE id = ?", (is_undoing, operation_id))

    def remove_operation(self, operation_id: int) -> None:
        """Restore the annotations that the operation changed, and delete it."""
        with self._database.open_write_transaction() as connection:
            for (inverse,) in connection.execute(
                "DELETE FROM operations WHERE id = ? RETURNING inverse", [operation_id]
            ).fetchall():
                write_annotations(connection, json.loads(inverse))
            increment_revision(connection)

    def _read_groups(self, condition: str, *parameters: object) -> list[FileGroup]:
        rows = self._database.fetch_rows(
            f"SELECT id, steps FROM file_groups WHERE {condition} ORDER BY id", *parameters
        )
        return [FileGroup(group_id, list(map(FileStep._make, json.loads(steps)))) for group_id, steps in rows]


def add_operation(connection: sqlite3.Connection, description: str) -> int:
    operation_id = connection.execute(
        "INSERT INTO operations (description) VALUES (?)", [sanitize_text(description)]
    ).lastrowid
    assert operation_id
    connection.execute(
        "DELETE FROM operations WHERE id <= (SELECT id FROM operations ORDER BY id DESC LIMIT 1 OFFSET ?) "
        "AND id NOT IN (SELECT operation_id FROM file_groups WHERE NOT is_done)",
        [MAX_OPERATION_COUNT],
    )
    return operation_id


def write_annotations(connection: sqlite3.Connection, rows: Sequence[Sequence[Any]]) -> None:
    """Store rows of kind, name, entry id and value. The value None deletes the annotation."""
    connection.executemany("REPLACE INTO annotations VALUES (?, ?, ?, ?)", (row for row in rows if row[3] is not None))
    statement = "DELETE FROM annotations WHERE (kind, name, entry_id) = (?, ?, ?)"
    connection.executemany(statement, (row[:3] for row in rows if row[3] is None))


def increment_revision(connection: sqlite3.Connection) -> None:
    connection.execute("UPDATE revision SET value = value + 1")


def _delete_group(connection: sqlite3.Connection, group_id: int) -> None:
    for row in connection.execute("DELETE FROM file_groups WHERE id = ? RETURNING operation_id", [group_id]).fetchall():
        connection.execute(
            "DELETE FROM operations WHERE id = ? AND inverse = '[]' "
            "AND NOT EXISTS (SELECT 1 FROM file_groups WHERE operation_id = operations.id)",
            row,
        )


def _move_location(connection: sqlite3.Connection, source: str, target: str) -> None:
    if connection.execute("SELECT 1 FROM locations WHERE path = ? AND state = 0", [os.fsencode(source)]).fetchone():
        _deactivate_location(connection, target, LocationState.REPLACED)
        connection.execute(
            "UPDATE locations SET path = ? WHERE path = ? AND state = 0", (os.fsencode(target), os.fsencode(source))
        )
        increment_revision(connection)


def _deactivate_location(connection: sqlite3.Connection, path: str, state: LocationState) -> None:
    if connection.execute(
        "UPDATE locations SET state = ? WHERE path = ? AND state = 0", (state, os.fsencode(path))
    ).rowcount:
        increment_revision(connection)
