import numpy as np
import pytest
from scipy.stats import multivariate_normal
from support.descriptor_helpers import make_noise_pixels

from wwbrowser import describe
from wwbrowser.descriptors.papers.dense_pixels import compute_low_potential_mask
from wwbrowser.descriptors.registry import get_method
from wwbrowser.numerics.features.local_density import compute_potentials


def test_potentials_match_scipy_gaussian():
    pixels, kernel = make_noise_pixels(5, 7, level_count=60), multivariate_normal(np.zeros(3), 15.0**2)
    expected = np.empty((5, 7))
    for y, x in np.ndindex(5, 7):
        window = pixels[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2].reshape(-1, 3).astype(float)
        expected[y, x] = kernel.pdf(window - pixels[y, x]).mean() / kernel.pdf(np.zeros(3))
    np.testing.assert_allclose(compute_potentials(pixels, 15.0), expected, rtol=1e-6)


@pytest.mark.parametrize("fraction", [0, 0.2, 0.9])
def test_low_potential_mask_covers_requested_fraction(fraction):
    mask = compute_low_potential_mask(make_noise_pixels(40, 50, level_count=60), 20.0, fraction)
    assert mask.mean() == pytest.approx(fraction, abs=0.002)


def test_dense_pixels_exclude_edge_between_two_colours():
    pixels = np.zeros((20, 21, 3), np.uint8)
    pixels[:, 10], pixels[:, 11:] = 128, 255
    method = get_method("dense-pixels:count=500")
    assert set(describe(pixels, method).flat) == {0, 255}
    excluded_mask = method.trace_points(method.extract_descriptor(pixels), pixels).excluded_mask
    assert excluded_mask[:, 9:12].all()
    assert excluded_mask.sum() == 60
