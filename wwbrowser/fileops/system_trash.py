"""The system's trash. Send2Trash does not say where a file went, so undo searches for it, also after a kill."""

import os
import sys
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

import xxhash
from platformdirs import user_data_path

from wwbrowser.imaging.file_hash import compute_file_hash


class TrashedFile(NamedTuple):
    path: Path
    record_path: Path | None
    """The file in which the system notes its origin."""


def move_to_trash(path: Path) -> None:
    from send2trash import send2trash

    try:
        send2trash(path)
    except OSError as error:
        raise OSError(error.errno, f"there is no trash that can take it ({error.strerror or error})") from error


def compute_entry_hash(path: Path) -> int:
    """Return the file hash; for a symbolic link, which may dangle in the trash, that of its target's name."""
    return xxhash.xxh3_64_intdigest(os.fsencode(path.readlink())) >> 1 if path.is_symlink() else compute_file_hash(path)


class TrashFinder:
    """A cache that lists each trash directory once."""

    def __init__(self) -> None:
        self._read_directory = cache(_read_freedesktop_trash)

    def find_file(self, origin: Path, size: int, file_hash: int) -> TrashedFile | None:
        for candidate in self._list_candidates(origin):
            with suppress(OSError):
                if candidate.path.lstat().st_size == size and compute_entry_hash(candidate.path) == file_hash:
                    return candidate
        return None

    def _list_candidates(self, origin: Path) -> list[TrashedFile]:
        """A drive's own trash is at its top, which is one of the origin's ancestors."""
        if sys.platform == "win32":
            paths = Path(origin.anchor).glob("$Recycle.Bin/*/$R*")
            return [TrashedFile(path, path.with_name(f"$I{path.name[2:]}")) for path in paths]
        user_id = os.getuid()
        if sys.platform == "darwin":
            directories = Path.home() / ".Trash", *(top / ".Trashes" / str(user_id) for top in origin.parents)
            return [TrashedFile(path, None) for directory in directories for path in directory.glob("*")]
        locations = [(top, name) for top in origin.parents for name in (f".Trash/{user_id}", f".Trash-{user_id}")]
        locations.append((user_data_path().resolve(), "Trash"))
        return [item for location in locations for item in self._read_directory(*location).get(origin, ())]


def _read_freedesktop_trash(top_directory: Path, name: str) -> dict[Path, list[TrashedFile]]:
    files_by_origin = defaultdict(list)
    for record_path in (top_directory / name / "info").glob("*.trashinfo"):
        with suppress(OSError):
            origin = unquote_to_bytes(record_path.read_bytes().partition(b"\nPath=")[2].partition(b"\n")[0])
            file = TrashedFile(top_directory / name / "files" / record_path.stem, record_path)
            files_by_origin[top_directory / os.fsdecode(origin)].append(file)
    return files_by_origin
