"""Groups of duplicates, and the classification of their files."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from wwbrowser.core.errors import InputError
from wwbrowser.core.typing import ImageId
from wwbrowser.duplicates import reasons
from wwbrowser.duplicates.attachments import Attachments
from wwbrowser.index.snapshot import ImageRecord


class MatchKind(StrEnum):
    """The relation of a file to its reference, from the strictest to the loosest."""

    IDENTICAL = "identical"
    COPY = "copy"
    SIMILAR = "similar"


def parse_match_kind(match: str) -> MatchKind:
    if match not in MatchKind:
        raise InputError(f"match must be one of {', '.join(MatchKind)}, not {match!r}")
    return MatchKind(match)


@dataclass(frozen=True)
class DuplicateFile:
    image: ImageRecord
    path: Path
    is_symlink: bool
    inode: tuple[int, int]
    link_count: int
    """The number of hard links; 0 if the file is unreachable."""
    attachments: Attachments = field(default_factory=Attachments)
    protection: str = ""
    """The reason why the file is never moved, or ""."""
    match: MatchKind | None = None
    """None for the first file of a group."""
    reference: ImageRecord | None = None
    """The image that the file was compared with, which is retained by default."""
    reason: str = ""
    """The reason why `reference` cannot replace the file, or ""."""

    @property
    def image_id(self) -> ImageId:
        return self.image.image_id

    @property
    def is_pending(self) -> bool:
        return self.reason == reasons.PENDING

    @property
    def is_redundant(self) -> bool:
        """Whether removing the file loses nothing, provided that `reference` is retained."""
        return self.match is not None and not self.reason

    def is_removed_at(self, level: MatchKind) -> bool:
        if self.protection or self.match is None:
            return False
        return level is MatchKind.SIMILAR or (self.is_redundant and self.match in (MatchKind.IDENTICAL, level))


@dataclass(frozen=True)
class Duplicates:
    groups: list[list[DuplicateFile]]
    """Each group starts with the file that is suggested for retention."""
    searched_count: int = 0

    @property
    def files(self) -> list[DuplicateFile]:
        return [file for group in self.groups for file in group]


class DuplicateGroup(list[Path]):
    """The public form of a group: its paths, with the file that is suggested for retention first."""

    def __init__(self, files: list[DuplicateFile]) -> None:
        super().__init__(file.path for file in files)
        self._files = files

    @cached_property
    def matches(self) -> dict[Path, str]:
        """The match kind of each path but the first: "identical", "copy" or "similar"."""
        return {file.path: str(file.match) for file in self._files[1:]}

    @cached_property
    def compared_with(self) -> dict[Path, Path]:
        return {file.path: file.reference.path for file in self._files if file.reference}

    @cached_property
    def reasons(self) -> dict[Path, str]:
        """The reason why a path is not in `removable`."""
        return {file.path: reason for file in self._files[1:] if (reason := file.protection or file.reason)}

    @cached_property
    def sizes(self) -> dict[Path, tuple[int, int, int]]:
        """The width, height and file size in bytes of each path."""
        return {file.path: (file.image.width, file.image.height, file.image.file_size) for file in self._files}

    @cached_property
    def removable(self) -> list[Path]:
        return [file.path for file in self._files if file.is_removed_at(MatchKind.COPY)]


def can_replace(*, retained_is_symlink: bool, removed_is_symlink: bool) -> bool:
    """Apply the retention rule: any file can replace a symlink, but only a real file can replace a real file."""
    return removed_is_symlink or not retained_is_symlink


def has_replacement(file: DuplicateFile, retained: Iterable[DuplicateFile]) -> bool:
    return any(
        can_replace(retained_is_symlink=other.is_symlink, removed_is_symlink=file.is_symlink) for other in retained
    )


def count_freed_bytes(removed: Iterable[DuplicateFile]) -> int:
    """Sum the sizes of the inodes that lose all their hard links; symlinks free nothing."""
    files = [file for file in removed if not file.is_symlink]
    counts = Counter(file.inode for file in files)
    return sum({file.inode: file.image.file_size for file in files if counts[file.inode] == file.link_count}.values())
