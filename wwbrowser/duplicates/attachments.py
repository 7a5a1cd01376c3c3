"""The sidecars and extended attributes of an image file, and the locations from which no file may be moved."""

import filecmp
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from wwbrowser.catalog.user_data import Kind, UserData
from wwbrowser.core.paths import normalize_name
from wwbrowser.core.roots import Roots
from wwbrowser.duplicates import reasons
from wwbrowser.imaging.decoders.registry import has_image_suffix, has_raw_suffix

# Bundles whose files are listed in another program's database: Apple's, Capture One's, Lightroom's and Eagle's.
_LIBRARY_SUFFIXES = (
    *(".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary", ".migratedaplibrary"),
    *("iphoto library", "photo booth library", ".imovielibrary", ".fcpbundle", ".cocatalog", ".lrlibrary", ".library"),
)
_MARKER_FILES = (".immich", "metadata.db")  # of Immich and calibre libraries
_SIDECAR_GLOBS_BY_DIRECTORY = {"nksc_param": "*", "captureone": "Settings*/*"}  # of Nikon and Capture One
_RECORDING_SUFFIXES = {".mov", ".mp4", ".mp", ".wav"}
# Any other file with the image's stem, such as a PSD or a PDF, may be an independent work, and is never trashed.
_COMPANION_SUFFIXES = _RECORDING_SUFFIXES | {
    *(".xmp", ".aae", ".pp3", ".dop", ".on1", ".arp", ".acr", ".cos", ".cof", ".cop", ".nksc", ".thm"),
    *(".json", ".xml", ".yml", ".yaml", ".txt", ".caption", ".tfw", ".jgw", ".pgw", ".wld", ".prj"),
}
_USER_ATTRIBUTE_PATTERN = re.compile(r"user\.(xdg\.(tags|comment)|baloo\.|com\.apple\.metadata)")


@dataclass(frozen=True)
class Attachments:
    companions: tuple[Path, ...] = ()
    """The sidecars, captions and recordings that share the image's stem. They are moved with it."""
    related_files: tuple[Path, ...] = ()
    """The RAW file of a JPEG or the reverse, and any other file with the image's stem. They are never moved."""
    attributes: frozenset[tuple[str, bytes]] = frozenset()
    """The tags, comments and ratings that file managers store in extended attributes."""
    annotations: frozenset[tuple[str, object]] = frozenset()
    """The rating, the pick, the tags and the albums in the catalog."""

    def __bool__(self) -> bool:
        return bool(self.companions or self.related_files or self.attributes or self.annotations)

    def describe_exclusive_item(self, retained: Attachments) -> str:
        """Return a reason that names the first attachment that `retained` lacks, or "" if it lacks none."""
        if self.attributes - retained.attributes:
            return reasons.describe_exclusive("file tags")
        if self.annotations - retained.annotations:
            return reasons.describe_exclusive("your rating, tags or albums")
        comparisons = (self.companions, retained.companions, True), (self.related_files, retained.related_files, False)
        for paths, retained_paths, compare_bytes in comparisons:
            for path in paths:
                if not any(_are_equal_files(path, other, compare_bytes) for other in retained_paths):
                    return reasons.describe_exclusive(f"its {path.suffix[1:].upper()} file")
        return ""


def find_unique_recording(companions: Iterable[Path], retained: Attachments) -> Path | None:
    """Return a video or voice memo that `retained` lacks. It may be more valuable than its image."""
    recordings = (path for path in companions if path.suffix.lower() in _RECORDING_SUFFIXES)
    return next((path for path in recordings if Attachments((path,)).describe_exclusive_item(retained)), None)


def _are_equal_files(first: Path, second: Path, compare_bytes: bool) -> bool:
    with suppress(OSError):
        if first.suffix.lower() == second.suffix.lower() and first.stat().st_size == second.stat().st_size:
            filecmp.clear_cache()
            return not compare_bytes or filecmp.cmp(first, second, shallow=False)
    return False


