"""The tiny image: a low-resolution descriptor for duplicate detection and region search."""

from dataclasses import dataclass

import numpy as np

from wwbrowser.core.typing import Array, Pixels
from wwbrowser.descriptors.base import FeatureExtractor
from wwbrowser.descriptors.protocols import Descriptor

PLANE_SIDE_PX, GRID_SIDE_PX = 24, 16
_LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True)
class TinyImage(FeatureExtractor):
    """One row that holds a luma plane and a coarser colour grid, both square whatever the aspect ratio."""

    name = "miniature"
    dtype = np.uint8
    column_count = PLANE_SIDE_PX**2 + 3 * GRID_SIDE_PX**2

    def extract_descriptor(self, pixels: Pixels) -> Descriptor:
        from wwbrowser.numerics.image.resampling import resample_image

        plane = np.rint(resample_image(pixels, PLANE_SIDE_PX, PLANE_SIDE_PX) @ _LUMA_WEIGHTS).astype(np.uint8)
        return np.hstack([plane.ravel(), compute_cell_means(pixels, GRID_SIDE_PX, GRID_SIDE_PX).ravel()])[None]


def get_luma_planes(descriptors: Array) -> Array:
    """Return the luma planes (images, side, side, 1) of stacked descriptors."""
    return descriptors[:, 0, : PLANE_SIDE_PX**2].reshape(-1, PLANE_SIDE_PX, PLANE_SIDE_PX, 1)


def get_colour_grids(descriptors: Array) -> Array:
    """Return the opponent-colour grids (images, side, side, 3) of stacked descriptors."""
    return descriptors[:, 0, PLANE_SIDE_PX**2 :].reshape(-1, GRID_SIDE_PX, GRID_SIDE_PX, 3)


def compute_cell_means(pixels: Pixels, width: int, height: int) -> Array:
    """Return the mean opponent colour of each grid cell, as uint8 (height, width, 3)."""
    from wwbrowser.numerics.image.resampling import resample_image

    return convert_to_opponent(resample_image(pixels, height, width, "box"))


def convert_to_opponent(pixels: Pixels) -> Array:
    """Convert RGB, whose channels are highly correlated, to uint8 lightness, red - green and blue - green."""
    red, green, blue = pixels.astype(np.int16).transpose(2, 0, 1)
    channels = (red + 2 * green + blue + 2) // 4, (red - green) // 2 + 128, (blue - green) // 2 + 128
    return np.stack(channels, axis=-1).astype(np.uint8)


def convert_from_opponent(colours: Array) -> Pixels:
    lightness, redness, blueness = np.moveaxis(colours.astype(np.int16), -1, 0)
    green = lightness - (redness + blueness - 255) // 2
    return np.stack([green + 2 * redness - 256, green, green + 2 * blueness - 256], -1).clip(0, 255).astype(np.uint8)
