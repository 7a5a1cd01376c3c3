"""Camera RAW decoding, on synthetic DNG files whose preview is the negative of the sensor data."""

import os
import sys
from datetime import datetime

import numpy as np
import pytest
import tifffile
from PIL import Image
from support.image_files import apply_inverse_orientation, compute_mean_error, linearise_srgb

from wwbrowser import Collection
from wwbrowser.core.errors import PictureError
from wwbrowser.imaging import downscale_pixels, load_image, read_image

pytest.importorskip("rawpy")

XYZ_TO_SRGB = (32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570)


@pytest.fixture(scope="module")
def large_pixels(rgb_pixels):
    return np.array(Image.fromarray(rgb_pixels).resize((960, 640), Image.Resampling.BILINEAR))


def write_dng(path, upright, preview_side_px, orientation=1):
    stored = apply_inverse_orientation(upright, orientation)
    rows, columns = np.indices(stored.shape[:2])
    mosaic = (linearise_srgb(stored[rows, columns, rows % 2 + columns % 2]) * 65535).astype(np.uint16)
    mosaic[:64, :128] = 65535  # a white patch pins LibRaw's automatic exposure
    tags = [
        (274, "H", 1, orientation),
        (271, "s", 0, "Test"),
        (36867, "s", 0, "2019:07:04 18:30:05"),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50721, "2i", 9, [part for value in XYZ_TO_SRGB for part in (value, 10_000)]),
        (50728, "2I", 3, (1,) * 6),
    ]
    cfa_tags = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    with tifffile.TiffWriter(path) as tiff:
        preview = downscale_pixels(~stored, preview_side_px)
        options = {"compression": "jpeg", "rowsperstrip": len(preview), "metadata": None}
        tiff.write(preview, subfiletype=1, subifds=1, extratags=tags, **options)
        tiff.write(mosaic, photometric="cfa", extratags=cfa_tags, metadata=None)
    return path


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("preview_side_px", [160, 720])
def test_raw_preview_is_used_only_if_large_enough(large_pixels, tmp_path, orientation, preview_side_px):
    decoded = read_image(write_dng(tmp_path / "a.dng", large_pixels, preview_side_px, orientation), 96)
    assert (decoded.width, decoded.height, decoded.capture_time) == (960, 640, datetime(2019, 7, 4, 18, 30, 5))
    assert (
        compute_mean_error(
            decoded.pixels, downscale_pixels(~large_pixels if preview_side_px == 720 else large_pixels, 96)
        )
        < 6
    )


@pytest.mark.parametrize("preview_side_px", [720, 960])
def test_full_resolution_read_uses_only_full_size_preview(large_pixels, tmp_path, preview_side_px):
    pixels = load_image(write_dng(tmp_path / "a.dng", large_pixels, preview_side_px))
    assert compute_mean_error(pixels, ~large_pixels if preview_side_px == 960 else large_pixels) < 6


@pytest.mark.parametrize("name", ["a.tif", "b.JPG", *(["\udcff.dng"] if sys.platform == "linux" else [])])
def test_raw_file_decodes_regardless_of_name(large_pixels, tmp_path, name):
    path = write_dng(tmp_path / "a.dng", large_pixels, 160).rename(tmp_path / name)
    assert compute_mean_error(read_image(path, 96).pixels, downscale_pixels(large_pixels, 96)) < 6


def test_raw_file_is_rejected_without_rawpy_despite_preview(large_pixels, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rawpy", None)
    with pytest.raises(PictureError, match="pip install rawpy"):
        load_image(write_dng(tmp_path / "a.tif", large_pixels, 160))


@pytest.mark.parametrize("preview_side_px", [160, 720])
def test_truncated_raw_file_is_rejected(large_pixels, tmp_path, preview_side_px):
    path = write_dng(tmp_path / "a.dng", large_pixels, preview_side_px)
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(PictureError, match="damaged"):
        read_image(path, 96)


def test_raw_capture_time_is_read_from_ifd_after_pixel_data(large_pixels, tmp_path):
    path = write_dng(tmp_path / "a.dng", large_pixels, 160)
    data = path.read_bytes()
    start = int.from_bytes(data[4:8], "little")
    ifd = data[start : start + 6 + 12 * int.from_bytes(data[start : start + 2], "little")]
    path.write_bytes(data[:4] + len(data).to_bytes(4, "little") + data[8:] + ifd)
    assert len(data) > 1 << 18
    assert read_image(path, 96).capture_time == datetime(2019, 7, 4, 18, 30, 5)


@pytest.mark.parametrize("suffix", [".raw", ".fff", ".ori"])
def test_uncommon_raw_suffixes_are_indexed(large_pixels, tmp_path, suffix):
    write_dng(tmp_path / f"a{suffix}", large_pixels, 160)
    with Collection(tmp_path) as collection:
        assert collection.update().added == 1
