"""An immutable copy of the catalog. All user data are annotations: a value for a kind, a name and an entry."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from wwbrowser.core.errors import InputError, StorageError
from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.paths import normalize_name
from wwbrowser.core.typing import EntryId

NO_ENTRY = EntryId(0)
MAX_NAME_LENGTH = 200


class Kind(StrEnum):
    """The values are stored. Unless stated otherwise, an annotation's value is 1."""

    RATING = auto()
    """Of an entry, without a name: 0 to 5. It overrides the file's."""
    FLAG = auto()
    """Of an entry, without a name: a `FLAGS` value. It overrides the file's."""
    KEEP = auto()
    """Of an entry, without a name: the file is never trashed or moved."""
    TAG = auto()
    SIDECAR_TAG = auto()
    """A tag that was added to the entry's sidecar, and so is removed there when the entry loses it."""
    ALBUM = auto()
    """The album itself, without an entry; or an entry's position in it."""
    DISTINCT = auto()
    """The entries with one name are not duplicates of each other."""
    DISMISSED_LABEL = auto()
    SEARCH = auto()
    """Without an entry: the JSON of a query."""
    PROTECTED_DIRECTORY = auto()
    """Without an entry; the name is a file URI."""
    LIBRARY_DIRECTORY = auto()
    """Without an entry; the name is a file URI."""


FLAGS = {"pick": 1, "none": 0, "reject": -1}


class Key(NamedTuple):
    kind: Kind
    name: str = ""
    entry_id: EntryId = NO_ENTRY


@dataclass(frozen=True, eq=False)
class UserData:
    revision: int = -1
    entry_ids_by_path: Mapping[str, EntryId] = field(default_factory=dict)
    values: Mapping[str, Mapping[str, Mapping[EntryId, Any]]] = field(default_factory=dict)
    """By kind, name and entry."""
    error: str = ""
    """Why the catalog could not be read, in which case this is empty."""

    def check_available(self) -> None:
        if self.error:
            raise StorageError(self.error)

    def get_values(self, kind: Kind, name: str = "") -> Mapping[EntryId, Any]:
        return self.values.get(kind, {}).get(name, {})

    def list_names(self, kind: Kind) -> list[str]:
        return sorted(self.values.get(kind, ()), key=str.casefold)

    def list_directories(self, kind: Kind) -> list[Path]:
        return sorted(map(Path.from_uri, self.list_names(kind)))

    def list_entry_names(self, kind: Kind, entry_id: EntryId) -> list[str]:
        return [name for item_kind, name in self._keys_by_entry.get(entry_id, ()) if item_kind == kind]

    def resolve_name(self, kind: Kind, name: str) -> str:
        """Validate a user's name, and return the existing one that differs only in case, if there is one."""
        name = parse_name(name)
        return next((other for other in self.values.get(kind, ()) if other.casefold() == name.casefold()), name)

    @cached_property
    def _keys_by_entry(self) -> dict[EntryId, list[tuple[str, str]]]:
        keys = defaultdict(list)
        for kind, values_by_name in self.values.items():
            for name, values in values_by_name.items():
                for entry_id in values:
                    keys[entry_id].append((kind, name))
        keys.pop(NO_ENTRY, None)
        return keys


def parse_name(name: object) -> str:
    """Return the name of a tag, an album or a saved search in its canonical form."""
    text = normalize_name(" ".join(name.split())) if isinstance(name, str) else ""
    if not 0 < len(text) <= MAX_NAME_LENGTH or sanitize_text(text) != text:
        raise InputError(f"A name must be 1 to {MAX_NAME_LENGTH} printable characters, not {name!r:.80}")
    return text


def group_annotations(rows: Iterable[tuple[str, str, EntryId, Any]]) -> dict[str, dict[str, dict[EntryId, Any]]]:
    values: dict[str, dict[str, dict[EntryId, Any]]] = {}
    for kind, name, entry_id, value in rows:
        values.setdefault(kind, {}).setdefault(name, {})[entry_id] = value
    return values
