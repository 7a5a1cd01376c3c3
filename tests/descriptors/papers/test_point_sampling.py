import numpy as np
import pytest
from support.descriptor_helpers import make_noise_pixels, trace_point_centres

from wwbrowser import describe
from wwbrowser.descriptors.registry import get_method


@pytest.mark.parametrize("spec", ["pixels", "dense-pixels:space=hsv", "salient:space=lab"])
def test_sample_equals_colours_at_traced_positions(spec):
    method, pixels = get_method(spec), make_noise_pixels(45, 70)
    expected = method.convert_pixels(pixels[trace_point_centres(method, pixels)])
    np.testing.assert_array_equal(describe(pixels, method), expected)


def test_patch_contains_neighbourhood_with_replicated_border():
    method, pixels = get_method("patches"), make_noise_pixels(6, 5)
    descriptor, padded = method.extract_descriptor(pixels), np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "edge")
    columns, rows = (descriptor[:, -2:] * (5, 6)).astype(int).T
    expected = [padded[y : y + 3, x : x + 3].ravel() for x, y in zip(columns, rows, strict=True)]
    np.testing.assert_array_equal(method.get_sample(descriptor), expected)
    np.testing.assert_array_equal(method.trace_points(descriptor, pixels).coordinates, pixels[rows, columns])
