"""Decoding of an image file to upright 8-bit sRGB."""

import errno
import os
import re
import stat
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from PIL import Image

from wwbrowser.core.errors import PictureError
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.typing import Pixels
from wwbrowser.imaging.decoders.base import ImageHeader, UnsupportedFileError, validate_size
from wwbrowser.imaging.decoders.registry import detect_format, open_image_header
from wwbrowser.imaging.dtype_conversion import copy_pixels
from wwbrowser.imaging.icc import convert_to_srgb, flatten_image
from wwbrowser.imaging.metadata.details import FileDetails, parse_details
from wwbrowser.imaging.metadata.header import Metadata
from wwbrowser.imaging.resizing import downscale_image, fit_size, validate_max_side

_TRANSPOSES_BY_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_DECODER_MODULE_PATTERN = re.compile(r"(PIL\.(Image|TiffImagePlugin|PngImagePlugin)|tifffile\..*)$")
_WARNING_FILTER_LOCK = threading.Lock()
MAX_SIDECAR_BYTES = 20_000_000


@dataclass(frozen=True)
class DecodedImage:
    """Upright sRGB pixels, possibly downscaled. `width` and `height` are those of the upright original."""

    pixels: Pixels
    width: int
    height: int
    capture_time: datetime | None
    """The camera's local time, with its UTC offset if the file declares one."""


def load_image(path: str | os.PathLike[str]) -> Pixels:
    """Read an image file at full resolution, upright and in sRGB.

    The format is detected from the file's bytes. The orientation and colour profile are applied,
    transparency is composited over white, and only the first frame of an animation is read.

    Parameters
    ----------
    path
        A JPEG, JPEG XL, PNG, WebP, AVIF, GIF, BMP, TIFF or PPM file; with their extras also HEIC and camera RAW.

    Returns
    -------
    uint8 array of shape (height, width, 3)

    Raises
    ------
    PictureError
        If the file cannot be read. Its `reason` attribute gives the cause.

    Examples
    --------
    >>> load_image("Pictures/beach.jpg").shape
    (48, 64, 3)
    """
    return read_image(path).pixels


def read_image(path: str | os.PathLike[str], max_side_px: int | None = None) -> DecodedImage:
    """Read a file as `load_image` does, downscaled so that neither side exceeds `max_side_px`."""
    validate_max_side(max_side_px)
    with open_image_file(path, max_side_px) as (header, _):
        decoded = header.decode()
        metadata = decoded.metadata
        image, profile = flatten_image(decoded.image, metadata.profile)
        image = convert_to_srgb(downscale_image(image, decoded.original_size, max_side_px, decoded.reduction), profile)
        width, height = decoded.original_size[:: -1 if metadata.orientation > 4 else 1]
        return DecodedImage(
            copy_pixels(apply_orientation(image, metadata.orientation)), width, height, metadata.capture_time
        )


def read_header_metadata(path: str | os.PathLike[str]) -> Metadata | None:
    """Return the metadata without decoding pixels, or None if the format can store metadata outside its header."""
    with open_image_file(path, 1) as (header, _):
        return header.read_metadata() if header.read_metadata else None


def read_details(path: str | os.PathLike[str], sidecar_paths: Iterable[Path] = ()) -> FileDetails:
    """Read the details without decoding pixels. Of `sidecar_paths`, a later one overrides an earlier one."""
    with open_image_file(path, 1) as (header, _):
        return parse_details(header.read_tags(), list(map(_read_sidecar, sidecar_paths)))


def _read_sidecar(path: Path) -> bytes:
    with suppress(OSError), open(path, "rb", opener=_open_non_blocking) as file:
        return file.read(MAX_SIDECAR_BYTES)
    return b""


def apply_orientation(image: Image.Image, orientation: int) -> Image.Image:
    """Return the upright version of an image that is stored with the EXIF `orientation`."""
    transpose = _TRANSPOSES_BY_ORIENTATION.get(orientation)
    return image if transpose is None else image.transpose(transpose)


def estimate_decoding_bytes(path: str | os.PathLike[str], max_side_px: int | None = None) -> int:
    """Estimate from the header an upper bound on the memory of `read_image`. Return 0 if the header is rejected."""
    validate_max_side(max_side_px)
    try:
        with open_image_file(path, max_side_px) as (header, file_size_bytes):
            width, height = fit_size(header.size, max_side_px)
            return header.peak_bytes + 2 * file_size_bytes + 16 * width * height
    except PictureError:
        return 0


@contextmanager
def open_image_file(path: str | os.PathLike[str], max_side_px: int | None) -> Iterator[tuple[ImageHeader, int]]:
    """Yield the header and the file size in bytes. Any exception in the block is re-raised as `PictureError`."""
    _suppress_decoder_warnings()
    format_name, resolved_path = None, resolve_user_path(path)
    try:
        stat_result = resolved_path.stat()
        if not stat.S_ISREG(stat_result.st_mode):
            file_type = "a folder" if stat.S_ISDIR(stat_result.st_mode) else "a pipe or device"
            raise UnsupportedFileError(f"this is {file_type}, not a picture")
        with open(resolved_path, "rb", opener=_open_non_blocking) as file:
            format_name = detect_format(file, resolved_path.suffix)
            header = open_image_header(format_name, file, max_side_px)
            validate_size(header.size)
            yield header, stat_result.st_size
    except PictureError:
        raise
    except Exception as error:  # decoders raise arbitrary exception types on corrupt input
        raise PictureError(path, _describe_error(error, format_name), _is_transient(error)) from error


def _is_transient(error: Exception) -> bool:
    return isinstance(error, MemoryError) or getattr(error, "errno", None) not in (None, errno.EINVAL)


def _open_non_blocking(path: str, flags: int) -> int:
    # The file may have been replaced by a pipe since the stat call.
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _describe_error(error: Exception, format_name: str | None) -> str:
    match error:
        case UnsupportedFileError():
            return str(error)
        case FileNotFoundError() | NotADirectoryError():
            return "the file does not exist"
        case PermissionError():
            return "there is no permission to read the file"
        case MemoryError():
            return "there is not enough memory to read the picture"
        case Image.DecompressionBombError():
            return "the picture is too large"
        # EINVAL comes from a seek to a corrupt offset, not from an I/O failure.
        case OSError(errno=int(code), strerror=str(cause)) if code != errno.EINVAL:
            return f"the file cannot be read: {cause.lower()}"
    return f"the {format_name} file is cut off or damaged" if format_name else "the file cannot be read"


def _suppress_decoder_warnings() -> None:
    """Ignore the decoders' warnings about malformed metadata, which would be errors under `-W error`.

    `catch_warnings` is not thread-safe, so module-specific filters stay installed, ahead of all others.
    """
    with _WARNING_FILTER_LOCK:
        if [entry[3] for entry in warnings.filters[:2]] != [_DECODER_MODULE_PATTERN] * 2:
            for category in (UserWarning, Image.DecompressionBombWarning):
                warnings.filterwarnings("ignore", category=category, module=_DECODER_MODULE_PATTERN.pattern)
