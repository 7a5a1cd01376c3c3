"""Decoding, orientation and downscaling across all formats."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from support.image_files import (
    FORMAT_SUFFIXES,
    METADATA_SUFFIXES,
    apply_inverse_orientation,
    build_basic_exif,
    build_xmp,
    compute_mean_error,
    save_image,
)

from wwbrowser.imaging import downscale_pixels, estimate_decoding_bytes, load_image, read_image


@pytest.mark.parametrize("suffix", FORMAT_SUFFIXES)
def test_read_image_decodes_single_pixel_image(tmp_path, suffix):
    path = save_image(Image.new("RGB", (1, 1), (200, 90, 40)), tmp_path / f"a.{suffix}")
    assert compute_mean_error(read_image(path, 384).pixels, np.array([[[200, 90, 40]]])) < 4


@pytest.mark.parametrize("suffix", METADATA_SUFFIXES)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_read_image_applies_orientation_once(rgb_pixels, tmp_path, suffix, orientation):
    path = save_image(
        apply_inverse_orientation(rgb_pixels, orientation), tmp_path / f"a.{suffix}", exif=build_basic_exif(orientation)
    )
    decoded = read_image(path, 24)
    assert (decoded.width, decoded.height) == (96, 64)
    assert compute_mean_error(decoded.pixels, downscale_pixels(rgb_pixels, 24)) < 4


@pytest.mark.parametrize(("suffix", "expected_size"), [("avif", (96, 64)), ("jpg", (64, 96))])
def test_read_image_uses_xmp_orientation_unless_container_defines_it(rgb_pixels, tmp_path, suffix, expected_size):
    path = save_image(rgb_pixels, tmp_path / f"a.{suffix}", xmp=build_xmp("<tiff:Orientation>6</tiff:Orientation>"))
    decoded = read_image(path)
    assert (decoded.width, decoded.height) == expected_size


@pytest.mark.parametrize("suffix", ["gif", "png", "webp", "avif", "tif", "mpo", "heic"])
def test_load_image_returns_first_frame(rgb_pixels, tmp_path, suffix):
    path = save_image(rgb_pixels, tmp_path / f"a.{suffix}", save_all=True, append_images=[Image.fromarray(~rgb_pixels)])
    assert compute_mean_error(load_image(path), rgb_pixels) < 4


@pytest.mark.parametrize("size", [(1000, 700), (803, 1201), (333, 211)])
def test_read_image_downscales_jpeg_and_bmp_consistently(tmp_path, size):
    noise = np.random.default_rng(0).integers(0, 256, (size[1] // 5, size[0] // 5, 3), np.uint8)
    path = save_image(Image.fromarray(noise).resize(size), tmp_path / "a.jpg", subsampling=0)
    full_size = load_image(path)
    expected = downscale_pixels(full_size, 60)
    assert compute_mean_error(read_image(path, 60).pixels, expected) < 1
    assert np.array_equal(read_image(save_image(full_size, tmp_path / "a.bmp"), 60).pixels, expected)


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_read_image_keeps_sides_positive_and_never_upscales(tmp_path, suffix):
    path = save_image(Image.new("RGB", (3000, 2)), tmp_path / f"a.{suffix}")
    assert read_image(path, 100).pixels.shape == (1, 100, 3)
    assert read_image(path, 5000).pixels.shape == (2, 3000, 3)


def test_read_image_downscales_200_megapixel_jpeg_and_restores_pillow_limit(tmp_path):
    path = save_image(Image.new("L", (40_000, 5000), 90), tmp_path / "a.jpg")
    pillow_limit = Image.MAX_IMAGE_PIXELS
    decoded = read_image(path, 384)
    assert pillow_limit == Image.MAX_IMAGE_PIXELS
    assert pillow_limit < 100e6
    assert (decoded.width, decoded.height, decoded.pixels.shape) == (40_000, 5000, (48, 384, 3))
    assert compute_mean_error(decoded.pixels, 90) < 1
    assert estimate_decoding_bytes(path, 384) < 50e6
    assert estimate_decoding_bytes(path, None) > 600e6


def test_load_image_is_thread_safe(rgb_pixels, tmp_path):
    paths = [
        save_image(rgb_pixels, tmp_path / f"a.{suffix}", exif=build_basic_exif(6)) for suffix in METADATA_SUFFIXES[:5]
    ] * 8
    with ThreadPoolExecutor(4) as executor:
        assert all(map(np.array_equal, executor.map(load_image, paths), map(load_image, paths), strict=True))
