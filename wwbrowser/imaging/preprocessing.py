"""Preparation of a file or an array for descriptor extraction."""

import os
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from wwbrowser.core.typing import Pixels
from wwbrowser.imaging import DecodedImage, coerce_to_pixels, downscale_pixels, read_image

WORKING_SIZE_PX = 384
"""The maximum side of the image from which descriptors are extracted."""
THUMBNAIL_SIZE_PX = 320
ImageInput = str | os.PathLike[str] | NDArray[Any]
ImageReader = Callable[[str | os.PathLike[str], int], DecodedImage]
"""A function of `path` and `max_side_px`, such as `read_image`."""


def read_working_image(image: ImageInput, image_reader: ImageReader = read_image) -> DecodedImage:
    if isinstance(image, str | os.PathLike):
        return image_reader(image, WORKING_SIZE_PX)
    pixels = coerce_to_pixels(image)
    return DecodedImage(downscale_pixels(pixels, WORKING_SIZE_PX), pixels.shape[1], pixels.shape[0], None)


def compute_mean_colour(pixels: Pixels) -> int:
    """Return the mean colour as 0xRRGGBB."""
    from wwbrowser.numerics.image.resampling import resample_image

    red, green, blue = resample_image(pixels, 1, 1, "box").ravel().tolist()
    return red << 16 | green << 8 | blue
