"""The user's data on the rows of one snapshot, merged with the files' own ratings."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wwbrowser.catalog.user_data import Kind, UserData
from wwbrowser.core.typing import EntryId, Floats, Integers, Mask
from wwbrowser.index.snapshot import IndexSnapshot


@dataclass(frozen=True, eq=False)
class Annotations:
    snapshot: IndexSnapshot
    user_data: UserData = field(default_factory=UserData)

    @cached_property
    def entry_ids(self) -> Integers:
        """The entry of each row, or 0."""
        entry_ids, snapshot = np.zeros(len(self.snapshot), np.int64), self.snapshot
        for path, entry_id in self.user_data.entry_ids_by_path.items():
            relative_path = snapshot.roots.find_relative_path(path)
            if relative_path and (row := snapshot.find_row_by_path(relative_path)) is not None:
                entry_ids[row] = entry_id
        return entry_ids

    @cached_property
    def ratings(self) -> Integers:
        """From 0 to 5."""
        values = self.get_numbers(Kind.RATING)
        return np.where(np.isnan(values), self.snapshot.file_ratings.clip(0), values).astype(np.int64)

    @cached_property
    def flags(self) -> Integers:
        """1 for a pick, -1 for a reject, else 0."""
        values = self.get_numbers(Kind.FLAG)
        return np.where(np.isnan(values), self.snapshot.file_ratings.clip(-1, 0), values).astype(np.int64)

    def get_numbers(self, kind: Kind, name: str = "") -> Floats:
        """Return each row's value, or NaN if it has none."""
        values, table = self.user_data.get_values(kind, name), np.full(self._max_entry_id + 1, np.nan)
        table[np.fromiter(values, np.int64).clip(max=self._max_entry_id)] = list(values.values())
        table[[0, -1]] = np.nan
        return table[self.entry_ids]

    def get_mask(self, kind: Kind, name: str = "") -> Mask:
        return ~np.isnan(self.get_numbers(kind, name))

    def count_rows(self, kind: Kind, name: str) -> int:
        return len(self._present_entry_ids.intersection(self.user_data.get_values(kind, name)))

    def list_names(self, kind: Kind, row: int) -> list[str]:
        return self.user_data.list_entry_names(kind, EntryId(int(self.entry_ids[row])))

    def list_album_rows(self, name: str) -> Integers:
        positions = self.get_numbers(Kind.ALBUM, name)
        return np.argsort(positions, kind="stable")[: np.count_nonzero(~np.isnan(positions))]

    @cached_property
    def _max_entry_id(self) -> int:
        """An id above those of all rows, which stands for every larger one."""
        return int(self.entry_ids.max(initial=0)) + 1

    @cached_property
    def _present_entry_ids(self) -> set[int]:
        return set(self.entry_ids.tolist()) - {0}
