"""TIFF decoding with tifffile. Pillow lacks float RGB, misreads planar high bit depths, and lets libtiff print."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import imagecodecs
import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from wwbrowser.imaging.decoders.base import DecodedFrame, ImageHeader, UnsupportedFileError, validate_size
from wwbrowser.imaging.dtype_conversion import (
    estimate_padded_white_level,
    estimate_white_level,
    scale_to_uint8,
    split_rows,
)
from wwbrowser.imaging.icc import ColourProfile, convert_to_srgb, flatten_image, reduce_bit_depth
from wwbrowser.imaging.metadata.capture_time import find_capture_time
from wwbrowser.imaging.metadata.header import Metadata, parse_orientation
from wwbrowser.imaging.metadata.tags import Tags, read_tiff_tags

# Without a handler, logging prints tifffile's warnings about malformed tags to stderr.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

_PILLOW_MODES = {
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.PALETTE: "P",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.YCBCR: "RGB",
    PHOTOMETRIC.SEPARATED: "CMYK",
    PHOTOMETRIC.CIELAB: "LAB",
    PHOTOMETRIC.ICCLAB: "LAB",
}
_ADDITIVE_PHOTOMETRICS = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB)
_SENSOR_PHOTOMETRICS = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
_LIBTIFF_COMPRESSIONS = (COMPRESSION.CCITTRLE, COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4, COMPRESSION.OJPEG)


def has_sensor_data(file: IO[bytes], *, has_raw_suffix: bool) -> bool:
    """Return whether a TIFF file is camera RAW, whose first page is usually a small preview or contains no image."""
    try:
        page = _read_first_page(file)
        if page.is_dng or (has_raw_suffix and ("Make" in page.tags or page.subifds)):
            return True
        return any(ifd.photometric in _SENSOR_PHOTOMETRICS for ifd in (page, *(page.pages or ())))
    except Exception:
        return has_raw_suffix


def is_tiff_truncated(file: IO[bytes]) -> bool:
    """Return whether any page or SubIFD is truncated, which the intact preview of a RAW file would not reveal."""
    with suppress(Exception):
        first_page = _read_first_page(file)
        return any(_is_page_truncated(page) for page in (*first_page.parent.pages, *(first_page.pages or ())))
    return False


def open_tiff(file: IO[bytes]) -> ImageHeader:
    pages = _iterate_full_resolution_pages(file)
    page = next(pages, None) or _read_first_page(file)
    size = _validate_page(page)
    bytes_per_pixel = page.samplesperpixel * (2 * page.dtype.itemsize + 1) + (14 if page.extrasamples else 6)
    return ImageHeader(
        size,
        size[0] * size[1] * (bytes_per_pixel + 8 * _is_libtiff_required(page)),
        lambda: _decode_page(file, page),
        lambda: (_decode_page(file, later_page) for later_page in pages),
        bit_depth=8 * page.dtype.itemsize,
        read_tags=lambda: _read_page_tags(file, page.parent.pages.first),
    )


def _read_first_page(file: IO[bytes]) -> Any:
    file.seek(0)
    return tifffile.TiffFile(file).pages.first


def _iterate_full_resolution_pages(file: IO[bytes]) -> Iterator[Any]:
    """Yield all pages but previews (TIFF 6.0, NewSubfileType). TIFF/EP stores the image as a preview's SubIFD."""
    for page in _read_first_page(file).parent.pages:
        if not page.is_reduced:
            yield page
        yield from (subifd for subifd in page.pages or () if not subifd.is_reduced)


def _validate_page(page: Any) -> tuple[int, int]:
    """Return the page's size. Depth and channel count are limited too, since all slices and channels are decoded."""
    if page.imagedepth > 1 or page.samplesperpixel > 8 or page.photometric not in _PILLOW_MODES or page.dtype is None:
        raise UnsupportedFileError("this kind of TIFF is not supported")
    return validate_size((page.imagewidth, page.imagelength))


def _is_page_truncated(page: Any) -> bool:
    end_offsets = (offset + length for offset, length in zip(page.dataoffsets, page.databytecounts, strict=False))
    return max(end_offsets, default=0) > page.parent.filehandle.size


def _decode_page(file: IO[bytes], page: Any) -> DecodedFrame:
    _validate_page(page)
    if _is_page_truncated(page):
        raise EOFError
    # A SubIFD inherits the tags of the preview page.
    parent_page = page.parent.pages.first if page.is_subifd else page
    orientation = parse_orientation(_get_tag(page, "Orientation") or _get_tag(parent_page, "Orientation"))
    icc = _get_tag(page, "InterColorProfile") or _get_tag(parent_page, "InterColorProfile")
    profile: ColourProfile = icc if isinstance(icc, bytes) else None
    if _is_libtiff_required(page):
        image = _decode_with_libtiff(file, page.index, orientation)
    else:
        image, profile = _decode_with_tifffile(page, profile)
    tags = _read_page_tags(file, parent_page)
    return DecodedFrame(image, image.size, Metadata(orientation, find_capture_time(tags), profile, tags))


