"""The top directories of a collection, and the mapping between its relative paths and absolute ones."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from pathlib import Path

LIBRARY_ALIAS = "@library"
"""The argument that selects the user's library in place of a directory."""


@dataclass(frozen=True)
class Roots:
    """Resolved directories, none inside another. With several, a relative path starts with its root's name."""

    items: tuple[tuple[str, Path], ...] = ()
    """The name and the directory of each root. A collection of one fixed directory has the name ""."""
    is_library: bool = False

    @staticmethod
    def from_directories(*directories: Path) -> Roots:
        outermost = list_outermost(directories)
        return Roots((("", outermost[0]),)) if len(outermost) == 1 else Roots().replace_directories(outermost)

    @property
    def directories(self) -> tuple[Path, ...]:
        return tuple(self._directories_by_name.values())

    @property
    def single_directory(self) -> Path | None:
        return self._directories_by_name.get("")

    @property
    def title(self) -> str:
        if directory := self.single_directory:
            return directory.name or str(directory)
        return "Library" if self.is_library else " + ".join(self._directories_by_name)

    def __str__(self) -> str:
        return "the library" if self.is_library else " + ".join(map(str, self.directories))

    def __truediv__(self, relative_path: str) -> Path:
        if directory := self.single_directory:
            return directory / relative_path
        name, _, rest = relative_path.partition("/")
        # Another process may have removed the root. No file exists below the null device.
        return self._directories_by_name.get(name, Path(os.devnull, name)) / rest

    def list_absolute_paths(self, relative_paths: Iterable[str]) -> list[str]:
        """Return strings, which are twenty times as fast to create as `Path` objects."""
        prefixes = {name: prefix for prefix, name in self._names_by_prefix.items()}
        if self.single_directory:
            return [prefixes[""] + path.replace("/", os.sep) for path in relative_paths]
        parts = (path.partition("/") for path in relative_paths)
        return [prefixes.get(name, os.devnull + os.sep) + rest.replace("/", os.sep) for name, _, rest in parts]

    def find_relative_path(self, path: str | os.PathLike[str]) -> str | None:
        """Return the inverse of `/` for an absolute path, or None if it is under no root. Links are not resolved."""
        text = os.fspath(path).removesuffix(os.sep) + os.sep
        for prefix, name in self._names_by_prefix.items():
            if text.startswith(prefix):
                return f"{name}/{text[len(prefix) :].replace(os.sep, '/')}".strip("/")
        return None

    def is_root_name(self, relative_path: str) -> bool:
        return relative_path in self._directories_by_name

    def overlaps(self, other: Roots) -> bool:
        pairs = ((first, second) for first in self.directories for second in other.directories)
        return any(first.is_relative_to(second) or second.is_relative_to(first) for first, second in pairs)

    def replace_directories(self, directories: Iterable[Path]) -> Roots:
        """Return named roots. A directory that is already one keeps its name, and no other takes a current name."""
        names = {directory: name for name, directory in self.items}
        for directory in (outermost := list_outermost(directories)):
            stem = directory.name or "root"
            options = chain([stem, f"{stem} ({directory.parent.name})"], (f"{stem} ({n})" for n in count(2)))
            names.setdefault(directory, next(name for name in options if name not in names.values()))
        return Roots(tuple((names[directory], directory) for directory in outermost), self.is_library)

    @cached_property
    def _directories_by_name(self) -> dict[str, Path]:
        return dict(self.items)

    @cached_property
    def _names_by_prefix(self) -> dict[str, str]:
        return {os.fspath(directory).removesuffix(os.sep) + os.sep: name for name, directory in self.items}


def list_outermost(directories: Iterable[Path]) -> list[Path]:
    """Return the distinct `directories` that are inside no other, sorted."""
    distinct = set(directories)
    return sorted(directory for directory in distinct if distinct.isdisjoint(directory.parents))
