"""A layout as it is drawn: as dots, or on a grid, where from afar one tile represents a block of cells."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from wwbrowser.core.typing import Floats, Integers
from wwbrowser.index.snapshot import IndexSnapshot
from wwbrowser.layout.map import ASPECT_RATIO, MapLayout
from wwbrowser.numerics.library_loading import load_libraries

_FILL_FRACTION = 0.62


class MapStyle(StrEnum):
    PICTURES = "Pictures"
    DOTS = "Dots"
    MOSAIC = "Mosaic"


class Blocks(NamedTuple):
    """Grids (rows, columns) with one element for each block of cells."""

    points: Integers
    """The representative, or -1 for an empty block."""
    occupancies: Floats
    """The fraction of the block's cells that have an image."""
    size: Floats
    """The width and the height of a block, in cells."""


@dataclass(frozen=True, eq=False)
class Arrangement:
    """A point is a row of `images`."""

    layout_map: MapLayout
    style: MapStyle
    xy: Floats
    """(n, 2), with y downwards. For tiles, these are the centres of unit cells."""
    order: Integers
    """The points, the most typical first."""
    _blocks: dict[int, Blocks] = field(default_factory=dict, repr=False)

    @property
    def images(self) -> IndexSnapshot:
        return self.layout_map.images

    @property
    def has_tiles(self) -> bool:
        return self.style is not MapStyle.DOTS

    def find_points(self, image_ids: Integers | list[int]) -> Integers:
        """Return the points of `image_ids`, omitting images that are not on the map."""
        points = self.images.find_rows(np.asarray(image_ids, np.int64))
        return points[points >= 0]

    def get_blocks(self, stride: int) -> Blocks:
        """Return the blocks of about `stride` × `stride` cells. Only the zoom changes them."""
        if stride not in self._blocks:
            # The blocks divide the grid evenly, so that those at its edges are not slivers.
            extent = self.xy.max(axis=0) + 0.5
            size = extent / np.maximum(np.round(extent / stride), 1)
            columns, rows = (self.xy[self.order[::-1]] / size).astype(np.intp).T
            points = np.full((rows.max() + 1, columns.max() + 1), -1)
            # The last assignment to an element remains.
            points[rows, columns] = self.order[::-1]
            counts = np.bincount(rows * points.shape[1] + columns, minlength=points.size).reshape(points.shape)
            self._blocks[stride] = Blocks(points, (counts / size.prod()).clip(max=1), size)
        return self._blocks[stride]


def arrange_layout(layout_map: MapLayout, style: MapStyle, centrality: Integers) -> Arrangement:
    """Arrange a non-empty layout. An image with a higher `centrality` (n,) is more typical."""
    load_libraries()
    from wwbrowser.numerics.geometry.spreading import spread_over_grid

    xy: Floats = layout_map.xy * (1, -1)
    if style is MapStyle.MOSAIC:
        xy = layout_map.snap_to_grid().xy + 0.5
    elif style is MapStyle.PICTURES:
        xy = spread_over_grid(xy, ASPECT_RATIO, _FILL_FRACTION).astype(float) + 0.5
    return Arrangement(layout_map, style, xy, np.lexsort((layout_map.images.pixel_hashes, -centrality)))
