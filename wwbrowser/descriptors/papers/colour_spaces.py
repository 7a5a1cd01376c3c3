"""The colour spaces of the papers' samples. Distance is Euclidean in each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wwbrowser.core.typing import Array, Pixels
from wwbrowser.descriptors.base import MethodFamily, PointSetMethod, declare_setting


def convert_to_lab(pixels: Pixels) -> Array:
    """Convert sRGB `pixels` (..., 3) to float32 CIE L*a*b*, with L from 0 to 100."""
    from wwbrowser.numerics.features.colour_conversion import compute_lab_planes

    return np.stack(list(compute_lab_planes(pixels)), axis=-1)


def convert_to_hsv_cone(pixels: Pixels) -> Array:
    """Convert `pixels` (..., 3) to float32 (S V cos H, S V sin H, V), with V from 0 to 255.

    Reds on either side of hue 0 are neighbours, and hue has less weight near grey and black, where it is mostly noise.
    """
    red, green, blue = (pixels[..., channel].astype(np.float32) for channel in range(3))
    value = np.maximum(np.maximum(red, green), blue)
    chroma = value - np.minimum(np.minimum(red, green), blue)
    is_maximum = [value == red, value == green]
    scaled_hue = np.select(is_maximum, [green - blue, blue - red + 2 * chroma], red - green + 4 * chroma)
    hue = scaled_hue / np.maximum(chroma, 1) * (np.pi / 3)
    return np.stack([chroma * np.cos(hue), chroma * np.sin(hue), value], axis=-1)


@dataclass(frozen=True)
class ColourSpace:
    axis_names: tuple[str, str, str]
    convert_pixels: Callable[[Pixels], Array]
    lightness_direction: tuple[int, int, int]


COLOUR_SPACES = {
    "rgb": ColourSpace(("Red", "Green", "Blue"), np.asarray, (1, 1, 1)),
    "lab": ColourSpace(("Lightness", "a (green to red)", "b (blue to yellow)"), convert_to_lab, (1, 0, 0)),
    "hsv": ColourSpace(("Cosine of hue × chroma", "Sine of hue × chroma", "Value"), convert_to_hsv_cone, (0, 0, 1)),
}


@dataclass(frozen=True)
class ColourSampleMethod(PointSetMethod):
    """A method whose sample consists of colours, with settings for its size and its colour space."""

    family = MethodFamily.PAPER

    count: int = declare_setting(60, "Number of points", bounds=(5, 1000))
    space: str = declare_setting("rgb", "Colour space", choices=COLOUR_SPACES)

    @property
    def axis_names(self) -> tuple[str, ...]:
        return COLOUR_SPACES[self.space].axis_names

    def convert_pixels(self, pixels: Pixels) -> Array:
        return COLOUR_SPACES[self.space].convert_pixels(pixels)
