"""Conversion of arrays of any bit depth and channel count to 8-bit RGB."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from wwbrowser.core.errors import InputError
from wwbrowser.core.typing import Pixels

_SAMPLE_BATCH_SIZE = 1 << 20


def coerce_to_pixels(image: ArrayLike) -> Pixels:
    """Convert a grey, RGB or RGBA array to 8-bit RGB, composited over white.

    Raises `InputError` unless the values are uint8, uint16, bool, or floats in 0..1.
    """
    try:
        samples = np.asarray(image)
    except ValueError as error:
        raise InputError("image must be an array with rows of equal length") from error
    if samples.ndim not in (2, 3) or samples.shape[2:] not in ((), (1,), (2,), (3,), (4,)) or not samples.size:
        raise InputError(
            "image must be a non-empty array of shape (height, width), (height, width, 3) "
            f"or (height, width, 4), not {samples.shape}"
        )
    if samples.dtype.kind == "f":
        minimum, maximum = samples.min(), samples.max()
        # Resampling and sharpening overshoot slightly; a larger excess indicates a different value range.
        if not (minimum >= -0.25 and maximum <= 1.25):
            raise InputError(f"a float image must have values in 0..1, not {minimum:g}..{maximum:g}")
    elif samples.dtype.kind not in "ub" or samples.itemsize > 2:
        raise InputError(f"image must be uint8, uint16, bool or float in 0..1, not {samples.dtype}")
    samples = scale_to_uint8(samples, np.iinfo(samples.dtype).max if samples.dtype.kind == "u" else 1)
    if samples.shape[2:] == (3,):
        return np.ascontiguousarray(samples)
    return copy_pixels(composite_over_white(Image.fromarray(samples[..., 0] if samples.shape[2:] == (1,) else samples)))


def copy_pixels(image: Image.Image) -> Pixels:
    """Copy an opaque grey or RGB image into a (height, width, 3) uint8 array."""
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def composite_over_white(image: Image.Image) -> Image.Image:
    if image.mode not in ("RGBA", "LA"):
        return image
    composite = Image.new(image.mode[:-1], image.size, "white")
    composite.paste(image, mask=image)
    return composite


def scale_to_uint8(samples: NDArray[Any], white_level: float) -> NDArray[np.uint8]:
    """Scale 0..`white_level` to 0..255. Out-of-range values are clipped, and NaN becomes 0."""
    if samples.dtype == np.uint8 and white_level == 255:
        return samples
    result = np.empty(samples.shape, np.uint8)
    for rows in split_rows(samples):
        with np.errstate(all="ignore"):
            scaled = np.multiply(samples[rows], 255 / white_level, dtype=np.float32, casting="unsafe")
            result[rows] = np.fmin(np.fmax(scaled, 0), 255) + 0.5
    return result


def estimate_white_level(samples: NDArray[Any]) -> float:
    """Return 1, 255, 65535 or the 95th percentile for float or 32-bit samples, whose range no header declares."""
    stride = max(1, int((samples.size / 100_000) ** 0.5))
    subsample = samples[::stride, ::stride].astype(np.float64)
    subsample = subsample[np.isfinite(subsample)]
    percentile_95 = float(np.percentile(subsample, 95)) if subsample.size else 0.0
    # HDR highlights are a few stops above 1.
    if samples.dtype.kind == "f" and percentile_95 <= 8:
        return 1
    return next((level for level in (255, 65535) if percentile_95 <= level), percentile_95)


def estimate_padded_white_level(samples: NDArray[Any]) -> int:
    """Return the white level of 16-bit samples without a profile, which may be unscaled 10-, 12- or 14-bit data."""
    minimum, maximum = int(samples.min()), int(samples.max())
    # Multiples of 257 were scaled up from 8 bits, so a low maximum indicates a dark image.
    if minimum == maximum or maximum >= 1 << 14 or not any((samples[rows] % 257).any() for rows in split_rows(samples)):
        return 65535
    return next(level for level in (1023, 4095, 16383) if maximum <= level)


def split_rows(samples: NDArray[Any]) -> list[slice]:
    """Return row slices of about `_SAMPLE_BATCH_SIZE` samples, to bound the size of temporary float arrays."""
    row_count = max(1, _SAMPLE_BATCH_SIZE * len(samples) // samples.size)
    return [slice(start, start + row_count) for start in range(0, len(samples), row_count)]
