"""Conversion of user arrays, and scaling of high bit depths to 8 bits."""

import imagecodecs
import numpy as np
import pytest
import tifffile
from support.image_files import compute_mean_error, save_image

from wwbrowser.core.errors import InputError
from wwbrowser.imaging import coerce_to_pixels, load_image


@pytest.mark.parametrize(("dtype", "white_level"), [("u1", 255), ("<u2", 65535), (">u2", 65535), ("f2", 1), ("f8", 1)])
def test_coerce_to_pixels_scales_every_dtype(rgb_pixels, dtype, white_level):
    samples = (rgb_pixels * (white_level / 255)).astype(dtype)
    pixels = coerce_to_pixels(np.asfortranarray(samples))
    assert pixels.flags.c_contiguous
    assert pixels.dtype == np.uint8
    assert np.array_equal(pixels, rgb_pixels)
    assert np.array_equal(coerce_to_pixels(samples[..., 0]), rgb_pixels[..., :1].repeat(3, 2))
    assert np.array_equal(coerce_to_pixels(samples[..., :1]), rgb_pixels[..., :1].repeat(3, 2))


def test_coerce_to_pixels_converts_bool_and_composites_alpha():
    assert coerce_to_pixels([[True, False]]).tolist() == [[[255] * 3, [0] * 3]]
    assert coerce_to_pixels([[[1.0, 0, 0, 0], [1.0, 0, 0, 0.5]]]).tolist() == [[[255] * 3, [255, 127, 127]]]


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros(5, np.uint8), "shape"),
        (np.zeros((0, 4, 3), np.uint8), "shape"),
        (np.zeros((3, 8, 8), np.uint8), "shape"),
        (None, "shape"),
        ([[1], [1, 2]], "equal length"),
        (np.zeros((4, 4), np.int64), "int64"),
        (np.full((4, 4), 200.0), r"0\.\.1"),
        (np.full((4, 4), np.nan), "nan"),
    ],
)
def test_coerce_to_pixels_rejects_invalid_array(array, message):
    with pytest.raises(InputError, match=message):
        coerce_to_pixels(array)


@pytest.mark.parametrize(
    ("suffix", "dtype", "white_level"),
    [
        *[(suffix, "u2", 65535) for suffix in ("png", "tif", "pgm")],
        *[("tif", "f4", white_level) for white_level in (1, 255, 65535)],
        ("tif", "i4", 255),
        ("tif", "i4", 65535),
        ("pfm", "f4", 1),
    ],
)
def test_load_image_scales_high_bit_depth_grey(rgb_pixels, tmp_path, suffix, dtype, white_level):
    grey = rgb_pixels[..., :1]
    path = save_image((grey[..., 0] / 255 * white_level).astype(dtype), tmp_path / f"a.{suffix}")
    assert compute_mean_error(load_image(path), grey.repeat(3, 2)) < 1


def test_load_image_clips_non_finite_and_out_of_range_floats(tmp_path):
    samples = np.full((20, 20), 0.5, np.float32)
    samples[0, :4] = np.nan, np.inf, -1, 3e38
    tifffile.imwrite(tmp_path / "a.tif", samples)
    assert load_image(tmp_path / "a.tif")[0, :5, 0].tolist() == [0, 255, 0, 255, 128]


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("bit_depth", [10, 12, 14])
@pytest.mark.parametrize("channels", [slice(3), 0])
def test_load_image_scales_padded_16_bit_samples(rgb_pixels, tmp_path, suffix, bit_depth, channels):
    samples = (rgb_pixels[..., channels] / 255 * (2**bit_depth - 1)).round().astype(np.uint16)
    imagecodecs.imwrite(tmp_path / f"a.{suffix}", samples)
    assert compute_mean_error(load_image(tmp_path / f"a.{suffix}")[..., channels], rgb_pixels[..., channels]) < 0.5


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_load_image_does_not_brighten_dark_16_bit_image_scaled_from_8_bits(rgb_pixels, tmp_path, suffix):
    imagecodecs.imwrite(tmp_path / f"a.{suffix}", rgb_pixels // 8 * np.uint16(257))
    assert compute_mean_error(load_image(tmp_path / f"a.{suffix}"), rgb_pixels // 8) == 0
