"""Predicates on the indexed attributes of images."""

import calendar
import fnmatch
import re
import time
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import PurePath
from typing import Protocol

import numpy as np

from wwbrowser.core.errors import InputError
from wwbrowser.core.paths import normalize_name
from wwbrowser.core.typing import AssetId, Integers, Mask
from wwbrowser.index.snapshot import IndexSnapshot
from wwbrowser.search.context import SearchContext


class Filter(Protocol):
    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        """Return whether each row passes. `query_row` is that of the query image, if it is indexed."""


@dataclass(frozen=True)
class NameFilter:
    words: str
    """Each must occur in the path, in any case; `*` and `?` are wildcards."""

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        snapshot = context.snapshot
        paths, rows = snapshot.casefolded_paths, list(range(len(snapshot)))
        for word in normalize_name(self.words.casefold()).split():
            # A substring test is ten times faster than a pattern match, so it comes first.
            for literal in filter(None, re.split(r"[*?]", word)):
                rows = [row for row in rows if literal in paths[row]]
            if "?" in word or "*" in word.strip("*"):
                pattern = re.compile(fnmatch.translate(f"*{word.replace('[', '[[]')}*"))
                rows = [row for row in rows if pattern.match(paths[row])]
        mask = np.zeros(len(paths), bool)
        mask[rows] = True
        return mask


@dataclass(frozen=True)
class DirectoryFilter:
    directory: str
    """Relative to the roots. Its subdirectories pass too."""

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        snapshot = context.snapshot
        directories, indices = snapshot.directories
        prefix = normalize_name("".join(f"{part}/" for part in PurePath(self.directory).parts))
        return np.array([normalize_name(f"{path}/").startswith(prefix) for path in directories], bool)[indices]


@dataclass(frozen=True)
class OtherDirectoriesFilter:
    """A filter that excludes the directory of the query image."""

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        snapshot = context.snapshot
        indices = snapshot.directories[1]
        return indices != (-1 if query_row is None else indices[query_row])


@dataclass(frozen=True)
class DateFilter:
    """An inclusive range of capture dates. An image without a capture time is filtered by its mtime."""

    first_day: date | None = None
    last_day: date | None = None

    def __post_init__(self) -> None:
        for name, day in (("taken_from", self.first_day), ("taken_until", self.last_day)):
            if day is not None and not isinstance(day, date):
                raise InputError(f"{name} must be a date, not {day!r}")

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        snapshot = context.snapshot
        mask = _is_before(snapshot, self.last_day, 1) if self.last_day else np.ones(len(snapshot), bool)
        return mask & ~_is_before(snapshot, self.first_day, 0) if self.first_day else mask


@dataclass(frozen=True)
class SizeFilter:
    min_megapixels: float | None = None
    max_megapixels: float | None = None

    def __post_init__(self) -> None:
        for size in (self.min_megapixels, self.max_megapixels):
            if size is not None and not size >= 0:
                raise InputError(f"A size in megapixels must be zero or more, not {size}")

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        snapshot = context.snapshot
        megapixels = snapshot.widths * snapshot.heights / 1e6
        max_megapixels = np.inf if self.max_megapixels is None else self.max_megapixels
        return (megapixels >= (self.min_megapixels or 0)) & (megapixels <= max_megapixels)


@dataclass(frozen=True)
class SelectionFilter:
    """An explicit set of images, such as those lassoed on the map."""

    asset_ids: frozenset[AssetId]

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        return self.match_rows(context.snapshot)

    def match_rows(self, snapshot: IndexSnapshot) -> Mask:
        return np.isin(snapshot.asset_ids, self._id_array, kind="table")

    @cached_property
    def _id_array(self) -> Integers:
        return np.fromiter(self.asset_ids, np.int64, len(self.asset_ids))


def _is_before(snapshot: IndexSnapshot, day: date, offset_days: int) -> Mask:
    """Return whether each row precedes midnight: on the camera's zoneless clock, or in local time for an mtime."""
    midnight = (day.year, day.month, day.day + offset_days, 0, 0, 0, 0, 0, -1)
    camera_limit = calendar.timegm(midnight)
    try:
        mtime_limit = time.mktime(midnight)
    except OverflowError, ValueError:
        mtime_limit = camera_limit
    capture_times, mtimes_s = snapshot.capture_times, snapshot.mtimes_ns // 10**9
    return np.where(capture_times != 0, capture_times < camera_limit, mtimes_s < mtime_limit)
