"""Full-resolution decoding of every frame of a file, with alpha and metadata."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wwbrowser.core.typing import Pixels
from wwbrowser.imaging.decoders.base import DecodedFrame, ImageHeader
from wwbrowser.imaging.dtype_conversion import copy_pixels
from wwbrowser.imaging.icc import ColourProfile, convert_to_srgb, flatten_image, is_srgb
from wwbrowser.imaging.metadata_items import MetadataItem, list_metadata_items
from wwbrowser.imaging.reader import apply_orientation, open_image_file

# EXIF orientations 6 and 8 are opposite quarter turns; every other is its own inverse.
_INVERSE_ORIENTATIONS = {6: 8, 8: 6}


@dataclass(frozen=True, eq=False)
class Frame:
    """One frame or page, in its stored orientation and colour space."""

    pixels: Pixels
    """(height, width, 3), composited over white."""
    luma: NDArray[np.uint8] | None
    """(height, width): the Y plane of a JPEG, decoded without colour conversion."""
    alpha: NDArray[np.uint8] | None
    """(height, width); None for an opaque frame."""
    orientation: int
    profile: ColourProfile
    quantization_steps: NDArray[np.float32]
    """(2, 64): the JPEG quantization steps for luma and chroma, in row-major order; zeros for other formats."""
    is_lossy: bool
    duration_ms: float

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def convert_to_orientation(self, orientation: int) -> Self:
        """Return the frame as a file with the EXIF `orientation` would store it. A rotated frame has no `luma`."""
        if orientation == self.orientation:
            return self
        pixels = reorient_array(self.pixels, self.orientation, orientation)
        alpha = None if self.alpha is None else reorient_array(self.alpha, self.orientation, orientation)
        return replace(self, pixels=pixels, luma=None, alpha=alpha, orientation=orientation)

    def convert_to_srgb(self) -> Self:
        if self.profile is None:
            return self
        pixels = copy_pixels(convert_to_srgb(Image.fromarray(self.pixels), self.profile))
        return replace(self, pixels=pixels, luma=None, profile=None)


@dataclass(frozen=True, eq=False)
class FullResolutionImage:
    first_frame: Frame
    bit_depth: int
    capture_time: datetime | None
    metadata_items: frozenset[MetadataItem]
    has_later_frames: bool


def reorient_array(samples: NDArray[Any], source_orientation: int, target_orientation: int) -> NDArray[Any]:
    """Transform an image array from one EXIF orientation to another."""
    upright = apply_orientation(Image.fromarray(samples), source_orientation)
    return np.asarray(apply_orientation(upright, _INVERSE_ORIENTATIONS.get(target_orientation, target_orientation)))


def read_full_resolution_image(path: str | os.PathLike[str]) -> FullResolutionImage:
    with open_image_file(path, None) as (header, _):
        decoded = header.decode()
        data = Path(path).read_bytes()
        frame, items = _build_frame(decoded, header), list_metadata_items(data, decoded)
        if frame.quantization_steps.any() and decoded.image.mode == "RGB":
            frame = replace(frame, luma=imagecodecs.jpeg8_decode(data, outcolorspace="GRAY"))
        has_later_frames = any(True for _ in header.decode_later_frames())
        return FullResolutionImage(frame, header.bit_depth, decoded.metadata.capture_time, items, has_later_frames)


def iterate_later_frames(path: str | os.PathLike[str]) -> Iterator[Frame]:
    """Yield the frames after the first, with one in memory at a time."""
    with open_image_file(path, None) as (header, _):
        for decoded in header.decode_later_frames():
            yield _build_frame(decoded, header)


def _build_frame(decoded: DecodedFrame, header: ImageHeader) -> Frame:
    image = decoded.image
    alpha = np.asarray(image.convert("RGBA").getchannel("A")) if image.has_transparency_data else None
    quantization_tables = list(getattr(image, "quantization", {}).values()) or [[0] * 64]
    flattened, profile = flatten_image(image, decoded.metadata.profile)
    if flattened.mode == "CMYK":
        flattened, profile = convert_to_srgb(flattened, profile), None
    return Frame(
        pixels=copy_pixels(flattened),
        luma=None,
        alpha=None if alpha is None or alpha.min() == 255 else alpha,
        orientation=decoded.metadata.orientation,
        profile=None if is_srgb(profile) else profile,
        quantization_steps=np.array([quantization_tables[0], quantization_tables[-1]], np.float32),
        is_lossy=header.is_lossy,
        duration_ms=image.info.get("duration", 0),
    )
