import numpy as np
import pytest

import wwbrowser as ww
from wwbrowser.numerics.features.colour_conversion import compute_lab_planes
from wwbrowser.sample_data import paint_scene


@pytest.mark.parametrize("transform", [np.flipud, np.fliplr, np.rot90])
def test_colour_descriptor_is_invariant_to_flips_and_rotation(transform):
    pixels = paint_scene("autumn", 0, 240)
    assert np.array_equal(ww.describe(transform(pixels), "colour"), ww.describe(pixels, "colour"))


def test_greyscale_copy_matches_by_texture_but_not_by_colour():
    pixels, other_pixels = paint_scene("autumn", 0, 240), paint_scene("autumn", 1, 240)
    grey_ramp = np.repeat(np.arange(256, dtype=np.uint8)[:, None], 3, 1)
    levels = np.interp(compute_lab_planes(pixels)[0], compute_lab_planes(grey_ramp)[0], np.arange(256))
    greyscale = grey_ramp[levels.round().astype(int)]
    assert ww.compare(pixels, greyscale, "texture").w > 3 > ww.compare(pixels, other_pixels, "texture").w
    assert ww.compare(pixels, greyscale, "colour").w < -9