def _read_page_tags(file: IO[bytes], page: Any) -> Tags:
    # Pillow drops IPTC data that Photoshop declares as 32-bit integers.
    iptc = _get_tag(page, "IPTCNAA")
    return replace(read_tiff_tags(file), iptc=iptc if isinstance(iptc, bytes) else b"")


def _get_tag(page: Any, name: str) -> object:
    with suppress(Exception):
        return page.tags.valueof(name)
    return None


def _is_libtiff_required(page: Any) -> bool:
    is_unconverted_ycbcr = page.photometric == PHOTOMETRIC.YCBCR and page.compression != COMPRESSION.JPEG
    return is_unconverted_ycbcr or page.compression in _LIBTIFF_COMPRESSIONS


def _decode_with_libtiff(file: IO[bytes], page_index: int, orientation: int) -> Image.Image:
    file.seek(0)
    rgba = imagecodecs.tiff_decode(file.read(), index=page_index, asrgb=True)
    # libtiff applies the flips of an orientation but not its transposition, so undo the flips.
    flip_axes = ((), (1,), (0, 1), (0,))[(orientation - 1) % 4]
    return Image.fromarray(np.flip(rgba[..., :3], flip_axes))


def _decode_with_tifffile(page: Any, profile: ColourProfile) -> tuple[Image.Image, ColourProfile]:
    """Return the page as an 8-bit image, and the profile still to be applied."""
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        raise UnsupportedFileError("this TIFF's compression is not supported")
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    samples = np.moveaxis(planes[..., 0], 0, -1) if len(planes) > 1 else planes[0]
    mode = _PILLOW_MODES[page.photometric]
    alpha_index = len(mode)
    colours = samples[..., :alpha_index]
    white_level = _find_white_level(page, colours)
    is_16_bit = white_level == 65535 and colours.dtype == np.uint16
    if is_16_bit and not profile and page.photometric in _ADDITIVE_PHOTOMETRICS:
        white_level = estimate_padded_white_level(colours)
    alpha_type = page.extrasamples[0] if page.extrasamples else None
    has_alpha = samples.shape[2] > alpha_index and alpha_type != EXTRASAMPLE.UNSPECIFIED
    if mode == "P":
        # Some encoders store 8-bit values in the 16-bit palette.
        palette = scale_to_uint8(page.colormap.T, 65535 if page.colormap.max() > 255 else 255)
        colours, white_level, mode = palette[colours[..., 0].astype(np.uint16)], 255, "RGB"
    elif mode == "LAB":
        # Pillow expects signed a* and b*, as CIELAB stores them; ICCLAB stores them unsigned.
        offset = 128 * (page.photometric == PHOTOMETRIC.ICCLAB)
        colours = (colours >> (page.bitspersample - 8)).astype(np.uint8) ^ np.array([0, offset, offset], np.uint8)
        white_level = 255
    elif has_alpha and alpha_type == EXTRASAMPLE.ASSOCALPHA:
        for rows in split_rows(samples):
            alpha = samples[rows, :, alpha_index, None].astype(np.float32) / _find_white_level(page, samples)
            colours[rows] = np.fmin(colours[rows] / np.fmax(alpha, 1e-6), white_level)
    if mode in ("L", "RGB"):
        colours, profile = reduce_bit_depth(colours, white_level, profile)
        mode = "L" if colours.shape[2] == 1 else "RGB"
    else:
        colours = scale_to_uint8(colours, white_level)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        colours = ~colours
    image = Image.frombytes(mode, (page.imagewidth, page.imagelength), np.ascontiguousarray(colours).data)
    if has_alpha:
        if mode in ("CMYK", "LAB"):
            image, profile = convert_to_srgb(*flatten_image(image, profile)), None
        alpha = samples[..., alpha_index]
        image.putalpha(Image.fromarray(scale_to_uint8(alpha, _find_white_level(page, alpha))))
    return image, profile


def _find_white_level(page: Any, samples: NDArray[Any]) -> float:
    if samples.dtype.kind == "f" or samples.itemsize > 2:
        return estimate_white_level(samples)
    if isinstance(page.bitspersample, tuple):  # such as RGB 5-6-5, which tifffile scales to the dtype's range
        return np.iinfo(samples.dtype).max
    return 2 ** (page.bitspersample - (samples.dtype.kind == "i")) - 1
