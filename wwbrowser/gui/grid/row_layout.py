"""The division of cells into justified rows, in sections. A `position` is a cell's index."""

from typing import NamedTuple

import numpy as np

from wwbrowser.core.typing import Floats, Integers


class CellShapes(NamedTuple):
    """A cell is a flexible box with a fixed aspect ratio, and fixed padding."""

    aspects: Floats
    height_px: float
    """The preferred height of the box. Each row's is adjusted so that the row is as wide as the layout."""
    padding_px: tuple[int, int]
    """The cell's width and height, less those of its box."""


class RowLayout:
    def __init__(
        self, shapes: CellShapes, width_px: int, section_starts: Integers, heading_px: int, top_px: int
    ) -> None:
        """`section_starts` has the first position of each section. A section has a heading, and starts a new row."""
        (aspects, height_px, self._padding_px), self.cell_count = shapes, len(shapes.aspects)
        self.section_starts, self._aspect_sums = section_starts, np.r_[0, np.cumsum(aspects)]
        edges = self._aspect_sums * height_px + self._padding_px[0] * np.arange(self.cell_count + 1)
        section_stops = np.r_[section_starts[1:], self.cell_count][: len(section_starts)]
        # A row takes each cell whose centre still fits, and at least one.
        stops = np.searchsorted((edges[:-1] + edges[1:]) / 2, edges[:-1] + width_px).clip(
            np.arange(1, self.cell_count + 1)
        )
        next_starts = np.minimum(stops, np.repeat(section_stops, section_stops - section_starts)).item
        starts = [0]
        while starts[-1] < self.cell_count:
            starts.append(next_starts(starts[-1]))
        self._row_starts = np.array(starts)
        free_px = width_px - self._padding_px[0] * np.diff(self._row_starts)
        heights = free_px / np.diff(self._aspect_sums[self._row_starts])
        # The last row of a section is not stretched.
        self._box_heights = np.where(np.isin(self._row_starts[1:], section_stops), heights.clip(max=height_px), heights)
        self._heights = np.round(self._box_heights).astype(np.int64) + self._padding_px[1]
        self._bottoms = top_px + np.cumsum(self._heights + heading_px * np.isin(self._row_starts[:-1], section_starts))

    @property
    def height_px(self) -> int:
        return int(self._bottoms.max(initial=0))

    def get_cell_box(self, position: int) -> tuple[int, int, int, int]:
        """Return the left, top, width and height of a cell."""
        row = int(self._row_starts.searchsorted(position, "right")) - 1
        start, box_height, height = self._row_starts.item(row), self._box_heights.item(row), self._heights.item(row)
        left, right = (
            round((self._aspect_sums.item(i) - self._aspect_sums.item(start)) * box_height)
            + (i - start) * self._padding_px[0]
            for i in (position, position + 1)
        )
        return left, self._bottoms.item(row) - height, right - left, height

    def find_row(self, y: int) -> range:
        """Return the positions in the row at or below `y`, or else in the last row. There must be one."""
        row = min(int(self._bottoms.searchsorted(y, "right")), len(self._bottoms) - 1)
        return range(self._row_starts.item(row), self._row_starts.item(row + 1))
