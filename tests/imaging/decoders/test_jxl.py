"""JPEG XL bit depths, metadata boxes and animations."""

from datetime import datetime

import imagecodecs
import numpy as np
import pytest
from support.image_files import (
    apply_inverse_orientation,
    build_basic_exif,
    build_box,
    compute_mean_error,
    linearise_srgb,
    save_image,
)

from wwbrowser.imaging import load_image, read_image


@pytest.mark.parametrize(("dtype", "bit_depth"), [("u2", 16), ("u2", 10), ("f4", None)])
@pytest.mark.parametrize("transfer", ["linear", "srgb"])
def test_high_bit_depth_jxl_decodes_to_srgb(rgb_pixels, tmp_path, dtype, bit_depth, transfer):
    samples = (linearise_srgb(rgb_pixels) if transfer == "linear" else rgb_pixels / 255) * (2 ** (bit_depth or 1) - 1)
    data = imagecodecs.jpegxl_encode(samples.astype(dtype), bitspersample=bit_depth, transfer=transfer)
    (tmp_path / "a.jxl").write_bytes(data)
    assert compute_mean_error(load_image(tmp_path / "a.jxl"), rgb_pixels) < 2


def test_jxl_transcoded_from_jpeg_keeps_orientation_and_capture_time(rgb_pixels, tmp_path):
    jpeg = save_image(
        apply_inverse_orientation(rgb_pixels, 6),
        tmp_path / "a.jpg",
        exif=build_basic_exif(6, capture_time="2019:07:04 18:30:05"),
    )
    (tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode_jpeg(jpeg.read_bytes()))
    decoded = read_image(tmp_path / "a.jxl")
    assert compute_mean_error(decoded.pixels, rgb_pixels) < 4
    assert decoded.capture_time == datetime(2019, 7, 4, 18, 30, 5)


def test_jxl_orientation_is_read_from_brotli_compressed_exif(rgb_pixels, tmp_path):
    tags = b"Exif" + imagecodecs.brotli_encode(bytes(4) + build_basic_exif(6)[6:])
    data = imagecodecs.jpegxl_encode(apply_inverse_orientation(rgb_pixels, 6), usecontainer=True) + build_box(
        b"brob", tags
    )
    (tmp_path / "a.jxl").write_bytes(data)
    assert np.array_equal(load_image(tmp_path / "a.jxl"), rgb_pixels)


@pytest.mark.parametrize("channel_count", [1, 2, 3, 4])
def test_jxl_animation_decodes_to_first_frame(rgb_pixels, tmp_path, channel_count):
    colours = rgb_pixels[..., : 3 if channel_count > 2 else 1]
    frame = np.dstack([colours, np.full(rgb_pixels.shape[:2], 255, np.uint8)])[..., :channel_count]
    (tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode(np.stack([frame, ~frame])))
    assert np.array_equal(load_image(tmp_path / "a.jxl"), np.broadcast_to(colours, rgb_pixels.shape))
