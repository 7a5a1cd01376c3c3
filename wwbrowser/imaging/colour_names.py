"""The basic English name of a colour."""

import numpy as np

from wwbrowser.core.typing import Array, Integers

COLOUR_SWATCHES = {
    "red": "#d9433f", "orange": "#f08c2b", "yellow": "#e6c629", "green": "#47a552", "turquoise": "#27b3ad",
    "blue": "#3d7fe0", "purple": "#8f62d6", "pink": "#ee86b9", "brown": "#94643c", "beige": "#d4bd98",
    "white": "#e4e4e6", "grey": "#8d939c", "black": "#33353a",
}  # fmt: skip
COLOUR_NAMES = tuple(COLOUR_SWATCHES)


def classify_colours(rgb: Array) -> Integers:
    """Return the index into `COLOUR_NAMES` of each of the sRGB colours (n, 3), from 0 to 255."""
    red, green, blue = rgb.T.astype(np.float32)
    value = np.maximum(np.maximum(red, green), blue)
    chroma = value - np.minimum(np.minimum(red, green), blue)
    hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue)) % 360
    is_neutral, is_warm, is_pale = chroma < 10 + value / 16, (hue >= 14) & (hue < 62), chroma < 0.38 * value
    # The first condition that holds decides.
    conditions = {
        "black": value < np.where(is_neutral, 60, 36),
        "white": is_neutral & (value > 205),
        "grey": is_neutral,
        "beige": is_warm & is_pale & (value >= 140),
        "brown": ((hue >= 14) & (hue < 54) & (value < 175)) | ((hue < 14) & is_pale & (value < 150)),
        "orange": is_warm & (hue < 43),
        "yellow": is_warm & (value >= 150),
        "green": (hue >= 54) & (hue < 165),
        "turquoise": (hue >= 165) & (hue < 192),
        "blue": (hue >= 192) & (hue < 258),
        "purple": (hue >= 258) & (hue < np.where(value < 170, 335, 305)),
        "pink": ((hue >= 305) & (hue < 340)) | ((chroma < 0.5 * value) & (value >= 170)),
    }
    return np.select(list(conditions.values()), list(map(COLOUR_NAMES.index, conditions)), COLOUR_NAMES.index("red"))
