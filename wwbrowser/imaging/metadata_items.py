"""The non-pixel data of a file, as a set of items that are comparable across files and formats.

Encoding parameters are excluded, as is the capture time, which is compared separately.
Unparsed data is represented by its hash.
"""

import re
from collections.abc import Iterator
from numbers import Real
from typing import NamedTuple

import xxhash
from PIL.ExifTags import IFD, Base

from wwbrowser.imaging.decoders.base import DecodedFrame
from wwbrowser.imaging.icc import is_srgb
from wwbrowser.imaging.metadata import capture_time
from wwbrowser.imaging.metadata.containers import (
    iterate_boxes,
    iterate_jpeg_segments,
    iterate_png_chunks,
    iterate_riff_chunks,
)
from wwbrowser.imaging.metadata.tags import Tags


class MetadataItem(NamedTuple):
    category: str
    """The label shown to the user, such as "a GPS position"."""
    key: str
    value: str


_DEFAULT_CATEGORY, _EMBEDDED_CATEGORY = "metadata", "embedded data"
_CATEGORY_PATTERNS = {"a GPS position": "GPS", "a rating": "Rating", "keywords": "[sS]ubject$|Keywords|^IPTC 25$"}
_ENCODING_EXIF_TAGS = capture_time.TIME_EXIF_TAGS | {
    *range(Base.NewSubfileType, Base.DocumentName),
    *range(Base.StripOffsets, Base.PageName),
    *range(Base.Predictor, Base.JPEGTables + 1),
    *range(Base.JPEGProc, Base.ReferenceBlackWhite + 1),
    *(IFD.Exif, IFD.GPSInfo, IFD.Interop, Base.InterColorProfile, Base.ResolutionUnit, Base.PageNumber),
    *(Base.Software, Base.ExifVersion, Base.FlashPixVersion, Base.ComponentsConfiguration, Base.ColorSpace),
    *(Base.ExifImageWidth, Base.ExifImageHeight, Base.CompressedBitsPerPixel),
}
_ENCODING_XMP_PATTERN = re.compile(
    r"\{[^}]*/xap/1\.0/mm/\}"
    r"|\{[^}]*\}(ModifyDate|MetadataDate|CreatorTool|format|ColorMode|ICCProfile|ColorSpace|Orientation"
    r"|Pixel[XY]Dimension|Image(Width|Length)|[XY]Resolution|ResolutionUnit)$"
)
_ENCODING_TEXT_PATTERN = re.compile(rf"date:|Software$|{capture_time.TIME_TEXT_KEYWORD}$")
# The default comments of FFmpeg, GD, GIMP and tifffile.
_ENCODER_COMMENT_PATTERN = re.compile(
    r'Lavc[\d.]+$|CREATOR: gd-jpeg|Created with (The )?GIMP$|\{"shape": \[[\d, ]*\]\}$'
)
_PARSED_JPEG_SEGMENTS = (
    *(b"JFIF\0", b"JFXX\0", b"Exif\0", b"http://ns.adobe.com/xap/1.0/\0", b"ICC_PROFILE\0"),
    *(b"Adobe", b"Photoshop 3.0\0", b"Ducky", b"MPF\0"),
)
_PARSED_CHUNKS = frozenset(
    {
        *(b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"tEXt", b"zTXt", b"iTXt", b"eXIf", b"iCCP", b"cICP"),
        *(b"sRGB", b"gAMA", b"cHRM", b"pHYs", b"tIME", b"bKGD", b"sBIT", b"acTL", b"fcTL", b"fdAT", b"iDOT"),
        *(b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF", b"ICCP", b"EXIF", b"XMP "),
        *(b"ftyp", b"meta", b"mdat", b"free", b"JXL ", b"jxll", b"jxlc", b"jxlp", b"jbrd", b"Exif", b"xml "),
    }
)
_PHOTOSHOP_PATH_IDS = range(2000, 2998)
# Depth maps, mattes and gain maps of HEIC and AVIF.
_AUXILIARY_IMAGE_PATTERN = re.compile(rb"urn:com:|auxid:2|auxiliary:depth|tmap")


def list_metadata_items(data: bytes, decoded: DecodedFrame) -> frozenset[MetadataItem]:
    """Return the items of a file, given all its bytes (`data`) and its first frame (`decoded`)."""
    info, profile = decoded.image.info, decoded.metadata.profile
    items = {
        MetadataItem(_find_category(key), key, text)
        for key, value in (*_iterate_tags(decoded.metadata.tags), ("text Comment", info.get("comment", "")))
        if (text := _format_value(value)) and not _ENCODER_COMMENT_PATTERN.match(text)
    }
    vector_paths = [value for key, value in info.get("photoshop", {}).items() if key in _PHOTOSHOP_PATH_IDS]
    for payload in (*_iterate_unparsed_parts(data), *vector_paths):
        if payload.strip(b"\0\xff\r\n "):
            items.add(MetadataItem(_EMBEDDED_CATEGORY, "", xxhash.xxh3_128_hexdigest(payload)))
    if not is_srgb(profile):
        items.add(MetadataItem("a colour profile", "", xxhash.xxh3_128_hexdigest(repr(profile).encode())))
    if decoded.image.mode in ("CMYK", "LAB"):
        items.add(MetadataItem(f"{decoded.image.mode} colours", "", ""))
    return frozenset(items)


def _find_category(key: str) -> str:
    return next((name for name, pattern in _CATEGORY_PATTERNS.items() if re.search(pattern, key)), _DEFAULT_CATEGORY)


def _iterate_tags(tags: Tags) -> Iterator[tuple[str, object]]:
    for ifd, values in tags.exif.items():
        for tag, value in values.items():
            if ifd == IFD.GPSInfo:
                yield f"GPS {tag}", value if tag else ""
            elif ifd != IFD.Interop and tag not in _ENCODING_EXIF_TAGS:
                yield f"EXIF {Base(tag).name if tag in Base else tag}", value
    for name, text in tags.xmp_properties:
        if name not in capture_time.TIME_XMP_PROPERTIES and not _ENCODING_XMP_PATTERN.match(name):
            yield name, text
    if not tags.xmp_properties:
        yield "unparsed XMP", tags.xmp
    for dataset_id, payload in tags.iptc_datasets:
        if dataset_id and dataset_id not in capture_time.TIME_IPTC_DATASETS:
            yield f"IPTC {dataset_id}", payload
    for keyword, text in tags.text.items():
        if not _ENCODING_TEXT_PATTERN.match(keyword):
            yield f"text {keyword.capitalize()}", text


def _format_value(value: object) -> str:
    """Format a tag value canonically, since encoders differ in padding and in how they reduce fractions."""
    if isinstance(value, tuple):
        return " ".join(map(_format_value, value))
    if isinstance(value, Real):
        return f"{float(value):.9g}"
    return (value.decode("latin-1") if isinstance(value, bytes) else str(value)).strip("\0 \r\n")


def _iterate_unparsed_parts(data: bytes) -> Iterator[bytes]:
    """Yield private segments and trailing data, such as the video of a motion photo or a gain map."""
    end = len(data)
    if data.startswith(b"\xff\xd8"):
        for marker, start, end in iterate_jpeg_segments(data):
            if 0xE0 <= marker <= 0xEF and not data.startswith(_PARSED_JPEG_SEGMENTS, start + 4):
                yield data[start + 4 : end]
        yield data[end:] if data[end - 2 : end] == b"\xff\xd9" else b""
    elif data.startswith(b"\x89PNG"):
        for chunk_type, start, end in iterate_png_chunks(data):
            if chunk_type not in _PARSED_CHUNKS:
                yield data[start:end]
        yield data[end:]
    elif data.startswith(b"RIFF"):
        yield from (payload for fourcc, payload in iterate_riff_chunks(data) if fourcc not in _PARSED_CHUNKS)
    elif data[4:8] in (b"ftyp", b"JXL "):
        for box_type, box in iterate_boxes(data):
            if box_type == b"meta" and _AUXILIARY_IMAGE_PATTERN.search(box):
                yield data
            elif (bytes(box[:4]) if box_type == b"brob" else box_type) not in _PARSED_CHUNKS:
                yield bytes(box)
