"""Colour spaces that are declared without an ICC profile."""

import imagecodecs
import numpy as np
import pytest
from PIL import Image
from support.image_files import build_png_chunk, build_rgb_profile, compute_mean_error, save_image

from wwbrowser.imaging import load_image
from wwbrowser.imaging.colour_spaces import convert_space_to_srgb, parse_code_points


def test_load_image_applies_adobe_rgb_declared_in_exif(rgb_pixels, tmp_path):
    tags = Image.Exif()
    tags[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    declared = load_image(save_image(rgb_pixels, tmp_path / "a.jpg", exif=tags))
    embedded = load_image(save_image(rgb_pixels, tmp_path / "b.jpg", icc_profile=imagecodecs.cms_profile("adobergb")))
    assert compute_mean_error(declared, embedded) < 0.5
    assert compute_mean_error(declared, rgb_pixels) > 3


def test_load_image_applies_display_p3_code_points(tmp_path):
    # The Display P3 encoding of sRGB (200, 100, 50).
    image = Image.new("RGB", (16, 16), (187, 105, 62))
    png = save_image(image, tmp_path / "a.png")
    png.write_bytes(png.read_bytes()[:33] + build_png_chunk(b"cICP", bytes([12, 13, 0, 1])) + png.read_bytes()[33:])
    assert compute_mean_error(load_image(png), (200, 100, 50)) < 1.5
    heic = save_image(image, tmp_path / "a.heic", color_primaries=12, transfer_characteristics=13)
    assert compute_mean_error(load_image(heic), (200, 100, 50)) < 2


@pytest.mark.parametrize("transfer_code", [16, 18], ids=["pq", "hlg"])
def test_hdr_tone_mapping_preserves_mid_grey_and_highlight_order(transfer_code):
    # ITU-R BT.2408 puts an 18% grey card at 38% of either signal.
    ramp = (np.array([0, 0.38, 0.75, 0.85, 1]) * 255).astype(np.uint8)[None, :, None].repeat(3, 2)
    black, mid_grey, *highlights = convert_space_to_srgb(ramp, parse_code_points(9, transfer_code))[0, :, 1].tolist()
    assert black == 0
    assert 95 < mid_grey < 120
    assert 220 < highlights[0] < highlights[1] <= highlights[2]


def test_png_code_points_take_precedence_over_icc_profile(rgb_pixels, tmp_path):
    results = []
    for options in ({}, {"icc_profile": build_rgb_profile()}):
        data = save_image(rgb_pixels, tmp_path / "a.png", **options).read_bytes()
        (tmp_path / "a.png").write_bytes(data[:33] + build_png_chunk(b"cICP", bytes([9, 16, 0, 1])) + data[33:])
        results.append(load_image(tmp_path / "a.png"))
    assert np.array_equal(*results)
    assert compute_mean_error(results[0], rgb_pixels) > 10
