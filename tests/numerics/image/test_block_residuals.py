import imagecodecs
import numpy as np
import pytest
from scipy.fft import dctn

from wwbrowser.numerics.image import block_residuals
from wwbrowser.numerics.image.block_residuals import find_unequal_blocks, measure_residuals

NO_STEPS = np.zeros((2, 64), np.float32)


def test_compute_block_dct_matches_scipy():
    plane = np.random.default_rng(0).uniform(0, 255, (32, 48)).astype(np.float32)
    expected = dctn(plane.reshape(4, 8, 6, 8).swapaxes(1, 2), axes=(2, 3), norm="ortho").reshape(4, 6, 64)
    assert block_residuals._compute_block_dct(plane, False) == pytest.approx(expected, abs=1e-2)


@pytest.mark.parametrize(("quality", "expected"), [(50, 1), (25, 2)])
def test_measure_residuals_strength_matches_libjpeg_quality_scale(quality, expected):
    grey = np.random.default_rng(0).normal(128, 25, (256, 256, 1)).clip(0, 255).astype(np.uint8).repeat(3, 2)
    compressed = imagecodecs.jpeg8_decode(imagecodecs.jpeg8_encode(grey, level=quality))
    residuals = measure_residuals(grey, compressed, None, NO_STEPS, is_resampled=False)
    assert residuals.strength.max() == pytest.approx(expected, rel=0.12)
    assert residuals.novel_per_block < 0.01
    assert residuals.lost_per_block > 10


@pytest.mark.parametrize("seed", range(10))
def test_changed_pixel_marks_only_its_block_for_any_image_shape(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 700, 2)
    first = np.full((*shape, 3), 60, np.uint8)
    second, (y, x) = first.copy(), rng.integers(shape)
    second[y, x] = 200
    strength = measure_residuals(first, second, None, NO_STEPS, is_resampled=False).strength
    for mask in (strength > 0, find_unequal_blocks(first, second)):
        assert np.argwhere(mask).tolist() == [[y // 8, x // 8]]
