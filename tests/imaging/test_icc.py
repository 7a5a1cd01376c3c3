"""Colour modes, ICC profiles and transparency."""

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from support.image_files import METADATA_SUFFIXES, build_rgb_profile, compute_mean_error, linearise_srgb, save_image

from wwbrowser.imaging import load_image, read_image


@pytest.mark.parametrize(
    "name", ["CMYK.jpg", "CMYK.tif", "LAB.tif", "L.jpg", "L.tif", "P.png", "P.tif", "1.png", "1.tif", "1.bmp"]
)
def test_load_image_converts_colour_mode_to_rgb(rgb_pixels, tmp_path, name):
    image = Image.fromarray(rgb_pixels).convert(name.split(".")[0])
    assert compute_mean_error(load_image(save_image(image, tmp_path / name)), np.array(image.convert("RGB"))) < 2


@pytest.mark.parametrize("suffix", METADATA_SUFFIXES)
def test_load_image_applies_rgb_profile(rgb_pixels, tmp_path, suffix):
    path = save_image(
        rgb_pixels[..., [1, 2, 0]], tmp_path / f"a.{suffix}", icc_profile=build_rgb_profile(is_permuted=True)
    )
    assert compute_mean_error(load_image(path), rgb_pixels) < 4


def test_load_image_applies_grey_profile(tmp_path):
    path = save_image(
        Image.new("L", (8, 8), 55), tmp_path / "a.png", icc_profile=imagecodecs.cms_profile("gray", gamma=1)
    )
    assert compute_mean_error(load_image(path), 128) <= 1


@pytest.mark.parametrize(("dtype", "white_level"), [("u2", 65535), ("f4", 1)])
def test_load_image_applies_linear_profile_at_full_bit_depth(rgb_pixels, tmp_path, dtype, white_level):
    dark = rgb_pixels // 8
    samples = (linearise_srgb(dark) * white_level).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", samples, photometric="rgb", iccprofile=build_rgb_profile(gamma=1.0))
    assert compute_mean_error(load_image(tmp_path / "a.tif"), dark) < 0.5


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "tif", "heic"])
@pytest.mark.parametrize("space", [b"RGB ", b"CMYK", b"????"])
def test_load_image_ignores_corrupt_profile(rgb_pixels, tmp_path, suffix, space):
    path = save_image(rgb_pixels, tmp_path / f"a.{suffix}", icc_profile=bytes(16) + space + bytes(200))
    assert compute_mean_error(load_image(path), rgb_pixels) < 4


@pytest.mark.parametrize("suffix", ["png", "webp", "tif", "jxl"])
@pytest.mark.parametrize("max_side_px", [None, 20])
@pytest.mark.parametrize(
    "options", [{}, {"icc_profile": build_rgb_profile(is_permuted=True)}], ids=["plain", "profile"]
)
def test_read_image_ignores_colour_of_transparent_pixels(rgb_pixels, tmp_path, suffix, max_side_px, options):
    alpha = np.random.default_rng(0).choice(np.array([0, 128, 255], np.uint8), (64, 96, 1))
    results = []
    for transparent_value in (0, 200):
        rgba = np.dstack([np.where(alpha, rgb_pixels, np.uint8(transparent_value)), alpha])
        path = save_image(rgba, tmp_path / f"a.{suffix}", lossless=True, exact=True, **options)
        results.append(read_image(path, max_side_px).pixels)
    assert np.array_equal(*results)
    if not options and not max_side_px:
        assert compute_mean_error(results[0], 255 + (rgb_pixels - 255.0) * alpha / 255) < 0.5


@pytest.mark.parametrize("name", ["RGBA.avif", "RGBA.heic", "RGBA.gif", "LA.png", "LA.tif", "PA.tif"])
def test_load_image_composites_transparency_over_white(tmp_path, name):
    image = Image.new("RGBA", (16, 16), (200, 0, 0, 0)).convert(name.split(".")[0])
    assert load_image(save_image(image, tmp_path / name)).min() > 250
