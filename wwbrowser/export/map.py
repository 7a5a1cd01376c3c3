"""The figure of a map layout, after Fig. 6 of the journal paper."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.lines import Line2D

from wwbrowser.core.formatting import format_count, sanitize_text
from wwbrowser.core.typing import Pixels
from wwbrowser.export.figure_style import write_figure
from wwbrowser.imaging import downscale_pixels
from wwbrowser.layout.groupings import group_by_directory
from wwbrowser.layout.map import MapLayout
from wwbrowser.numerics.geometry.overlap_removal import select_non_overlapping

_THUMBNAILS_PER_ROW = 15
_LEGEND_ROW_COUNT, _MAX_LEGEND_COUNT = 34, 68


def save_map(layout_map: MapLayout, load_thumbnail: Callable[[Path], Pixels], path: Path) -> None:
    """Save a scatter plot of all images, coloured by group, beside the same layout as thumbnails."""
    xy, grouping = layout_map.xy, layout_map.grouping or group_by_directory(layout_map.images)
    with write_figure(path, 14, 7) as figure:
        scatter_axes, thumbnail_axes = figure.subplots(1, 2, sharex=True, sharey=True)
        shuffled_rows, marker_size = (
            np.argsort(layout_map.images.pixel_hashes),
            np.clip(16_000 / max(len(xy), 1), 1, 40),
        )
        colours = (grouping.colours[shuffled_rows, None] >> [16, 8, 0] & 255) / 255
        x, y = xy[shuffled_rows].T
        scatter_axes.scatter(x, y, marker_size, colours, linewidths=0, rasterized=len(xy) > 20_000)
        if len(groups := grouping.groups[:_MAX_LEGEND_COUNT]) > 1:
            handles = [Line2D([], [], color=group.colour, marker="o", linestyle="") for group in groups]
            names, omitted_count = (
                [sanitize_text(group.name)[:30] for group in groups],
                len(grouping.groups) - len(groups),
            )
            title, column_count = (
                f"{omitted_count:,} more are not listed" * (omitted_count > 0),
                -(-len(groups) // _LEGEND_ROW_COUNT),
            )
            figure.legend(handles, names, loc="outside left center", ncols=column_count, title=title)
        if len(xy):
            low, high = xy.min(axis=0), xy.max(axis=0)
            cell_size = ((high - low).max() or 1) / _THUMBNAILS_PER_ROW
            for row in shuffled_rows[select_non_overlapping(xy[shuffled_rows], cell_size, cell_size * 0.75)]:
                pixels = downscale_pixels(load_thumbnail(layout_map.paths[row]), 128)
                height, width = pixels.shape[:2]
                half_size = np.array([width, height]) * min(cell_size / width, cell_size * 0.75 / height) * 0.49
                (left, bottom), (right, top) = xy[row] - half_size, xy[row] + half_size
                thumbnail_axes.imshow(pixels, extent=(left, right, bottom, top))
            x_limits, y_limits = np.column_stack([low - cell_size, high + cell_size])
            scatter_axes.set(xlim=x_limits, ylim=y_limits)
        for axes in (scatter_axes, thumbnail_axes):
            axes.set_aspect("equal")
            axes.set_axis_off()
        directory_name = sanitize_text(layout_map.images.roots.title)
        figure.suptitle(f"{directory_name}: {format_count(len(xy), 'picture')}, stress {layout_map.stress:.3f}")
