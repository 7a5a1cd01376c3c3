"""What a file and its XMP sidecars say about a picture: its description, its rating and the camera's settings."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from PIL.ExifTags import Base

from wwbrowser.imaging.metadata.tags import Tags

MAX_RATING, REJECTED_RATING = 5, -1
SIDECAR_SUFFIX = ".xmp"
XMP_NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
}
_XMP_PREFIXES = {f"{{{uri}}}": f"{prefix}:" for prefix, uri in XMP_NAMESPACES.items()}
_HIERARCHY_SEPARATORS = {"lr:hierarchicalSubject": "|", "digiKam:TagsList": "/"}
_IPTC_TITLE, _IPTC_KEYWORDS, _IPTC_CAPTION = 5, 25, 120
_EXIF_RATING = 0x4746
# Cameras fill the description with these.
_PLACEHOLDER_PATTERN = re.compile(
    r"(\w+ )*digital camera|sony dsc|default|dcim[\\/].*|_?cuva|dav|hdr|ptr", re.IGNORECASE
)
_MAX_TEXT_LENGTH, _MAX_KEYWORD_COUNT = 4000, 1000


class FileDetails(NamedTuple):
    """A value that is missing is empty or None."""

    title: str = ""
    caption: str = ""
    keywords: tuple[str, ...] = ()
    rating: int | None = None
    """From 0 to `MAX_RATING`, or `REJECTED_RATING`."""
    camera: str = ""
    lens: str = ""
    exposure_time: float | None = None
    """In seconds."""
    f_number: float | None = None
    iso: float | None = None
    focal_length: float | None = None
    """In millimetres."""

    @property
    def exposure(self) -> str:
        """Such as "1/250 s · f/2.8 · ISO 100 · 35 mm"."""
        time_s = self.exposure_time
        parts = (
            time_s and (f"1/{round(1 / time_s)} s" if time_s < 0.3 else f"{time_s:.3g} s"),
            self.f_number and f"f/{self.f_number:.2g}",
            self.iso and f"ISO {self.iso:.0f}",
            self.focal_length and f"{round(self.focal_length, 1):g} mm",
        )
        return " · ".join(part for part in parts if part)


def parse_details(tags: Tags, sidecars: Sequence[bytes] = ()) -> FileDetails:
    """Take each value from the last sidecar that has it, or else from the file's XMP, IPTC or EXIF, in that order."""
    sources = [*(_parse_xmp(Tags(xmp=data)) for data in reversed(sidecars)), _parse_xmp(tags), _parse_iptc(tags)]
    columns = zip(*sources, _parse_exif(tags), strict=True)
    defaults = FileDetails()
    return FileDetails._make(
        next((value for value in values if value != default), default)
        for values, default in zip(columns, defaults, strict=True)
    )


def _parse_xmp(tags: Tags) -> FileDetails:
    values: dict[str, list[str]] = defaultdict(list)
    for path, value in tags.xmp_properties if tags.xmp else ():
        namespace, brace, name = path.partition("}")
        values[_XMP_PREFIXES.get(namespace + brace, namespace) + name].append(value)

    def get_text(*names: str) -> str:
        return _clean_text(next((value for name in names for value in values[name]), ""))

    keywords = list(values["dc:subject"])
    for name, separator in _HIERARCHY_SEPARATORS.items():
        # darktable keeps its own state in a hierarchy of that name.
        hierarchies = [path.split(separator) for path in values[name]]
        internal = {part for parts in hierarchies if parts[0] == "darktable" for part in parts}
        keywords = [word for word in keywords if word not in internal and not word.startswith("darktable|")]
        keywords += [part for parts in hierarchies if parts[0] != "darktable" for part in parts]
    return FileDetails(
        get_text("dc:title", "photoshop:Headline"),
        _filter_caption(get_text("dc:description")),
        _clean_keywords(keywords),
        _parse_rating(get_text("xmp:Rating")),
        _format_camera(get_text("tiff:Make"), get_text("tiff:Model")),
        get_text("exifEX:LensModel", "aux:Lens"),
        _parse_number(get_text("exif:ExposureTime")),
        _parse_number(get_text("exif:FNumber")),
        _parse_number(get_text("exifEX:PhotographicSensitivity", "exif:ISOSpeedRatings")),
        _parse_number(get_text("exif:FocalLength")),
    )


def _parse_iptc(tags: Tags) -> FileDetails:
    def iterate_texts(dataset_id: int) -> Iterator[str]:
        return (_clean_text(_decode_text(value)) for number, value in tags.iptc_datasets if number == dataset_id)

    title, caption = (next(iterate_texts(dataset_id), "") for dataset_id in (_IPTC_TITLE, _IPTC_CAPTION))
    return FileDetails(title, _filter_caption(caption), _clean_keywords(iterate_texts(_IPTC_KEYWORDS)))


def _parse_exif(tags: Tags) -> FileDetails:
    def get_text(tag: int) -> str:
        # Pillow decodes EXIF's nominally ASCII strings as Latin-1.
        value = tags.get_exif(tag)
        return _clean_text(_decode_text(value.encode("latin-1", "replace"))) if isinstance(value, str) else ""

    def get_windows_text(tag: int) -> str:
        value = tags.get_exif(tag)
        return _clean_text(value.decode("utf-16-le", "ignore")) if isinstance(value, bytes) else ""

    return FileDetails(
        get_windows_text(Base.XPTitle) or _clean_text(tags.text.get("Title", "")),
        _filter_caption(get_text(Base.ImageDescription))
        or get_windows_text(Base.XPComment)
        or _clean_text(tags.text.get("Description", "")),
        _clean_keywords(get_windows_text(Base.XPKeywords).split(";")),
        _parse_rating(tags.get_exif(_EXIF_RATING)),
        _format_camera(get_text(Base.Make), get_text(Base.Model)),
        get_text(Base.LensModel),
        *(
            _parse_number(tags.get_exif(tag))
            for tag in (Base.ExposureTime, Base.FNumber, Base.ISOSpeedRatings, Base.FocalLength)
        ),
    )


def _decode_text(data: bytes) -> str:
    """Decode as the Metadata Working Group's guidelines prescribe: UTF-8 where valid, else Windows-1252."""
    with suppress(UnicodeDecodeError):
        return data.decode()
    return data.decode("cp1252", "replace")


def _clean_text(text: str) -> str:
    return " ".join(text.partition("\0")[0][:_MAX_TEXT_LENGTH].split())


def _filter_caption(text: str) -> str:
    return "" if len(text) < 60 and _PLACEHOLDER_PATTERN.fullmatch(text) else text


def _clean_keywords(keywords: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_clean_text, keywords))))[:_MAX_KEYWORD_COUNT]


def _format_camera(make: str, model: str) -> str:
    """Join the maker and the model, which often starts with the maker's first word."""
    return model if make and model.casefold().startswith(make.split()[0].casefold()) else f"{make} {model}".strip()


def _parse_number(value: Any) -> float | None:
    """Parse a positive number, a rational, text such as "28/10", or a tuple that starts with one."""
    with suppress(TypeError, ValueError, ArithmeticError, IndexError):
        value = value[0] if isinstance(value, tuple) else value
        number = float(Fraction(value) if isinstance(value, str) and "/" in value else value)
        return number if 1e-9 < number < math.inf else None
    return None


def _parse_rating(value: Any) -> int | None:
    with suppress(TypeError, ValueError, OverflowError):
        return min(max(round(float(value)), REJECTED_RATING), MAX_RATING)
    return None
