"""Iterators over the segments, chunks and boxes of container formats. `start` and `end` are byte offsets."""

import re
from collections.abc import Iterator

START_OF_SCAN, END_OF_IMAGE = 0xDA, 0xD9
# Stuffed zeros, restart markers and fill bytes belong to the entropy-coded data.
_JPEG_MARKER_PATTERN = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")


def iterate_jpeg_segments(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield the marker, start and end of each JPEG segment, up to the end marker. Its payload is at start + 4."""
    end = 2
    while match := _JPEG_MARKER_PATTERN.search(data, end):
        start, marker = match.start(), data[match.end() - 1]
        end = start + 2 + (0 if marker == END_OF_IMAGE else int.from_bytes(data[start + 2 : start + 4]))
        yield marker, start, end
        if marker == END_OF_IMAGE:
            return


def iterate_png_chunks(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Yield the type, start and end of each PNG chunk. Its payload runs from start + 8 to end - 4."""
    start = 8
    while start + 12 <= len(data) and (chunk_type := data[start + 4 : start + 8]).isalpha():
        end = start + 12 + int.from_bytes(data[start : start + 4])
        yield chunk_type, start, end
        start = end


def iterate_riff_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield the type and the payload of each chunk of a WebP file."""
    start = 12
    while start + 8 <= len(data):
        length = int.from_bytes(data[start + 4 : start + 8], "little")
        yield data[start : start + 4], data[start + 8 : start + 8 + length]
        start += 8 + length + length % 2


def iterate_boxes(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Yield the type and the payload of each top-level box of an ISO base media file."""
    view, start = memoryview(data), 0
    while start + 8 <= len(data):
        length, header_length = int.from_bytes(view[start : start + 4]) or len(data) - start, 8
        if length == 1:
            length, header_length = int.from_bytes(view[start + 8 : start + 16]), 16
        if length < header_length:
            return
        yield data[start + 4 : start + 8], view[start + header_length : start + length]
        start += length
