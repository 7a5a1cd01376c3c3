"""The per-file records that are read from and written to the index."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from wwbrowser.core.typing import ImageId
from wwbrowser.imaging.metadata.details import FileDetails

_LOW_63_BITS = (1 << 63) - 1


class FileStat(NamedTuple):
    """The `stat` fields by which a changed or moved file is detected without reading it."""

    size: int
    mtime_ns: int
    ctime_ns: int
    """The status change time, which programs cannot set, unlike `mtime_ns`; 0 if unknown."""
    inode: int

    @staticmethod
    def from_stat(stat_result: os.stat_result) -> FileStat:
        # A faulty clock, or the Windows epoch of 1601, overflows SQLite's 64-bit integers.
        mtime_ns = stat_result.st_mtime_ns if abs(stat_result.st_mtime_ns) <= _LOW_63_BITS else 0
        ctime_ns = stat_result.st_ctime_ns if abs(stat_result.st_ctime_ns) <= _LOW_63_BITS else 0
        return FileStat(stat_result.st_size, mtime_ns, ctime_ns, get_inode(stat_result))

    def matches_stat(self, current: FileStat) -> bool:
        # Inodes are ignored: memory cards and network shares renumber them at each mount.
        return self[:2] == current[:2] and self.ctime_ns in (0, current.ctime_ns)


def get_inode(stat_result: os.stat_result) -> int:
    return stat_result.st_ino & _LOW_63_BITS


class DirectoryState(NamedTuple):
    fingerprint: int
    """A hash of its inode, and of the names and stats of the images and sidecars directly in it."""
    file_count: int


type DirectoryStates = dict[str, DirectoryState]


class IndexedFile(NamedTuple):
    image_id: ImageId
    stat: FileStat
    file_hash: int
    outdated_pixel_hash: int | None = None
    """The pixel hash, if the file was indexed by an earlier version of the decoder."""
    sidecar_state: int | None = 0
    """That of the stored details, or None if they have not been read."""


class StoredDetails(NamedTuple):
    details: FileDetails
    sidecar_state: int
    """A hash of the names and stats of the file's sidecars; 0 if it has none."""


class CaptureTime(NamedTuple):
    """The capture time in seconds since 1970, or 0 if unknown."""

    local: int
    utc: int


@dataclass(frozen=True)
class ExtractedImage:
    path: str
    stat: FileStat
    file_hash: int
    pixel_hash: int
    width: int
    height: int
    capture_time: CaptureTime
    mean_colour: int
    thumbnail: bytes
    descriptors: dict[str, bytes] = field(default_factory=dict)
    details: StoredDetails | None = None
    is_outdated: bool = False


@dataclass(frozen=True)
class MatchedFile:
    """A file that is identical to an indexed image, possibly one at another path."""

    path: str
    stat: FileStat
    image_id: ImageId
    capture_time: CaptureTime | None = None
    """Set only if an outdated image was read again."""
    details: StoredDetails | None = None


@dataclass(frozen=True)
class DescribedFile:
    """The details of an indexed file that is otherwise unchanged."""

    path: str
    details: StoredDetails


@dataclass(frozen=True)
class FailedFile:
    path: str
    stat: FileStat
    reason: str
    retry_at: int | None = None
    """The earliest retry time in seconds since 1970, or None if the file itself is invalid."""


FileRecord = ExtractedImage | MatchedFile | DescribedFile | FailedFile
