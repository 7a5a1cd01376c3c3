"""The limits that a user sets on the search for duplicates."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wwbrowser.catalog.annotations import Annotations
from wwbrowser.catalog.user_data import Kind
from wwbrowser.core.errors import InputError
from wwbrowser.index.snapshot import IndexSnapshot


@dataclass(frozen=True)
class DuplicateScope:
    directories: tuple[Path, ...] = ()
    """If given, a group has files of at least two of them, and of no other. Those of the earliest stay."""
    only_identical: bool = False

    def __post_init__(self) -> None:
        if len(self.directories) == 1:
            raise InputError(f"across needs at least two folders, not only {self.directories[0]}")
        for index, directory in enumerate(self.directories):
            for other in self.directories[:index]:
                if directory.is_relative_to(other) or other.is_relative_to(directory):
                    raise InputError(f"The folders {other} and {directory} overlap, so nothing lies across them")

    def find_directory(self, path: Path) -> Path | None:
        return next((directory for directory in self.directories if path.is_relative_to(directory)), None)

    def find_reference_directory(self, snapshot: IndexSnapshot, rows: list[int]) -> Path | None:
        present = {self.find_directory(snapshot.get_path(row)) for row in rows} if self.directories else ()
        return next((directory for directory in self.directories if directory in present), None)

    def split_group(self, annotations: Annotations, rows: list[int]) -> Iterator[list[int]]:
        """Yield the parts of a group that are in scope, without the pairs that the user has called distinct."""
        get_path = annotations.snapshot.get_path
        parts: list[tuple[list[int], set[str]]] = []
        for row in rows:
            if self.directories and not self.find_directory(get_path(row)):
                continue
            set_names = annotations.list_names(Kind.DISTINCT, row)
            if not (part := next((part for part in parts if part[1].isdisjoint(set_names)), None)):
                parts.append(part := ([], set()))
            part[0].append(row)
            part[1].update(set_names)
        for part_rows, _ in parts:
            members = {self.find_directory(get_path(row)) for row in part_rows} if self.directories else part_rows
            if len(members) > 1:
                yield part_rows


UNLIMITED_SCOPE = DuplicateScope()
