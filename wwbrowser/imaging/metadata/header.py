"""Parsing of the orientation, capture time and colour profile. Corrupt values are treated as missing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from PIL.ExifTags import IFD, Base, Interop

from wwbrowser.imaging.colour_spaces import ADOBE_RGB, ColourSpace
from wwbrowser.imaging.metadata.capture_time import find_capture_time
from wwbrowser.imaging.metadata.tags import Tags, read_tags

_UNCALIBRATED_COLOUR_SPACE = 0xFFFF
_XMP_ORIENTATION = "{http://ns.adobe.com/tiff/1.0/}Orientation"


@dataclass(frozen=True)
class Metadata:
    orientation: int = 1
    """The EXIF orientation, 1..8."""
    capture_time: datetime | None = None
    profile: bytes | ColourSpace | None = None
    """An ICC profile, a declared colour space, or None for sRGB."""
    tags: Tags = field(default_factory=Tags)


def read_metadata(
    info: Mapping[Any, Any], space: ColourSpace | None = None, *, use_xmp_orientation: bool = True
) -> Metadata:
    """Parse a Pillow `info` dictionary. `space` is the colour space that the container declares, if any."""
    tags = read_tags(info)
    orientation = tags.get_exif(Base.Orientation)
    if orientation is None and use_xmp_orientation and tags.xmp:
        text = dict(tags.xmp_properties).get(_XMP_ORIENTATION, "")
        orientation = int(text) if text.isdecimal() else None
    # Cameras set to Adobe RGB embed no profile; they write an uncalibrated ColorSpace and InteropIndex "R03".
    is_uncalibrated = tags.get_exif(Base.ColorSpace) == _UNCALIBRATED_COLOUR_SPACE
    if is_uncalibrated and tags.exif.get(IFD.Interop, {}).get(Interop.InteropIndex) == "R03":
        space = space or ADOBE_RGB
    icc = info.get("icc_profile")
    profile = icc if icc and isinstance(icc, bytes) else space
    return Metadata(parse_orientation(orientation), find_capture_time(tags), profile, tags)


def parse_orientation(value: object) -> int:
    return int(value) if isinstance(value, int) and 1 <= value <= 8 else 1
