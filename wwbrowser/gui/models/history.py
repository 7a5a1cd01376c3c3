"""The back and forward history of queries."""

from dataclasses import dataclass
from typing import NamedTuple

from wwbrowser.core.typing import AssetId
from wwbrowser.search.query import Query


class MapView(NamedTuple):
    zoom_factor: float = 1.0
    centre: tuple[float, float] = (0.5, 0.5)
    """As fractions of the map's width and height."""


@dataclass
class HistoryEntry:
    query: Query
    selected_asset_id: AssetId | None = None
    """The user's own selection. Without one, the best match is selected."""
    scroll_offset: int = 0
    top_k: int = 100
    map_view: MapView | None = None


class NavigationHistory:
    def __init__(self, query: Query) -> None:
        self._entries, self._index = [HistoryEntry(query)], 0

    @property
    def current(self) -> HistoryEntry:
        return self._entries[self._index]

    def push_entry(self, entry: HistoryEntry) -> None:
        """Make `entry` current, and discard the entries ahead."""
        self._index += 1
        self._entries[self._index :] = [entry]

    def replace_entry(self, entry: HistoryEntry) -> None:
        self._entries[self._index] = entry

    def can_move(self, step_count: int) -> bool:
        return 0 <= self._index + step_count < len(self._entries)

    def move_by(self, step_count: int) -> None:
        self._index += step_count
