"""Image resizing with Pillow. Sizes are (width, height) in pixels."""

import numpy as np
from PIL import Image

from wwbrowser.core.errors import InputError
from wwbrowser.core.typing import Pixels

Size = tuple[int, int]
RESAMPLING_FILTERS = ("LANCZOS", "BICUBIC", "HAMMING", "BILINEAR", "BOX")
"""The `Image.Resampling` names of the filters that other programs commonly downscale with."""


def downscale_pixels(pixels: Pixels, max_side_px: int) -> Pixels:
    """Downscale `pixels` as `read_image` does, so that neither side exceeds `max_side_px`."""
    validate_max_side(max_side_px)
    size = (pixels.shape[1], pixels.shape[0])
    if max(size) <= max_side_px:
        return np.ascontiguousarray(pixels)
    return np.array(downscale_image(Image.fromarray(pixels), size, max_side_px))


def resize_pixels(pixels: Pixels, width: int, height: int) -> Pixels:
    """Resize `pixels` with a box filter, which averages when downscaling and repeats when upscaling."""
    return np.array(Image.fromarray(pixels).resize((width, height), Image.Resampling.BOX))


def validate_max_side(max_side_px: int | None) -> None:
    if max_side_px is not None and max_side_px < 1:
        raise InputError(f"max_side_px must be at least 1, not {max_side_px}")


def fit_size(size: Size, max_side_px: int | None) -> Size:
    """Return `size`, scaled down if necessary so that neither side exceeds `max_side_px`."""
    if max_side_px is None or max(size) <= max_side_px:
        return size
    scale = max_side_px / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def downscale_image(image: Image.Image, size: Size, max_side_px: int | None, reduction: float = 1) -> Image.Image:
    """Downscale to `max_side_px` an image that is `reduction` times smaller than its original `size`.

    Power-of-two blocks are averaged first, which is fast and matches scaled JPEG decoding, so all formats agree.
    """
    target_size = fit_size(size, max_side_px)
    width, height = min(size[0] / reduction, image.width), min(size[1] / reduction, image.height)
    if image.size == target_size == (width, height):
        return image
    block_side = 1 << max(0, int(min(width / target_size[0], height / target_size[1])).bit_length() - 1)
    if block_side > 1:
        image = image.reduce(block_side)
    # The box excludes the padding of the partial blocks at the right and bottom edges.
    return image.resize(target_size, Image.Resampling.BICUBIC, box=(0, 0, width / block_side, height / block_side))


def resample_pixels(
    pixels: Pixels, size: Size, filter_name: str, box: tuple[float, float, float, float] | None = None
) -> Pixels:
    """Resample `box` (left, top, right, bottom, in pixels; by default the whole image) to `size`."""
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling[filter_name], box))


def has_same_aspect_ratio(first: Size, second: Size) -> bool:
    """Return whether the aspect ratios are equal, allowing one pixel of rounding in a side of the smaller size."""
    return abs(first[0] * second[1] - first[1] * second[0]) <= max(*first, *second)
