import numpy as np
import pytest
from scipy import ndimage

from wwbrowser.descriptors.perceptual.block_statistics import measure_blocks
from wwbrowser.numerics.features.colour_conversion import compute_lab_planes
from wwbrowser.numerics.image.resampling import resample_image
from wwbrowser.sample_data import paint_scene


def test_block_statistics_match_scipy():
    pixels = paint_scene("cities", 1, 300)
    lab = compute_lab_planes(resample_image(pixels, 120, 200)).astype(float)
    gradient = np.hypot(*(ndimage.sobel(lab[0], axis, mode="nearest") / 8 for axis in (1, 0)))
    lightness_blocks, b_blocks, gradient_blocks = (plane.reshape(6, 20, 10, 20) for plane in (lab[0], lab[2], gradient))
    statistics = measure_blocks(pixels, 6, 10)
    assert statistics["lightness"] == pytest.approx(lightness_blocks.mean(axis=(1, 3)), abs=1e-3)
    assert statistics["b_spread"] == pytest.approx(np.log(b_blocks.var(axis=(1, 3)) + 1), abs=1e-3)
    assert statistics["contrast"] == pytest.approx(np.log(gradient_blocks.mean(axis=(1, 3)) + 0.1), abs=1e-3)
