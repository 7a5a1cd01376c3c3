"""The interface between the decoders and the reader."""

import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from PIL import Image

from wwbrowser.imaging.metadata.header import Metadata
from wwbrowser.imaging.metadata.tags import Tags

MAX_PIXEL_COUNT = 300_000_000


class UnsupportedFileError(Exception):
    """A file that cannot be decoded. The message is shown to the user as the reason."""


@dataclass(frozen=True)
class DecodedFrame:
    """A decoded frame, before its orientation and colour profile are applied."""

    image: Image.Image
    original_size: tuple[int, int]
    """The full-resolution (width, height), before the orientation is applied."""
    metadata: Metadata = field(default_factory=Metadata)
    reduction: float = 1
    """The factor by which `image` is smaller than `original_size`."""


@dataclass(frozen=True)
class ImageHeader:
    """The parsed header of an open file, with callbacks that decode its frames."""

    size: tuple[int, int]
    peak_bytes: int
    """The peak memory of decoding, conversion and downscaling, excluding the file's bytes and the result."""
    decode: Callable[[], DecodedFrame]
    decode_later_frames: Callable[[], Iterable[DecodedFrame]] = tuple
    """Yields the remaining frames or pages. Call it after `decode`; each frame invalidates the previous one."""
    bit_depth: int = 8
    is_lossy: bool = False
    read_metadata: Callable[[], Metadata] | None = None
    """None unless the format stores all of its metadata in the header."""
    read_tags: Callable[[], Tags] = Tags
    """Reads the tags wherever they are in the file, without decoding pixels."""


def validate_size(size: tuple[int, int]) -> tuple[int, int]:
    """Return `size`. Raises `UnsupportedFileError` above `MAX_PIXEL_COUNT`, and `EOFError` for an empty image."""
    width, height = size
    if width * height > MAX_PIXEL_COUNT:
        raise UnsupportedFileError(
            f"the picture is too large: {width:,} × {height:,} pixels, "
            f"and the limit is {MAX_PIXEL_COUNT // 10**6} megapixels"
        )
    if min(width, height) < 1:
        raise EOFError
    return size


def import_optional_decoder(module_name: str, package_name: str, format_name: str) -> Any:
    """Import `module_name`, or raise `UnsupportedFileError` with the command that installs it."""
    try:
        return importlib.import_module(module_name)
    except ImportError as error:
        raise UnsupportedFileError(f"{format_name} files need an extra decoder: pip install {package_name}") from error
