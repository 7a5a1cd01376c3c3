"""An arrangement as seen through a viewport: the tiles that are visible, and what lies under the pointer."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from wwbrowser.core.typing import Floats, Integers
from wwbrowser.gui.map.viewport import Viewport
from wwbrowser.layout.arrangement import Arrangement, MapStyle

# A tile is large enough to recognise, and to keep the number of tiles, and so the time of a frame, near a limit.
_MIN_TILE_PX, _MAX_MIN_TILE_PX, _TILE_COUNT = 30, 88, 380
_MIN_TILE_FRACTION = 0.62
_MIN_UNCROPPED_CELL_PX = 110
_HIT_RADIUS_PX = 9


class Scene:
    """It is valid until the viewport changes."""

    def __init__(self, arrangement: Arrangement, viewport: Viewport) -> None:
        self.arrangement, self.viewport = arrangement, viewport
        self.tiles: dict[int, QRectF] = {}
        min_tile_px = np.clip(np.sqrt(viewport.size.prod() / _TILE_COUNT), _MIN_TILE_PX, _MAX_MIN_TILE_PX)
        self.stride = _round_up_stride(min_tile_px / viewport.mean_scale)
        """The side of the block of cells that one tile represents."""
        if arrangement.has_tiles:
            self._create_tiles()

    def map_points(self, points: Integers | int) -> Floats:
        return self.viewport.map_to_screen(self.arrangement.xy[points])

    def select_visible(self, points: Integers) -> tuple[Integers, Floats]:
        """Return those of `points` that are in view, and their pixels."""
        pixels = self.map_points(points)
        (x, y), (width, height) = pixels.T, self.viewport.size
        is_visible = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        return points[is_visible], pixels[is_visible]

    @cached_property
    def visible_dots(self) -> tuple[Integers, Floats]:
        """The points in view, the most typical last, and their pixels."""
        return self.select_visible(self.arrangement.order[::-1])

    def find_representatives(self, points: Integers) -> Integers:
        blocks = self.arrangement.get_blocks(self.stride)
        columns, rows = (self.arrangement.xy[points] / blocks.size).astype(np.intp).T
        return blocks.points[rows, columns]

    def find_point_at(self, pointer: QPointF) -> int | None:
        if self.arrangement.has_tiles:
            return next((point for point, tile in self.tiles.items() if tile.contains(pointer)), None)
        points, pixels = self.visible_dots
        is_near = np.abs(pixels[:, 0] - pointer.x()) < _HIT_RADIUS_PX
        distances = np.hypot(*(pixels[is_near] - (pointer.x(), pointer.y())).T)
        return int(points[is_near][distances.argmin()]) if distances.min(initial=np.inf) < _HIT_RADIUS_PX else None

    def _create_tiles(self) -> None:
        viewport, blocks = self.viewport, self.arrangement.get_blocks(self.stride)
        block_size = blocks.size
        corners = viewport.map_from_screen(np.array([(0, 0), viewport.size])) // block_size
        (left, top), (right, bottom) = (corners + np.array([[0], [1]])).clip(0).astype(int).tolist()
        points, occupancies = blocks.points[top:bottom, left:right], blocks.occupancies[top:bottom, left:right]
        rows, columns = np.nonzero(points >= 0)
        low = np.column_stack([columns + left, rows + top]) * block_size
        low, high = viewport.map_to_screen(low), viewport.map_to_screen(low + block_size)
        if self.arrangement.style is MapStyle.PICTURES:
            # The area of a tile shows how many images it represents.
            fractions = (occupancies[rows, columns, None] ** 0.35).clip(_MIN_TILE_FRACTION)
            sizes = fractions * (high - low) - 2 - 0.03 * viewport.mean_scale
            if self.stride == 1 and viewport.scale.min() >= _MIN_UNCROPPED_CELL_PX:
                images, shown = self.arrangement.images, points[rows, columns]
                image_sizes = np.column_stack([images.widths[shown], images.heights[shown]])
                sizes = (image_sizes * (sizes / image_sizes).min(axis=1, keepdims=True)).clip(8)
            low, high = ((low + high + sign * sizes) / 2 for sign in (-1, 1))
        # Whole pixels prevent seams and blur.
        boxes = np.hstack([np.round(low), np.round(high) - np.round(low)]).tolist()
        self.tiles = {point: QRectF(*box) for point, box in zip(points[rows, columns].tolist(), boxes, strict=True)}


def _round_up_stride(minimum: float) -> int:
    """Return the first of 1, 2, 3, 4, 6, 8, 12 and so on that reaches `minimum`."""
    power = 2 ** max(int(np.ceil(np.log2(minimum))), 0)
    return power * 3 // 4 if power > 2 and power * 3 // 4 >= minimum else power
