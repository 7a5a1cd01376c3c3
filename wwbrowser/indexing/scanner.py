"""Recursive listing of the image files in a directory, without opening any of them."""

import os
import stat
from array import array
from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import xxhash

from wwbrowser.core.app_directories import get_data_directory
from wwbrowser.core.roots import Roots
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.imaging.decoders.registry import has_image_suffix
from wwbrowser.imaging.metadata.details import SIDECAR_SUFFIX
from wwbrowser.index.file_records import DirectoryState, DirectoryStates, FileStat, get_inode
from wwbrowser.indexing.scan_validity import ScanValidity

IS_WINDOWS = os.name == "nt"
# The trash and preview caches of operating systems, NAS devices and photo tools, in lower case.
_EXCLUDED_NAMES = {
    *("$recycle.bin", "recycler", "system volume information", "lost+found", "__macosx", "captureone", "nksc_param"),
    *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "@__thumb"),
}
_EXCLUDED_SUFFIXES = (".lrdata", ".lrcat-data", ".photoslibrary/resources", ".photoslibrary/private")
# OFFLINE, RECALL_ON_OPEN and RECALL_ON_DATA_ACCESS; and macOS's SF_DATALESS. Reading such a file downloads it.
_WINDOWS_PLACEHOLDER_FLAGS, _MACOS_PLACEHOLDER_FLAG = 0x1000 | 0x40000 | 0x400000, 0x40000000


class Sidecars(NamedTuple):
    names: tuple[str, ...]
    """In ascending order of precedence."""
    state: int
    """A hash that changes with any of them."""


NO_SIDECARS = Sidecars((), 0)


def list_sidecar_paths(path: str) -> tuple[str, str]:
    """Return Lightroom's name for the sidecar, which a RAW file shares with its JPEG, and darktable's and digiKam's."""
    return f"{path.rpartition('.')[0]}{SIDECAR_SUFFIX}", f"{path}{SIDECAR_SUFFIX}"


@dataclass
class ScanResult:
    """The listing of a collection. Paths are relative to its roots."""

    files: dict[str, FileStat] = field(default_factory=dict)
    directory_inodes: dict[str, int] = field(default_factory=dict)
    empty_directories: set[str] = field(default_factory=set)
    unreachable_paths: dict[str, str] = field(default_factory=dict)
    """The directories, files and links that could not be accessed, with the reason."""
    validity: ScanValidity = field(default_factory=ScanValidity)
    sidecars: dict[str, tuple[str, int, int]] = field(default_factory=dict)
    """The name, size and mtime of each XMP file, by its case-folded path."""
    file_count: int = 0
    directory_states: DirectoryStates = field(default_factory=dict)
    known_states: DirectoryStates = field(default_factory=dict)
    """The files of a directory that is still in this state are left out of `files` and `sidecars`."""

    def find_sidecars(self, path: str) -> Sidecars:
        if not self.sidecars:
            return NO_SIDECARS
        found = [self.sidecars[key] for key in list_sidecar_paths(path.casefold()) if key in self.sidecars]
        state = xxhash.xxh3_64_intdigest(ascii(found).encode()) >> 1
        return Sidecars(tuple(name for name, *_ in found), state) if found else NO_SIDECARS

    def list_changed_directories(self) -> list[str]:
        """Return the directories that differ from `known_states`, are new, or are gone."""
        return sorted({path for path, _ in self.directory_states.items() ^ self.known_states.items()})


def scan_roots(roots: Roots, task: TaskContext, known_states: DirectoryStates | None = None) -> ScanResult:
    """List the trees under `roots`. Links are followed last, so a directory is listed once, under its real path."""
    scan = ScanResult(known_states=known_states or {})
    pending, data_directory = deque(name for name, _ in roots.items), get_data_directory()
    visited = (
        {_identify_directory(data_directory)}
        if data_directory not in roots.directories and data_directory.exists()
        else set()
    )
    while pending:
        directory = pending.popleft()
        task.report_progress(Stage.SCANNING, scan.file_count)
        try:
            stat_result = (roots / directory).stat()
            if (identity := _identify_directory(roots / directory, stat_result)) in visited:
                continue
            visited.add(identity)
            scan.validity.add_directory(roots / directory, stat_result)
            if roots.is_root_name(directory):
                # A link to an ancestor would add all the siblings of the root.
                visited.update(map(_identify_directory, (roots / directory).parents))
            _scan_entries(roots, directory, get_inode(stat_result), scan, pending, task)
        except OSError as error:
            scan.unreachable_paths[directory] = f"the folder cannot be read ({error.strerror})"
    scan.validity.finish_scan()
    return scan


