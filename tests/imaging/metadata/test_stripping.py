"""Removal of corrupt segments and chunks without loss of valid metadata."""

import struct
import zlib

import pytest
from support.image_files import (
    apply_inverse_orientation,
    build_basic_exif,
    build_png_chunk,
    compute_mean_error,
    save_image,
)

from wwbrowser.imaging import load_image


@pytest.mark.parametrize(
    ("marker", "payload"),
    [
        (0xE0, b"JFIF"),
        (0xEE, b"Adobe"),
        (0xE2, b"ICC_PROFILE\0"),
        (0xE2, b"MPF\0??"),
        (0xED, b"Photoshop 3.0\x008BIM\0\0"),
    ],
)
def test_orientation_is_applied_despite_corrupt_jpeg_segment(rgb_pixels, tmp_path, marker, payload):
    path = save_image(apply_inverse_orientation(rgb_pixels, 6), tmp_path / "a.jpg", exif=build_basic_exif(6))
    path.write_bytes(b"\xff\xd8\xff" + struct.pack(">BH", marker, len(payload) + 2) + payload + path.read_bytes()[2:])
    assert compute_mean_error(load_image(path), rgb_pixels) < 4


@pytest.mark.parametrize("offset", [33, -12], ids=["before", "after"])
@pytest.mark.parametrize(
    "chunk",
    [
        build_png_chunk(b"tEXt", b"Title\0x")[:-4] + bytes(4),
        build_png_chunk(b"zTXt", b"Notes\0\0" + zlib.compress(bytes(3 << 20))),
        build_png_chunk(b"iCCP", b"name\0\x07junk"),
        build_png_chunk(b"pHYs", b"\0"),
        build_png_chunk(b"acTL", bytes(8)),
    ],
    ids=["checksum", "huge text", "profile", "short", "animation"],
)
def test_orientation_is_applied_despite_corrupt_png_chunk(rgb_pixels, tmp_path, chunk, offset):
    path = save_image(apply_inverse_orientation(rgb_pixels, 6), tmp_path / "a.png", exif=build_basic_exif(6))
    data = path.read_bytes()
    path.write_bytes(data[:offset] + chunk + data[offset:])
    assert compute_mean_error(load_image(path), rgb_pixels) == 0
