"""Conversion of an image in any Pillow mode and with any colour profile to opaque sRGB."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wwbrowser.imaging.colour_spaces import ColourSpace, convert_space_to_srgb
from wwbrowser.imaging.dtype_conversion import (
    composite_over_white,
    copy_pixels,
    estimate_padded_white_level,
    estimate_white_level,
    scale_to_uint8,
    split_rows,
)

ColourProfile = bytes | ColourSpace | None
"""An ICC profile, a declared colour space, or None for sRGB."""

_MODES_BY_ICC_SPACE = {b"RGB ": "RGB", b"GRAY": "L", b"CMYK": "CMYK"}


def flatten_image(image: Image.Image, profile: ColourProfile) -> tuple[Image.Image, ColourProfile]:
    """Convert `image` to L, RGB or CMYK, which can be resampled. Also return the profile still to be applied."""
    if image.mode == "LAB":
        return image.convert("RGB"), None
    if image.mode.startswith(("I", "F")):
        image = _scale_grey_to_uint8(image, profile)
    if not image.has_transparency_data:
        if image.mode in ("L", "RGB", "CMYK"):
            return image, profile
        return image.convert("L" if image.mode == "1" else "RGB"), profile
    if image.mode not in ("LA", "RGBA"):
        image = image.convert("LA" if image.mode in ("1", "L", "La") else "RGBA")
    if profile is None or (alpha := image.getchannel("A")).getextrema() == (255, 255):
        return composite_over_white(image), profile
    # The background is sRGB white, so the profile must be applied before compositing.
    image = convert_to_srgb(image.convert(image.mode[:-1]), profile)
    image.putalpha(alpha)
    return composite_over_white(image), None


def convert_to_srgb(image: Image.Image, profile: ColourProfile) -> Image.Image:
    """Convert an L, RGB or CMYK image to sRGB in mode L or RGB. A profile incompatible with the mode is ignored."""
    if isinstance(profile, bytes):
        mode = _MODES_BY_ICC_SPACE.get(profile[16:20])
        if mode and (mode == "CMYK") == (image.mode == "CMYK") and (transform := _build_transform(profile, mode)):
            if mode == "L" and image.mode == "RGB" and not _is_grey(image):
                return image
            return transform.apply(image if image.mode == mode else image.convert(mode))
    elif profile and image.mode != "CMYK":
        return Image.fromarray(convert_space_to_srgb(copy_pixels(image), profile))
    return image.convert("RGB") if image.mode == "CMYK" else image


def reduce_bit_depth(
    samples: NDArray[Any], white_level: float, profile: ColourProfile
) -> tuple[NDArray[np.uint8], ColourProfile]:
    """Scale grey or RGB samples (height, width, channels) to uint8. Also return the profile still to be applied."""
    if not (isinstance(profile, bytes) and samples.itemsize > 1 and _is_linear(profile)):
        return scale_to_uint8(samples, white_level), profile
    import imagecodecs

    # A linear profile must be applied at full bit depth, which Pillow cannot do.
    result = np.empty((*samples.shape[:2], 3), np.uint8)
    space, srgb = ("gray" if profile[16:20] == b"GRAY" else "rgb"), imagecodecs.cms_profile("srgb")
    for rows in split_rows(samples):
        batch = np.fmin(np.fmax(samples[rows].astype(np.float32) / white_level, 0), 1)
        batch = batch[..., 0] if space == "gray" else np.broadcast_to(batch, (*batch.shape[:2], 3))
        result[rows] = imagecodecs.cms_transform(
            np.ascontiguousarray(batch), profile, srgb, colorspace=space, outcolorspace="rgb", outdtype=np.uint8
        )
    return result, None


def is_srgb(profile: ColourProfile) -> bool:
    """Return whether applying `profile` leaves RGB values unchanged."""
    if not profile:
        return True
    return isinstance(profile, bytes) and profile[16:20] == b"RGB " and not _build_transform(profile, "RGB")


def _is_linear(profile: bytes) -> bool:
    """Return whether an RGB or grey profile has so low a gamma that 8-bit quantization would posterise shadows."""
    return bool(copy_pixels(convert_to_srgb(Image.new("L", (1, 1), 32), profile)).min() > 80)


@lru_cache(maxsize=16)
def _build_transform(profile: bytes, mode: str) -> Any:
    """Return the ImageCms transform to sRGB, or None if `profile` is corrupt or equivalent to sRGB."""
    from PIL import ImageCms

    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            ImageCms.Flags.BLACKPOINTCOMPENSATION,
        )
    except OSError, ValueError, ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        # sRGB profiles have dozens of names, so test whether the transform is the identity.
        lattice = (np.indices((16, 16, 16)) * 17).astype(np.uint8).T.reshape(64, 64, 3)
        if np.abs(np.asarray(transform.apply(Image.fromarray(lattice)), np.int16) - lattice).mean() < 0.25:
            return None
    return transform


def _scale_grey_to_uint8(image: Image.Image, profile: ColourProfile) -> Image.Image:
    """Convert an image in mode I or F to L or LA. Pillow's conversion clips at 255 instead of scaling."""
    samples = np.asarray(image)
    white_level = estimate_white_level(samples) if image.mode == "F" else 65535
    if image.mode != "F" and not profile:
        white_level = estimate_padded_white_level(samples)
    grey = Image.fromarray(scale_to_uint8(samples, white_level))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(samples != image.info["transparency"]))
    return grey


def _is_grey(image: Image.Image) -> bool:
    return len({channel.tobytes() for channel in image.split()}) == 1
