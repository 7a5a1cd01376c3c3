"""The image of a grid-snapped map layout, tiled without gaps."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from wwbrowser.core.typing import Pixels
from wwbrowser.export.figure_style import save_pixels
from wwbrowser.imaging import resize_pixels
from wwbrowser.layout.map import MapLayout

_MAX_SIZE_PX, _MAX_CELL_SIZE_PX = 4800, 160
# With more images, a cell is too small to recognise, and shows the mean colour of its image.
_MAX_THUMBNAIL_COUNT = 20_000


def save_mosaic(layout_map: MapLayout, load_thumbnail: Callable[[Path], Pixels], path: Path) -> None:
    cells = layout_map.xy.astype(int)
    column_count, row_count = cells.max(axis=0, initial=0) + 1
    cell_px = int(np.clip(_MAX_SIZE_PX // max(column_count, row_count), 1, _MAX_CELL_SIZE_PX))
    mosaic = np.full((row_count, cell_px, column_count, cell_px, 3), 255, np.uint8)
    if len(cells) > _MAX_THUMBNAIL_COUNT:
        colours = layout_map.images.mean_colours[:, None] >> [16, 8, 0] & 255
        mosaic[cells[:, 1], :, cells[:, 0]] = colours[:, None, None].astype(np.uint8)
    else:
        for image_path, (column, row) in zip(layout_map.paths, cells.tolist(), strict=True):
            mosaic[row, :, column] = resize_pixels(_crop_centre_square(load_thumbnail(image_path)), cell_px, cell_px)
    save_pixels(mosaic.reshape(row_count * cell_px, column_count * cell_px, 3), path)


def _crop_centre_square(pixels: Pixels) -> Pixels:
    size_px = min(pixels.shape[:2])
    top, left = ((length - size_px) // 2 for length in pixels.shape[:2])
    return pixels[top : top + size_px, left : left + size_px]
