"""JPEG, PNG, WebP, AVIF, GIF, BMP and PPM decoding with Pillow."""

import errno
import importlib
import io
import math
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from typing import IO, Any

import numpy as np
from PIL import Image, ImageFile

from wwbrowser.imaging.colour_spaces import parse_code_points
from wwbrowser.imaging.decoders.base import MAX_PIXEL_COUNT, DecodedFrame, ImageHeader, UnsupportedFileError
from wwbrowser.imaging.dtype_conversion import estimate_padded_white_level, scale_to_uint8
from wwbrowser.imaging.metadata.header import read_metadata
from wwbrowser.imaging.metadata.stripping import iterate_stripped_copies
from wwbrowser.imaging.metadata.tags import read_tags
from wwbrowser.imaging.resizing import fit_size

_PLUGIN_NAMES = {"JPEG": "Jpeg", "PNG": "Png", "WebP": "WebP", "AVIF": "Avif", "GIF": "Gif", "BMP": "Bmp", "PPM": "Ppm"}
_CODE_POINT_LAYOUTS = {"AVIF": (b"colrnclx", ">HH"), "PNG": (b"\0\0\0\x04cICP", "BB")}
# These libraries allocate frame buffers in addition to Pillow's.
_DECODER_BYTES_PER_PIXEL = {"WebP": 14, "AVIF": 18}
_SRGB_CODE_POINTS = (1, 13)
_HEADER_BYTES = 1 << 14
_PIXEL_LIMIT_LOCK = threading.Lock()


def open_with_pillow(format_name: str, file: IO[bytes], max_side_px: int | None) -> ImageHeader:
    attempts = _iterate_open_attempts(format_name, file)
    image = next(attempts)
    file.seek(0)
    header = file.read(_HEADER_BYTES) if format_name != "JPEG" else b""
    bit_depth = _read_bit_depth(format_name, image, header)

    def decode_attempt(attempt: ImageFile.ImageFile) -> DecodedFrame:
        decoded = _decode_frame(attempt, max_side_px, header)
        return _rescale_padded_png(decoded, file) if format_name == "PNG" and bit_depth == 16 else decoded

    def decode_first_frame() -> DecodedFrame:
        try:
            return decode_attempt(image)
        except (OSError, SyntaxError, ValueError) as error:
            # Only PNG has metadata after the pixel data, so only there can it fail after a successful open.
            if format_name == "PNG" and "truncated" not in str(error) and not getattr(error, "errno", None):
                for attempt in attempts:
                    with suppress(OSError, SyntaxError, ValueError):
                        return decode_attempt(attempt)
            raise

    def decode_later_frames() -> Iterator[DecodedFrame]:
        for index in range(1, getattr(image, "n_frames", 1)):
            image.seek(index)
            yield _decode_frame(image, None, header)

    return ImageHeader(
        image.size,
        _estimate_peak_bytes(format_name, image, max_side_px),
        decode_first_frame,
        decode_later_frames,
        bit_depth,
        is_lossy=format_name in ("JPEG", "AVIF") or (format_name == "WebP" and b"VP8L" not in header),
        read_metadata=(lambda: read_metadata(image.info)) if format_name == "JPEG" else None,
        read_tags=lambda: read_tags(image.info | (_read_png_text(file) if format_name == "PNG" else {})),
    )


def _read_png_text(file: IO[bytes]) -> dict[Any, Any]:
    """Return the text and EXIF chunks as a Pillow `info`. Pillow finds those after the pixels only by decoding."""
    from PIL.PngImagePlugin import PngStream

    stream = PngStream(file)
    file.seek(8)
    with suppress(SyntaxError, ValueError, struct.error, OSError):
        while (chunk := stream.read())[0] != b"IEND":
            if chunk[0] in (b"tEXt", b"zTXt", b"iTXt", b"eXIf"):
                stream.call(*chunk)
            file.seek(chunk[1] + chunk[2] + 4)
    return stream.im_info


def _read_bit_depth(format_name: str, image: ImageFile.ImageFile, header: bytes) -> int:
    """Return the stored bit depth. Pillow reduces colour samples to 8 bits without reporting it."""
    match format_name:
        case "PNG":
            return max(header[24], 8)
        case "AVIF":
            # The high_bitdepth flag of the AV1 configuration box.
            return 10 if int.from_bytes(header.partition(b"av1C")[2][2:3]) & 0x40 else 8
        case "PPM":
            arguments = image.tile[0].args
            max_value = arguments[-1] if isinstance(arguments, tuple) else 255
            return 16 if image.mode in ("I", "F") or (isinstance(max_value, int) and max_value > 255) else 8
    return 8