def scan_directories(
    roots: Roots, directories: Iterable[str], task: TaskContext, known_states: DirectoryStates
) -> ScanResult | None:
    """List only the files directly in `directories`. Return None if one cannot be read, which a full scan resolves."""
    scan = ScanResult(known_states=known_states, directory_states=dict(known_states))
    try:
        for directory in directories:
            _scan_entries(roots, directory, get_inode((roots / directory).stat()), scan, deque(), task)
    except OSError:
        return None
    return scan


def _scan_entries(
    roots: Roots, directory: str, inode: int, scan: ScanResult, pending: deque[str], task: TaskContext
) -> None:
    """Add the files of one directory to `scan`, and its subdirectories to `pending`."""
    with os.scandir(roots / directory) as listing:
        entries = sorted((entry for entry in listing if not entry.name.startswith(".")), key=lambda entry: entry.name)
    prefix, is_empty = f"{directory}/" if directory else "", True
    files: dict[str, FileStat] = {}
    sidecars: dict[str, tuple[str, int, int]] = {}
    for entry in entries:
        path = prefix + entry.name
        try:
            # On Windows the listing lacks the inodes by which renamed files are recognised.
            stat_result = os.stat(entry) if IS_WINDOWS and has_image_suffix(path) else entry.stat()  # noqa: PTH116
        except OSError as error:
            # A file that was deleted after the listing is omitted.
            if not isinstance(error, FileNotFoundError):
                scan.unreachable_paths[path] = f"it cannot be read ({error.strerror})"
            elif entry.is_symlink():
                scan.unreachable_paths[path] = "the link leads nowhere"
            continue
        attributes = getattr(stat_result, "st_file_attributes", 0) if IS_WINDOWS else 0
        if attributes & stat.FILE_ATTRIBUTE_HIDDEN:
            continue
        if stat.S_ISDIR(stat_result.st_mode):
            if entry.name.lower() not in _EXCLUDED_NAMES and not path.lower().endswith(_EXCLUDED_SUFFIXES):
                (pending.append if entry.is_symlink() else pending.appendleft)(path)
                is_empty = False
        elif stat.S_ISREG(stat_result.st_mode) and has_image_suffix(entry.name):
            is_empty = False
            if attributes & _WINDOWS_PLACEHOLDER_FLAGS or getattr(stat_result, "st_flags", 0) & _MACOS_PLACEHOLDER_FLAG:
                scan.unreachable_paths[path] = "it is only in the cloud, and is not downloaded"
                continue
            files[path] = FileStat.from_stat(stat_result)
            if len(files) % 2000 == 0:
                task.report_progress(Stage.SCANNING, scan.file_count + len(files))
        elif stat.S_ISREG(stat_result.st_mode) and entry.name.lower().endswith(SIDECAR_SUFFIX):
            sidecars[path.casefold()] = entry.name, stat_result.st_size, stat_result.st_mtime_ns
    if is_empty:
        scan.empty_directories.add(directory)
    names, stats = os.fsencode("\0".join(files) + repr(sidecars)), array("q", chain([inode], *files.values()))
    state = DirectoryState(xxhash.xxh3_64_intdigest(names + stats.tobytes()) >> 1, len(files))
    scan.directory_inodes[directory], scan.directory_states[directory] = inode, state
    scan.file_count += len(files)
    if state != scan.known_states.get(directory):
        scan.files |= files
        scan.sidecars |= sidecars


def _identify_directory(path: Path, stat_result: os.stat_result | None = None) -> Hashable:
    """Return the device and inode, or the real path on network drives that report inode 0 for every file."""
    stat_result = stat_result or path.stat()
    return (stat_result.st_dev, stat_result.st_ino) if stat_result.st_ino else os.path.realpath(path)
