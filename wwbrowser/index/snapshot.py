"""An immutable, columnar view of the indexed images."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wwbrowser.core.paths import normalize_name, resolve_user_path
from wwbrowser.core.roots import Roots
from wwbrowser.core.typing import Array, AssetId, ImageId, Integers

_DIGITS_PATTERN = re.compile(r"[0-9]+")


def get_path_sort_key(path: str) -> bytes:
    """Return a natural sort key: by path component, case-insensitive, with 2 before 10."""
    padded = _DIGITS_PATTERN.sub(lambda digits: f"0{chr(len(digits[0]) + 1)}{digits[0]}", path.casefold())
    return padded.replace("/", "\x01").encode("utf-8", "replace")


class ImageRecord(NamedTuple):
    """One row of an `IndexSnapshot`, which documents the fields."""

    roots: Roots
    relative_path: str
    image_id: ImageId
    asset_id: AssetId
    file_size: int
    mtime_ns: int
    file_hash: int
    pixel_hash: int
    width: int
    height: int
    capture_time: int
    capture_time_utc: int
    mean_colour: int
    file_rating: int = 0

    @property
    def path(self) -> Path:
        return self.roots / self.relative_path


@dataclass(frozen=True, eq=False)
class IndexSnapshot:
    """The images at one index revision, one row each, in path order unless `select_rows` reordered them."""

    roots: Roots
    revision: int
    paths: list[str]
    """Relative to `roots`, with forward slashes."""
    image_ids: Integers
    asset_ids: Integers
    file_sizes: Integers
    mtimes_ns: Integers
    file_hashes: Integers
    pixel_hashes: Integers
    """The hashes of the pixels at working size."""
    widths: Integers
    heights: Integers
    capture_times: Integers
    """The camera's clock in seconds since 1970, or 0 if unknown."""
    capture_times_utc: Integers
    """UTC seconds since 1970, or 0 if the file states no offset."""
    mean_colours: Integers
    """0xRRGGBB."""
    file_ratings: Integers
    """As the file or its sidecar states them: 0 for none, and -1 for rejected."""

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def columns(self) -> list[Integers]:
        return [getattr(self, column.name) for column in fields(self)[3:]]

    def get_path(self, row: int) -> Path:
        return self.roots / self.paths[row]

    def get_record(self, row: int) -> ImageRecord:
        return ImageRecord._make([self.roots, self.paths[row], *[column.item(row) for column in self.columns]])

    def find_record(self, image_id: int | None) -> ImageRecord | None:
        return None if (row := self.find_row(image_id)) is None else self.get_record(row)

    def select_rows(self, rows: Integers) -> IndexSnapshot:
        """Return the snapshot of these rows, in this order."""
        paths = [self.paths[row] for row in rows.tolist()]
        return IndexSnapshot(self.roots, self.revision, paths, *(column[rows] for column in self.columns))

    def find_rows(self, image_ids: ArrayLike) -> Integers:
        """Return the row of each id, or -1 if it is absent."""
        return self._rows_by_id[np.minimum(image_ids, len(self._rows_by_id) - 1)]

    def find_row(self, image_id: int | None) -> int | None:
        row = -1 if image_id is None else int(self.find_rows(image_id))
        return None if row < 0 else row

    def find_row_by_path(self, path: str) -> int | None:
        """Return the row of a relative path, in any Unicode normalization."""
        row = self._rows_by_path.get(path)
        return self._rows_by_normalized_path.get(normalize_name(path)) if row is None and not path.isascii() else row

    def find_row_by_file(self, path: Path, *, follow_symlink: bool = True) -> int | None:
        """Return the row of the file at `path`, which may lead through symbolic links."""

        def iterate_variants() -> Iterator[Path]:
            # Lazily, since resolving takes fifty times as long as a lookup.
            yield path
            yield (resolved := resolve_user_path(path)).absolute()
            yield resolved.parent.resolve() / resolved.name
            if follow_symlink:
                yield resolved.resolve()

        relative_paths = filter(None, map(self.roots.find_relative_path, iterate_variants()))
        return next((row for row in map(self.find_row_by_path, relative_paths) if row is not None), None)

    def get_capture_intervals_s(self, first_rows: ArrayLike, second_rows: ArrayLike) -> Integers:
        """Return the time between the captures of each pair of rows, in UTC where both state their offset."""
        rows = np.asarray([first_rows, second_rows])
        utc, local = self.capture_times_utc[rows], self.capture_times[rows]
        return np.abs(np.where(utc.all(axis=0), utc[0] - utc[1], local[0] - local[1]))

    def compute_local_times(self) -> Integers:
        """Return each capture time or, without one, the mtime in the local zone, in seconds since 1970."""
        local_mtimes = self.mtimes_ns // 10**9 + time.localtime().tm_gmtoff
        return np.where(self.capture_times != 0, self.capture_times, local_mtimes)

    @cached_property
    def directories(self) -> tuple[list[str], Integers]:
        """The relative directories that contain images ("" is the root), and each row's index into that list."""
        indices: dict[str, int] = {}
        row_indices = [indices.setdefault(path.rpartition("/")[0], len(indices)) for path in self.paths]
        return list(indices), np.array(row_indices, np.int64)

    @cached_property
    def casefolded_paths(self) -> list[str]:
        return [normalize_name(path.casefold()) for path in self.paths]

    @cached_property
    def _rows_by_id(self) -> Integers:
        rows = np.full(self.image_ids.max(initial=0) + 2, -1)
        rows[self.image_ids] = np.arange(len(self))
        return rows

    @cached_property
    def _rows_by_path(self) -> dict[str, int]:
        return dict(zip(self.paths, range(len(self)), strict=True))

    @cached_property
    def _rows_by_normalized_path(self) -> dict[str, int]:
        return {normalize_name(path): row for row, path in enumerate(self.paths) if not path.isascii()}


class StoredSnapshot(NamedTuple):
    paths: Array
    """The encoded paths, joined by NUL, as uint8."""
    columns: Integers


def create_empty_snapshot(roots: Roots) -> IndexSnapshot:
    return IndexSnapshot(roots, -1, [], *np.empty((len(fields(IndexSnapshot)) - 3, 0), np.int64))