class DirectoryReader:
    """A cache that lists each directory once, and therefore misses later changes."""

    def __init__(self, roots: Roots, user_data: UserData | None = None) -> None:
        self._roots, self._user_data = roots, user_data or UserData()
        self._protected_directories = set(self._user_data.list_directories(Kind.PROTECTED_DIRECTORY))
        self._index_directory = cache(_index_directory)
        self._find_cached_protection = cache(self._find_directory_protection)

    def find_attachments(self, path: Path) -> Attachments:
        non_images, images = self._index_directory(path.parent)
        name, stem = _fold_name(path.name), _fold_name(path.stem)
        siblings = [path.parent / entry for entry in dict.fromkeys(non_images.get(stem, []) + non_images.get(name, []))]
        companions = [sibling for sibling in siblings if sibling.suffix.lower() in _COMPANION_SUFFIXES]
        related = [
            path.parent / other for other in images.get(stem, ()) if has_raw_suffix(other) != has_raw_suffix(name)
        ]
        related += [sibling for sibling in siblings if sibling not in companions]
        return Attachments(tuple(companions), tuple(related), _read_user_attributes(path), self._list_annotations(path))

    def list_companions(self, path: Path) -> dict[Path, bool]:
        """Return each existing companion, and whether it also belongs to another existing image."""
        companions = filter(Path.exists, self.find_attachments(path).companions)
        return {companion: self._is_shared_companion(companion, path) for companion in companions}

    def _is_shared_companion(self, companion: Path, image_path: Path) -> bool:
        names = self._index_directory(image_path.parent)[1].get(_fold_name(image_path.stem), [])
        others = (image_path.with_name(name) for name in names if name != image_path.name)
        return any(other.exists() and companion in self.find_attachments(other).companions for other in others)

    def find_protection_reason(self, path: Path, *, is_symlink: bool) -> str:
        """Return the reason why `path` must never be moved, or ""."""
        if self._user_data.entry_ids_by_path.get(str(path)) in self._user_data.get_values(Kind.KEEP):
            return reasons.KEPT
        reason = self._find_cached_protection(path.parent)
        return reason or (self._find_cached_protection(Path(os.path.realpath(path)).parent) if is_symlink else "")

    def _list_annotations(self, path: Path) -> frozenset[tuple[str, object]]:
        user_data = self._user_data
        if not (entry_id := user_data.entry_ids_by_path.get(str(path))):
            return frozenset()
        values = {(kind, user_data.get_values(kind).get(entry_id, 0)) for kind in (Kind.RATING, Kind.FLAG)}
        names = {(kind, name) for kind in (Kind.TAG, Kind.ALBUM) for name in user_data.list_entry_names(kind, entry_id)}
        return frozenset({item for item in values if item[1] > 0} | names)

    def _find_directory_protection(self, directory: Path) -> str:
        real_directory = Path(os.path.realpath(directory))
        if self._roots.find_relative_path(real_directory) is None:
            return reasons.OUTSIDE_COLLECTION
        for path in (real_directory, *real_directory.parents):
            if path in self._protected_directories:
                return reasons.PROTECTED_DIRECTORY
            if path.name.lower().endswith(_LIBRARY_SUFFIXES) or any((path / name).exists() for name in _MARKER_FILES):
                return reasons.MANAGED_LIBRARY
        return ""


def _fold_name(name: str) -> str:
    return normalize_name(name).casefold()


def _index_directory(directory: Path) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Return the non-image files by the image stem or name that they extend, and the images by stem."""
    non_images, images, non_image_paths = defaultdict(list), defaultdict(list), []
    with suppress(OSError), os.scandir(directory) as entries:
        for entry in entries:
            if entry.is_dir():
                if pattern := _SIDECAR_GLOBS_BY_DIRECTORY.get(entry.name.lower()):
                    non_image_paths += [path.relative_to(directory).as_posix() for path in Path(entry).glob(pattern)]
            elif has_image_suffix(entry.name):
                images[_fold_name(entry.name).rpartition(".")[0]].append(entry.name)
            elif not entry.name.startswith("."):
                non_image_paths.append(entry.name)
    for relative_path in sorted(non_image_paths):
        parts = _fold_name(relative_path.rpartition("/")[2]).split(".")
        # IMG.xmp extends the stem; IMG.jpg.xmp and IMG.jpg.supplemental-metadata.json extend the name.
        for part_count in range(1, len(parts)):
            prefix = ".".join(parts[:part_count])
            if part_count == len(parts) - 1 or has_image_suffix(prefix):
                non_images[prefix].append(relative_path)
    return non_images, images


def _read_user_attributes(path: Path) -> frozenset[tuple[str, bytes]]:
    if hasattr(os, "listxattr"):
        with suppress(OSError):
            names = filter(_USER_ATTRIBUTE_PATTERN.match, os.listxattr(path))
            return frozenset((name, os.getxattr(path, name)) for name in names)
    return frozenset()
