"""Contact sheets: grids of captioned thumbnails."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.patches import Rectangle

from wwbrowser.core.errors import InputError
from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.core.typing import Box, Pixels
from wwbrowser.export.figure_style import write_figure

_MAX_IMAGE_COUNT, _MAX_CAPTION_LENGTH = 300, 30
_CELL_WIDTH_INCHES = 1.9
_IMAGE_HEIGHT, _ROW_HEIGHT = 0.75, 0.92  # In cell widths.


def save_contact_sheet(
    image_paths: Sequence[Path],
    boxes: Sequence[Box | None],
    load_thumbnail: Callable[[Path], Pixels],
    path: Path,
    title: str = "",
) -> None:
    if not 0 < len(image_paths) <= _MAX_IMAGE_COUNT:
        raise InputError(f"A contact sheet holds 1 to {_MAX_IMAGE_COUNT} pictures, not {len(image_paths):,}")
    column_count = min(len(image_paths), max(math.ceil(math.sqrt(len(image_paths))), 4))
    sheet_height = math.ceil(len(image_paths) / column_count) * _ROW_HEIGHT
    with write_figure(
        path, column_count * _CELL_WIDTH_INCHES, sheet_height * _CELL_WIDTH_INCHES + 0.45 * bool(title)
    ) as figure:
        if title:
            figure.suptitle(sanitize_text(title), size=15, weight="bold", wrap=True)
        axes = figure.subplots()
        for index, (image_path, box) in enumerate(zip(image_paths, boxes, strict=True)):
            pixels, caption = load_thumbnail(image_path), sanitize_text(f"{index + 1}  {image_path.name}")
            centre_x, bottom = index % column_count + 0.5, index // column_count * _ROW_HEIGHT + 0.03 + _IMAGE_HEIGHT
            size = np.array(pixels.shape[1::-1]) * min(0.94 / pixels.shape[1], _IMAGE_HEIGHT / pixels.shape[0])
            left, top = centre_x - size[0] / 2, bottom - size[1]
            axes.imshow(pixels, extent=(left, centre_x + size[0] / 2, bottom, top))
            if box:
                start, end = np.reshape(box, (2, 2)) * size + (left, top)
                axes.add_patch(Rectangle(start, *(end - start), fill=False, ec=SIDE_COLOURS[1], lw=1.5))
            if len(caption) > _MAX_CAPTION_LENGTH:
                caption = f"{caption[: _MAX_CAPTION_LENGTH // 2]}…{caption[-_MAX_CAPTION_LENGTH // 2 + 1 :]}"
            axes.text(centre_x, bottom + 0.03, caption, ha="center", va="top", size=7, color="#41454b")
        axes.set(xlim=(0, column_count), ylim=(sheet_height, 0))
        axes.set_axis_off()
