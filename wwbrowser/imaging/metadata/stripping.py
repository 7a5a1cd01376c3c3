"""Removal of metadata, for files whose corrupt metadata makes the decoder reject valid pixel data."""

import zlib
from collections.abc import Iterator
from typing import IO

from wwbrowser.imaging.metadata.containers import START_OF_SCAN, iterate_jpeg_segments, iterate_png_chunks

# The identifiers of the retained segments, with the minimum payload length that can be parsed.
_JPEG_SEGMENT_MIN_BYTES = {b"JFIF\0": 14, b"Adobe": 12, b"ICC_PROFILE\0": 14, b"Exif\0\0": 14}
_PNG_RETAINED_CHUNKS = (b"tRNS", b"eXIf", b"iCCP")


def iterate_stripped_copies(format_name: str, file: IO[bytes]) -> Iterator[bytes]:
    """Yield copies of `file` with progressively less metadata. Metadata that affects rendering is removed last."""
    if format_name not in ("JPEG", "PNG", "AVIF"):
        return
    file.seek(0)
    data = previous_copy = file.read()
    for level in (3, 2, 1, 0):
        if format_name == "JPEG":
            copy = _strip_jpeg(data, list(_JPEG_SEGMENT_MIN_BYTES)[: level + 1])
        elif format_name == "PNG":
            copy = _strip_png(data, _PNG_RETAINED_CHUNKS[:level])
        else:
            # The decoder skips an item of unknown type, and renaming the type preserves all offsets.
            copy = data.replace(b"\0\0Exif", b"\0\0skip", 1)
        if copy != previous_copy:
            yield copy
        previous_copy = copy


def _strip_jpeg(data: bytes, retained_ids: list[bytes]) -> bytes:
    parts = [data[:2]]
    for marker, start, end in iterate_jpeg_segments(data):
        if marker == START_OF_SCAN:
            return b"".join([*parts, data[start:]])
        payload = data[start + 4 : end]
        is_metadata = 0xE0 <= marker <= 0xEF
        is_retained = any(
            payload.startswith(key) and len(payload) >= _JPEG_SEGMENT_MIN_BYTES[key] for key in retained_ids
        )
        if not is_metadata or is_retained:
            parts.append(data[start:end])
    return b"".join(parts)


def _strip_png(data: bytes, retained_types: tuple[bytes, ...]) -> bytes:
    view = memoryview(data)
    parts = [view[:8]]
    for chunk_type, start, end in iterate_png_chunks(data):
        is_critical, crc = chunk_type[:1].isupper(), data[end - 4 : end]
        if is_critical or (chunk_type in retained_types and zlib.crc32(view[start + 4 : end - 4]).to_bytes(4) == crc):
            parts.append(view[start:end])
    return b"".join(parts)
