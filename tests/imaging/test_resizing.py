"""Box resizing and downscaling to a maximum side."""

import numpy as np
import pytest
from support.image_files import compute_mean_error

from wwbrowser.core.errors import InputError
from wwbrowser.imaging import downscale_pixels, resize_pixels


def test_resize_pixels_averages_or_repeats_pixels(rgb_pixels):
    assert compute_mean_error(resize_pixels(rgb_pixels, 24, 16), rgb_pixels.reshape(16, 4, 24, 4, 3).mean((1, 3))) < 0.5
    assert np.array_equal(resize_pixels(rgb_pixels, 288, 128), rgb_pixels.repeat(2, 0).repeat(3, 1))


def test_downscale_pixels_limits_longer_side(rgb_pixels):
    assert downscale_pixels(rgb_pixels, 30).shape == (20, 30, 3)
    assert np.array_equal(downscale_pixels(rgb_pixels, 500), rgb_pixels)


def test_downscale_pixels_rejects_zero_max_side(rgb_pixels):
    with pytest.raises(InputError, match="max_side_px"):
        downscale_pixels(rgb_pixels, 0)
