"""Format detection and lazy decoder imports."""

import subprocess
import sys

import numpy as np
import pytest
from support.image_files import FORMAT_SUFFIXES, compute_mean_error, save_image

from wwbrowser import imaging
from wwbrowser.imaging import estimate_decoding_bytes, load_image


@pytest.mark.parametrize("suffix", FORMAT_SUFFIXES)
def test_format_is_detected_regardless_of_suffix(rgb_pixels, tmp_path, suffix):
    assert f".{suffix}" in imaging.SUPPORTED_SUFFIXES
    path = save_image(rgb_pixels, tmp_path / f"a.{suffix}")
    for name in ("b.JPG", "c.png", "d.NEF", "e"):
        path = path.rename(tmp_path / name)
        pixels = load_image(path)
        assert pixels.dtype == np.uint8
        assert pixels.flags.c_contiguous
        assert pixels.flags.writeable
        assert compute_mean_error(pixels, rgb_pixels) < 4
    assert estimate_decoding_bytes(path, 48) > rgb_pixels.size


def test_loading_jpeg_imports_no_other_decoder(rgb_pixels, tmp_path):
    code = "import sys, wwbrowser.imaging as imaging; imaging.load_image(sys.argv[1]); print(*sys.modules)"
    module_names = subprocess.check_output(
        [sys.executable, "-c", code, save_image(rgb_pixels, tmp_path / "a.jpg")], text=True
    )
    assert not {"tifffile", "imagecodecs", "pillow_heif", "rawpy"} & set(module_names.split())