def _iterate_open_attempts(format_name: str, file: IO[bytes]) -> Iterator[ImageFile.ImageFile]:
    """Yield the opened file, then copies with progressively less metadata. Skip those that fail to open."""
    plugin_name = _PLUGIN_NAMES[format_name]
    # Use the plugin class directly: Image.open would detect the format again.
    plugin = getattr(importlib.import_module(f"PIL.{plugin_name}ImagePlugin"), f"{plugin_name}ImageFile")
    for stream in chain([file], map(io.BytesIO, iterate_stripped_copies(format_name, file))):
        stream.seek(0)
        try:
            with _override_pixel_limit(format_name):
                image = plugin(stream)
        except (OSError, SyntaxError, ValueError, RuntimeError, EOFError) as error:
            # An I/O error does not indicate a corrupt file.
            if getattr(error, "errno", None) not in (None, errno.EINVAL):
                raise
            continue
        yield image
    raise UnsupportedFileError(f"the {format_name} file is cut off or damaged")


@contextmanager
def _override_pixel_limit(format_name: str) -> Iterator[None]:
    """Set Pillow's pixel limit while a header is parsed, then restore it: the calling program may rely on it."""
    # Pillow raises at twice its limit. A JPEG header allocates nothing, so the reader can check and report the size.
    limit = None if format_name == "JPEG" else MAX_PIXEL_COUNT // 2
    with _PIXEL_LIMIT_LOCK:
        previous_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, limit
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = previous_limit


def _decode_frame(image: ImageFile.ImageFile, max_side_px: int | None, header: bytes) -> DecodedFrame:
    size = image.size
    draft = image.draft(None, fit_size(size, max_side_px)) if max_side_px and max_side_px < max(size) else None
    if image.format == "PNG" and "transparency" in image.info:
        _scale_colour_key(image)
    image.load()
    code_points = _read_code_points(image.format, header)
    space = parse_code_points(*code_points) if code_points else None
    # In AVIF only the container defines the orientation, which Pillow copies to EXIF.
    metadata = read_metadata(image.info, space, use_xmp_orientation=image.format != "AVIF")
    # PNG Third Edition, 4.3: cICP takes precedence over iCCP.
    if image.format == "PNG" and code_points and (space or code_points == _SRGB_CODE_POINTS):
        metadata = replace(metadata, profile=space)
    return DecodedFrame(image, size, metadata, size[0] / draft[1][2] if draft else 1)


def _rescale_padded_png(decoded: DecodedFrame, file: IO[bytes]) -> DecodedFrame:
    """Rescale a 16-bit colour PNG whose samples use fewer bits. It is decoded again, as Pillow drops the low bytes."""
    image = decoded.image
    if decoded.metadata.profile or "transparency" in image.info:
        return decoded
    if image.mode in ("RGB", "RGBA") and np.asarray(image)[..., :3].max() < 64:
        import imagecodecs

        file.seek(0)
        samples = np.atleast_3d(imagecodecs.png_decode(file.read()))
        colours = samples[..., : 3 if samples.shape[2] > 2 else 1]
        white_level = estimate_padded_white_level(colours)
        rescaled = Image.fromarray(scale_to_uint8(colours, white_level).repeat(3 // colours.shape[2], 2))
        if image.mode == "RGBA":
            rescaled.putalpha(image.getchannel("A"))
        return replace(decoded, image=rescaled)
    return decoded


def _scale_colour_key(image: ImageFile.ImageFile) -> None:
    """Scale a PNG's transparent colour (tRNS) to 8 bits in place. Pillow scales only the pixels."""
    key, raw_mode = image.info["transparency"], image.tile[0].args
    if raw_mode == "RGB;16B":
        image.info["transparency"] = tuple(value >> 8 for value in key)
    elif (max_value := {"L;2": 3, "L;4": 15}.get(str(raw_mode))) and key <= max_value:
        image.info["transparency"] = key * 255 // max_value


def _read_code_points(format_name: str | None, header: bytes) -> tuple[int, ...] | None:
    """Return the H.273 primaries and transfer codes. Pillow omits them, and HDR is desaturated without them."""
    if format_name not in _CODE_POINT_LAYOUTS:
        return None
    marker, layout = _CODE_POINT_LAYOUTS[format_name]
    payload = header.partition(marker)[2]
    return struct.unpack_from(layout, payload) if len(payload) >= 4 else None


def _estimate_peak_bytes(format_name: str, image: ImageFile.ImageFile, max_side_px: int | None) -> int:
    pixel_count = image.width * image.height
    if format_name == "JPEG":
        width, height = fit_size(image.size, max_side_px)
        reduction = min(8, 2 ** int(math.log2(min(image.width / width, image.height / height))))
        # Progressive decoding buffers all coefficients, regardless of the output size.
        coefficient_bytes = 2 * len(image.getbands()) * pixel_count if image.info.get("progressive") else 0
        return coefficient_bytes + 7 * pixel_count // reduction**2
    if image.has_transparency_data:
        bytes_per_pixel = 17 if image.info.get("icc_profile") else 13
    else:
        bytes_per_pixel = {"1": 3, "L": 2, "P": 7, "RGB": 6}.get(image.mode, 13)
    return pixel_count * (bytes_per_pixel + _DECODER_BYTES_PER_PIXEL.get(format_name, 0))
