"""Extraction of the capture time from EXIF, XMP, IPTC and PNG text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

from PIL.ExifTags import Base

from wwbrowser.imaging.metadata.tags import Tags

_EXIF_NAMESPACE = "{http://ns.adobe.com/exif/1.0/}"
_XMP_ORIGINAL = (f"{_EXIF_NAMESPACE}DateTimeOriginal", "{http://ns.adobe.com/photoshop/1.0/}DateCreated")
_XMP_DIGITIZED = (f"{_EXIF_NAMESPACE}DateTimeDigitized", "{http://ns.adobe.com/xap/1.0/}CreateDate")
# The tags of the date and time, the subseconds and the UTC offset.
_EXIF_ORIGINAL = (Base.DateTimeOriginal, Base.SubsecTimeOriginal, Base.OffsetTimeOriginal)
_EXIF_DIGITIZED = (Base.DateTimeDigitized, Base.SubsecTimeDigitized, Base.OffsetTimeDigitized)
_EXIF_MODIFIED = (Base.DateTime, Base.SubsecTime, Base.OffsetTime)
_IPTC_CREATED, _IPTC_DIGITIZED = (55, 60), (62, 63)

TIME_EXIF_TAGS = frozenset(_EXIF_ORIGINAL + _EXIF_DIGITIZED + _EXIF_MODIFIED)
TIME_XMP_PROPERTIES = frozenset(_XMP_ORIGINAL + _XMP_DIGITIZED)
TIME_IPTC_DATASETS = frozenset(_IPTC_CREATED + _IPTC_DIGITIZED)
TIME_TEXT_KEYWORD = "Creation Time"

_TIMESTAMP_PATTERN = re.compile(
    r"(\d{4})\D?(\d\d)\D?(\d\d)(?:\D(\d\d)\D?(\d\d)(?:[:.]?(\d\d)(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?"
)


def find_capture_time(tags: Tags) -> datetime | None:
    """Return the camera's local time, with its UTC offset if the file declares one."""
    times = filter(None, map(_parse_timestamp, _iterate_timestamps(tags)))
    capture_time = next(times, None)
    if capture_time is None or capture_time.tzinfo:
        return capture_time
    # Editors often write the UTC offset only to XMP.
    whole_seconds = capture_time.replace(microsecond=0)
    zones = (time.tzinfo for time in times if time.replace(microsecond=0, tzinfo=None) == whole_seconds)
    return capture_time.replace(tzinfo=next(filter(None, zones), None))


def _iterate_timestamps(tags: Tags) -> Iterator[str]:
    """Yield the candidate timestamps in decreasing order of reliability."""
    for exif_tags, xmp_names, dataset_ids in (
        (_EXIF_ORIGINAL, _XMP_ORIGINAL, _IPTC_CREATED),
        (_EXIF_DIGITIZED, _XMP_DIGITIZED, _IPTC_DIGITIZED),
    ):
        yield _join_exif_timestamp(tags, exif_tags)
        if tags.xmp:
            yield from (dict(tags.xmp_properties).get(name, "") for name in xmp_names)
        yield "T".join(_clean_text(dict(tags.iptc_datasets).get(dataset_id)) for dataset_id in dataset_ids)
    # ImageMagick converts EXIF tags to PNG text chunks.
    yield tags.text.get("exif:DateTimeOriginal", "")
    yield tags.text.get(TIME_TEXT_KEYWORD, "")
    # Some phones and scanners write only this tag. Without a Make tag, it is an editor's modification time.
    if tags.get_exif(Base.Make):
        yield _join_exif_timestamp(tags, _EXIF_MODIFIED)


def _join_exif_timestamp(tags: Tags, exif_tags: tuple[int, int, int]) -> str:
    date, subseconds, offset = (_clean_text(tags.get_exif(tag)) for tag in exif_tags)
    return f"{date}{f'.{subseconds}' if subseconds.isdigit() else ''}{offset}"


def _clean_text(value: object) -> str:
    text = value.decode("latin-1") if isinstance(value, bytes) else value
    return text.strip("\0 ") if isinstance(text, str) else ""


def _parse_timestamp(text: str) -> datetime | None:
    """Return None for invalid `text`, such as the zeros or blanks written by a camera whose clock is not set."""
    with suppress(ValueError):
        if match := _TIMESTAMP_PATTERN.match(text):
            year, month, day, hour, minute, second = (part or "00" for part in match.groups()[:6])
            fraction_and_offset = (match[7] or "") + (match[8] or "")
            return datetime.fromisoformat(f"{year}-{month}-{day}T{hour}:{minute}:{second}{fraction_and_offset}")
        # PNG recommends RFC 1123.
        return parsedate_to_datetime(text)
    return None
