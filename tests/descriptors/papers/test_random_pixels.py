import numpy as np
import pytest
from scipy.stats import chisquare
from support.descriptor_helpers import make_noise_pixels, trace_point_centres

from wwbrowser import describe, load_image, ww_test
from wwbrowser.descriptors.registry import get_method

RANDOM_METHOD_NAMES = ["pixels", "dense-pixels", "patches"]


def test_random_pixels_are_uniformly_distributed():
    y, x = trace_point_centres(get_method("pixels:count=1000"), make_noise_pixels(4, 5))
    assert chisquare(np.bincount(y * 5 + x, minlength=20)).pvalue > 0.01


@pytest.mark.parametrize("name", RANDOM_METHOD_NAMES)
def test_pixel_indices_depend_only_on_pixels_and_draw(name):
    pixels, method = make_noise_pixels(45, 70), get_method(name)
    indices = method.select_pixel_indices(pixels)
    assert np.mean(indices == method.select_pixel_indices(255 - pixels)) < 0.1
    assert np.mean(indices == get_method(f"{name}:draw=1").select_pixel_indices(pixels)) < 0.1
    np.testing.assert_array_equal(indices, method.select_pixel_indices(pixels.copy()))


@pytest.mark.parametrize("name", RANDOM_METHOD_NAMES)
@pytest.mark.parametrize("quantization_step", [1, 128], ids=["natural", "mostly ties"])
def test_pvalue_is_calibrated_for_draws_from_one_image(scene_directory, name, quantization_step):
    pixels = load_image(scene_directory / "reefs" / "reefs-03.jpg") // quantization_step * quantization_step
    samples = [describe(pixels, f"{name}:draw={draw}") for draw in range(1000)]
    # With few colours two draws can give identical samples, which score as a copy, far in the upper tail.
    pairs = zip(samples[::2], samples[1::2], strict=True)
    results = [ww_test(x, y) for x, y in pairs if sorted(x.tolist()) != sorted(y.tolist())]
    w, p = np.array([(result.statistic, result.pvalue) for result in results]).T
    # The tolerances are three standard errors for 500 tests.
    assert abs(w.mean()) < 0.135
    assert abs(w.std() - 1) < 0.095
    assert 0.02 < np.mean(p < 0.05) < 0.08
