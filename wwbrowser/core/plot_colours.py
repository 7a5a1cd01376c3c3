"""Colours shared by the window and the exported figures, legible on light and dark backgrounds."""

from collections.abc import Iterable
from colorsys import hls_to_rgb

import numpy as np

SIDE_COLOURS = ("#2f86f6", "#f0862b")
"""The colours of the query and of the match."""

GROUP_COLOURS = (
    *("#3d8bf2", "#f28e2b", "#3fae5a", "#e5484d", "#9b6fe0", "#1fb5b0", "#e86fb7", "#c9b320", "#a5704a", "#7fc4f5"),
    *("#9ccb4a", "#f5a9a0", "#5560c4", "#1f7f5c", "#b03a78", "#f2c27d", "#c3a9f0", "#7d8a2e", "#2a7392", "#b8541f"),
)
OTHER_GROUP_COLOUR = "#8d939c"
_RAMP_COLOURS = ("#3b4fb8", "#2b8fd6", "#27b592", "#9bcb3c", "#f2b52b", "#e8552f")
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def get_group_colour(index: int) -> str:
    """Return a colour for a map, unlike those of the adjacent indices. The first two would pass for `SIDE_COLOURS`."""
    if index + 2 < len(GROUP_COLOURS):
        return GROUP_COLOURS[index + 2]
    lightness, saturation = ((0.42, 0.7), (0.66, 0.7), (0.54, 0.5))[index % 3]
    return _format_colour(255 * value for value in hls_to_rgb(index * _GOLDEN_RATIO % 1, lightness, saturation))


def list_ramp_colours(count: int) -> list[str]:
    """Return `count` colours for ordered groups, from blue to red."""
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in _RAMP_COLOURS]).T
    positions = np.linspace(0, len(_RAMP_COLOURS) - 1, count)
    return [_format_colour(np.interp(x, range(len(_RAMP_COLOURS)), values) for values in channels) for x in positions]


def _format_colour(channels: Iterable[float]) -> str:
    return "#" + bytes(map(round, channels)).hex()
