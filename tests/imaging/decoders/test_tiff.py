"""TIFF sample formats, photometric interpretations and page selection."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from support.image_files import apply_inverse_orientation, compute_mean_error, save_image

from wwbrowser.imaging import load_image


@pytest.mark.parametrize(("dtype", "white_level"), [("u2", 65535), ("f2", 1), ("f4", 1), ("f8", 1)])
@pytest.mark.parametrize("options", [{"byteorder": ">"}, {"compression": "lzw", "predictor": True}])
@pytest.mark.parametrize("is_planar", [False, True])
def test_high_bit_depth_rgb_tiff_is_scaled(rgb_pixels, tmp_path, dtype, white_level, options, is_planar):
    samples = (rgb_pixels / 255 * white_level).astype(dtype)
    layout = {"photometric": "rgb", "planarconfig": "separate" if is_planar else "contig"}
    tifffile.imwrite(tmp_path / "a.tif", np.moveaxis(samples, 2, 0) if is_planar else samples, **layout, **options)
    assert compute_mean_error(load_image(tmp_path / "a.tif"), rgb_pixels) < 0.1


def test_min_is_white_tiff_is_inverted(rgb_pixels, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", ~rgb_pixels[..., 0] * np.uint16(257), photometric="miniswhite")
    assert np.array_equal(load_image(tmp_path / "a.tif")[..., 0], rgb_pixels[..., 0])


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("mode", "compression"), [("1", "group4"), ("YCbCr", "tiff_lzw"), ("YCbCr", "jpeg")])
def test_fax_and_ycbcr_tiffs_decode_upright(rgb_pixels, tmp_path, mode, compression, orientation):
    upright = np.array(Image.fromarray(rgb_pixels).convert(mode).convert("RGB"))
    image = Image.fromarray(apply_inverse_orientation(upright, orientation)).convert(mode)
    path = save_image(image, tmp_path / "a.tif", compression=compression, tiffinfo={274: orientation})
    assert compute_mean_error(load_image(path), upright) < 3


def test_premultiplied_alpha_tiff_is_composited_over_white(tmp_path):
    samples = np.full((4, 4, 4), (100, 50, 0, 128), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", samples, photometric="rgb", extrasamples=["assocalpha"])
    assert compute_mean_error(load_image(tmp_path / "a.tif"), (227, 177, 127)) < 1


@pytest.mark.parametrize("subifd_count", [0, 1])
def test_tiff_preview_page_is_skipped(rgb_pixels, tmp_path, subifd_count):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(rgb_pixels[::8, ::8], subfiletype=1, subifds=subifd_count, metadata=None)
        tiff.write(rgb_pixels, metadata=None)
    assert np.array_equal(load_image(tmp_path / "a.tif"), rgb_pixels)
