"""JPEG decoding, with fallbacks for the files that Pillow rejects: more than 8 bits, or no end marker."""

import io
import math
import re
from dataclasses import replace
from itertools import pairwise
from typing import IO

import numpy as np
from PIL import Image

from wwbrowser.imaging.decoders.base import DecodedFrame, ImageHeader, UnsupportedFileError
from wwbrowser.imaging.decoders.pillow import open_with_pillow
from wwbrowser.imaging.icc import reduce_bit_depth
from wwbrowser.imaging.metadata.containers import END_OF_IMAGE, START_OF_SCAN, iterate_jpeg_segments
from wwbrowser.imaging.resizing import fit_size

_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_PROGRESSIVE_MARKERS = (0xC2, 0xCA)
_RESTART_MARKER_PATTERN = re.compile(rb"\xff[\xd0-\xd7]")
_PADDING_BYTES = 64
# No restart interval, and a Huffman table whose only code, 0, starts a run of 2**14 blocks without AC coefficients.
_EMPTY_SCAN_TABLES = b"\xff\xdd\0\x04\0\0" + b"\xff\xc4\0\x14\x10\x01" + bytes(15) + b"\xe0"
_BLOCKS_PER_EMPTY_RUN = 2**14


def open_jpeg(file: IO[bytes], max_side_px: int | None) -> ImageHeader:
    try:
        header = open_with_pillow("JPEG", file, max_side_px)
    except UnsupportedFileError:
        file.seek(0)
        return _open_high_bit_depth_jpeg(file.read())

    def decode_frame() -> DecodedFrame:
        try:
            if data := _drop_luma_detail(file, header.size, max_side_px):
                return open_with_pillow("JPEG", io.BytesIO(data), max_side_px).decode()
            return header.decode()
        except OSError as error:
            if error.errno is not None:
                raise
        file.seek(0)
        return open_with_pillow("JPEG", io.BytesIO(_add_end_marker(file.read())), max_side_px).decode()

    return replace(header, decode=decode_frame)


def _drop_luma_detail(file: IO[bytes], size: tuple[int, int], max_side_px: int | None) -> bytes | None:
    """Return a whole progressive file without the AC scans of its first component, if it is decoded at 1/8 scale.

    That scale uses only the DC coefficients of a component at full resolution, so the pixels are the same.
    """
    if not max_side_px or any(
        side < 8 * target for side, target in zip(size, fit_size(size, max_side_px), strict=True)
    ):
        return None
    file.seek(0)
    segments = iterate_jpeg_segments(data := file.read())
    marker, start, end = next((segment for segment in segments if segment[0] in _FRAME_MARKERS), (0, 0, 0))
    component_id, samplings = data[start + 10 : start + 11], data[start + 11 : end : 3]
    if marker != _PROGRESSIVE_MARKERS[0] or not all(
        s >> 4 <= samplings[0] >> 4 and s & 15 <= samplings[0] & 15 for s in samplings
    ):
        return None
    parts, kept_from = [], 0
    for (marker, start, end), (next_marker, next_start, _) in pairwise(segments):
        if marker == START_OF_SCAN and data[start + 5 : start + 6] == component_id and data[end - 3] > 0:
            parts.append(data[kept_from:start])
            kept_from = next_start
        if next_marker == END_OF_IMAGE:
            # libjpeg would blur a component whose AC coefficients are missing, so a scan states that all are zero.
            empty_runs = bytes(2 * (math.prod(side // 8 + 1 for side in size) // _BLOCKS_PER_EMPTY_RUN + 1))
            empty_scan = _EMPTY_SCAN_TABLES + b"\xff\xda\0\x08\x01" + component_id + b"\0\x01\x3f\0" + empty_runs
            return b"".join([*parts, data[kept_from:next_start], empty_scan, data[next_start:]])
    return None


def _open_high_bit_depth_jpeg(data: bytes) -> ImageHeader:
    """Parse the header with Pillow, from a copy patched to 8 bits, and decode the pixels with libjpeg-turbo."""
    depth_offset = next(start + 4 for marker, start, _ in iterate_jpeg_segments(data) if marker in _FRAME_MARKERS)
    bit_depth = data[depth_offset]
    header = open_with_pillow("JPEG", io.BytesIO(data[:depth_offset] + b"\x08" + data[depth_offset + 1 :]), None)

    def decode_frame() -> DecodedFrame:
        import imagecodecs

        assert header.read_metadata
        metadata = header.read_metadata()
        samples = np.atleast_3d(imagecodecs.jpeg8_decode(_add_end_marker(data)))
        colours, profile = reduce_bit_depth(samples, 2**bit_depth - 1, metadata.profile)
        mode = {1: "L", 3: "RGB", 4: "CMYK"}[colours.shape[2]]
        image = Image.frombytes(mode, header.size, np.ascontiguousarray(colours).data)
        return DecodedFrame(image, header.size, replace(metadata, profile=profile))

    width, height = header.size
    return replace(header, peak_bytes=16 * width * height, decode=decode_frame, bit_depth=bit_depth)


def _add_end_marker(data: bytes) -> bytes:
    """Return `data` with its end marker. Raises `EOFError` if scan data is missing too.

    libjpeg silently pads truncated data. The file is therefore decoded with two different paddings:
    equal results prove that no padding was read.
    """
    import imagecodecs

    segments = list(iterate_jpeg_segments(data))
    marker, _, scan_start = segments[-1]
    if marker == END_OF_IMAGE:
        return data
    if marker != START_OF_SCAN or not _has_all_scans(data, segments):
        raise EOFError
    # An interrupted download leaves preallocated zeros, which would decode as pixels.
    if data.endswith(bytes(_PADDING_BYTES)):
        data = data.rstrip(b"\0") + b"\0"
    data = data.removesuffix(b"\xff")
    restart_marker = bytes([0xFF, 0xD0 + len(_RESTART_MARKER_PATTERN.findall(data, scan_start)) % 8])
    end_marker = bytes([0xFF, END_OF_IMAGE])
    result_hashes = {
        hash(imagecodecs.jpeg8_decode(data + padding + restart_marker + padding + end_marker).tobytes())
        for padding in (b"\x00" * _PADDING_BYTES, b"\xa9" * _PADDING_BYTES)
    }
    if len(result_hashes) > 1:
        raise EOFError
    return data + end_marker


def _has_all_scans(data: bytes, segments: list[tuple[int, int, int]]) -> bool:
    """Return whether the scan headers cover the least significant bit of all 64 coefficients of every component."""
    frame_marker, frame_start, _ = next(segment for segment in segments if segment[0] in _FRAME_MARKERS)
    coefficients: set[tuple[int, int]] = set()
    for marker, start, end in segments:
        if marker == START_OF_SCAN:
            first_k, last_k, bit_range = data[end - 3 : end] if frame_marker in _PROGRESSIVE_MARKERS else (0, 63, 0)
            if bit_range & 0x0F == 0:
                components = data[start + 5 : end - 3 : 2]
                coefficients.update((component, k) for component in components for k in range(first_k, last_k + 1))
    return len(coefficients) == 64 * data[frame_start + 9]
