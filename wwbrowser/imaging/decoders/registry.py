"""Format detection by file signature, and dispatch to the matching decoder."""

import re
from importlib.util import find_spec
from typing import IO

from wwbrowser.imaging.decoders.base import ImageHeader, UnsupportedFileError
from wwbrowser.imaging.decoders.heic import open_heic
from wwbrowser.imaging.decoders.jpeg import open_jpeg
from wwbrowser.imaging.decoders.pillow import open_with_pillow
from wwbrowser.imaging.decoders.raw import open_raw

_RAW_SUFFIXES_TEXT = (
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .iiq .kdc .mef .mos .mrw .nef .nrw .orf .ori .pef "
    ".raf .raw .rw2 .rwl .sr2 .srf .srw"
)
_NON_RAW_SUFFIXES_TEXT = (
    ".jpg .jpeg .jpe .jfif .mpo .png .apng .webp .avif .avifs .gif .bmp .tif .tiff .ppm .pgm .pbm .pnm "
    ".heic .heif .hif .jxl"
)

_RAW_SUFFIXES = tuple(_RAW_SUFFIXES_TEXT.split())
SUPPORTED_SUFFIXES = frozenset(f"{_NON_RAW_SUFFIXES_TEXT} {_RAW_SUFFIXES_TEXT}".split())
"""The lower-case suffixes of all supported formats, including those that need an optional decoder."""

# Order matters: some RAW formats have a TIFF signature, and AVIF shares brands with HEIC.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WebP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "PPM": rb"P[1-6f]\s",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "RAW": rb"II\*\0....CR\x02|IIR[OS]|MMOR|IIU\0|FUJIFILM|....ftypcrx |II....HEAPCCDR|\0MRM",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"....ftyp(....)*?avi[fs]",
    "HEIC": rb"....ftyp(....)*?(hei[cxms]|hev[cxms]|mif1|msf1)",
}
_SIGNATURE_PATTERNS = {name: re.compile(signature, re.DOTALL) for name, signature in _SIGNATURES.items()}


def has_image_suffix(name: str) -> bool:
    return name[name.rfind(".") :].lower() in SUPPORTED_SUFFIXES


def has_raw_suffix(name: str) -> bool:
    return name.lower().endswith(_RAW_SUFFIXES)


def list_installed_decoders() -> list[str]:
    """Return the installed optional decoder modules. The index retries skipped files when this list changes."""
    return [module for module in ("pillow_heif", "rawpy") if find_spec(module)]


def detect_format(file: IO[bytes], suffix: str) -> str:
    """Return the format name, a key of `_SIGNATURES`. `suffix` only helps to distinguish RAW from TIFF."""
    header = file.read(48)
    format_name = next((name for name, pattern in _SIGNATURE_PATTERNS.items() if pattern.match(header)), None)
    if format_name is None:
        raise UnsupportedFileError("not a picture in a supported format" if header else "the file is empty")
    if format_name == "TIFF":
        from wwbrowser.imaging.decoders.tiff import has_sensor_data

        if has_sensor_data(file, has_raw_suffix=has_raw_suffix(suffix)):
            return "RAW"
    return format_name


def open_image_header(format_name: str, file: IO[bytes], max_side_px: int | None) -> ImageHeader:
    """Parse the header of `file`. `max_side_px` allows the decoder to choose a faster, lower-resolution decode."""
    file.seek(0)
    match format_name:
        case "TIFF":
            from wwbrowser.imaging.decoders.tiff import open_tiff

            return open_tiff(file)
        case "JPEG":
            return open_jpeg(file, max_side_px)
        case "HEIC":
            return open_heic(file)
        case "JPEG XL":
            from wwbrowser.imaging.decoders.jxl import open_jxl

            return open_jxl(file)
        case "RAW":
            return open_raw(file, max_side_px)
        case _:
            return open_with_pillow(format_name, file, max_side_px)
