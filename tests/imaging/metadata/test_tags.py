"""Tolerance of corrupt EXIF data."""

import struct

import pytest
from support.image_files import METADATA_SUFFIXES, build_basic_exif, compute_mean_error, save_image

from wwbrowser.imaging import load_image

CORRUPT_EXIF_BLOCKS = [
    b"Exif\0\0not a TIFF header",
    b"Exif\0\0II*\0\xff\xff\xff\x7f",
    b"Exif\0\0II*\0\x08\0\0\0\x09\0\x12\x01\x03\0\xff\xff\0\0\x40\0\0\0",
]


@pytest.mark.parametrize("suffix", [suffix for suffix in METADATA_SUFFIXES if suffix != "tif"])
@pytest.mark.parametrize("corrupt_exif", CORRUPT_EXIF_BLOCKS)
def test_load_image_ignores_corrupt_exif(rgb_pixels, tmp_path, suffix, corrupt_exif):
    valid_exif = build_basic_exif(capture_time="2019:07:04 18:30:05")
    path = save_image(rgb_pixels, tmp_path / f"a.{suffix}", exif=valid_exif)
    data = path.read_bytes()
    start = data.index(valid_exif[6:14])
    path.write_bytes(data[:start] + corrupt_exif[6:] + data[start + len(corrupt_exif) - 6 :])
    assert compute_mean_error(load_image(path), rgb_pixels) < 4


def test_load_image_ignores_invalid_exif_offset_in_tiff(rgb_pixels, tmp_path):
    path = save_image(rgb_pixels, tmp_path / "a.tif", exif=build_basic_exif(capture_time="2019:07:04 18:30:05"))
    data = path.read_bytes()
    start = data.index(struct.pack("<HHI", 0x8769, 4, 1)) + 8
    path.write_bytes(data[:start] + b"\xf0\xff\xff\x7f" + data[start + 4 :])
    assert compute_mean_error(load_image(path), rgb_pixels) == 0
