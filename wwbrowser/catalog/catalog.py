"""Reading and editing of the catalog. Each edit is one transaction, and one operation of the journal."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from wwbrowser.catalog.database import CatalogDatabase
from wwbrowser.catalog.journal import Journal, add_operation, increment_revision, write_annotations
from wwbrowser.catalog.locations import Location, plan_relinking, read_locations, write_locations
from wwbrowser.catalog.user_data import Key, Kind, UserData, group_annotations
from wwbrowser.core.typing import EntryId
from wwbrowser.index.snapshot import IndexSnapshot


class Editor:
    """The changes of one transaction, with the previous values that undo them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.previous_values: dict[Key, Any] = {}
        self.has_new_entries = False

    def read_values(self, kind: Kind, name: str = "") -> dict[EntryId, Any]:
        return dict(
            self._connection.execute(
                "SELECT entry_id, value FROM annotations WHERE (kind, name) = (?, ?)", (kind, name)
            )
        )

    def list_names(self, kind: Kind) -> list[str]:
        return [
            name for (name,) in self._connection.execute("SELECT DISTINCT name FROM annotations WHERE kind = ?", [kind])
        ]

    def set_values(self, kind: Kind, name: str, values: Mapping[EntryId, Any]) -> None:
        """Set the value of each entry; None deletes it."""
        current = self.read_values(kind, name)
        changes = {
            Key(kind, name, entry_id): value for entry_id, value in values.items() if current.get(entry_id) != value
        }
        for key in changes:
            self.previous_values.setdefault(key, current.get(key.entry_id))
        write_annotations(self._connection, [(*key, value) for key, value in changes.items()])

    def ensure_entries(self, locations: Sequence[Location]) -> list[EntryId]:
        """Return the entry at each location's path, which is created if there is none."""
        connection, entry_ids, new_locations = self._connection, {}, []
        (last_id,) = connection.execute("SELECT ifnull(max(entry_id), 0) FROM locations").fetchone()
        for location in locations:
            if location.path in entry_ids:
                continue
            row = connection.execute(
                "SELECT entry_id FROM locations WHERE path = ? AND state = 0", [location.path]
            ).fetchone()
            if row is None:
                new_locations.append(location._replace(id=None, entry_id=(last_id := last_id + 1)))
            entry_ids[location.path] = row[0] if row else last_id
        self.add_locations(new_locations)
        return [entry_ids[location.path] for location in locations]

    def add_locations(self, locations: Sequence[Location]) -> None:
        write_locations(self._connection, locations)
        self.has_new_entries |= bool(locations)

    def read_locations(self) -> list[Location]:
        return read_locations(self._connection)


class Catalog:
    """Thread-safe, and shared by all collections and processes of the user."""

    def __init__(self) -> None:
        self._database = CatalogDatabase()
        self.journal = Journal(self._database)

    def close(self) -> None:
        self._database.close()

    def get_revision(self) -> int:
        return self._database.fetch_value("SELECT value FROM revision")

    def load_user_data(self) -> UserData:
        with self._database.open_read_transaction() as connection:
            (revision,) = connection.execute("SELECT value FROM revision").fetchone()
            locations = connection.execute("SELECT path, entry_id FROM locations WHERE state = 0").fetchall()
            values = group_annotations(connection.execute("SELECT * FROM annotations").fetchall())
        return UserData(revision, {os.fsdecode(path): entry_id for path, entry_id in locations}, values)

    def read_locations(self) -> list[Location]:
        with self._database.open_read_transaction() as connection:
            return read_locations(connection)

    @contextmanager
    def edit_annotations(self, description: str, operation_id: int | None = None) -> Iterator[Editor]:
        """Commit the block's changes (if any) as a new operation or as part of `operation_id`."""
        with self._database.open_write_transaction() as connection:
            yield (editor := Editor(connection))
            if editor.previous_values:
                inverse = [(*key, value) for key, value in editor.previous_values.items()]
                statement = "UPDATE operations SET inverse = ? WHERE id = ?"
                connection.execute(
                    statement, (json.dumps(inverse), operation_id or add_operation(connection, description))
                )
            if editor.previous_values or editor.has_new_entries:
                increment_revision(connection)

    def relink_entries(self, snapshot: IndexSnapshot) -> None:
        """Follow the files that have been renamed, moved or edited. `snapshot` must be up to date."""
        # Planned without the write lock first, since there is seldom a change.
        if plan_relinking(self.read_locations(), snapshot):
            with self._database.open_write_transaction() as connection:
                write_locations(connection, plan_relinking(read_locations(connection), snapshot))
                increment_revision(connection)
