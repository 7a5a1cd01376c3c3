import numpy as np
import pytest
from support.descriptor_helpers import make_noise_pixels
from support.image_factory import make_flat_image

from wwbrowser import describe
from wwbrowser.descriptors.papers.blocks import compute_block_vectors
from wwbrowser.descriptors.registry import get_method


def compute_reference_sample(image, rows, columns, get_lightness):
    """Implement section 3.2 of the journal paper by a singular value decomposition of each block."""
    height, width = image.shape[:2]
    means, axes = [], []
    for row, column in np.ndindex(rows, columns):
        top, left = row * height // rows, column * width // columns
        bottom, right = max((row + 1) * height // rows, top + 1), max((column + 1) * width // columns, left + 1)
        points = image[top:bottom, left:right].reshape(-1, 3).astype(float)
        _, singular_values, directions = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
        axis = directions[0] * singular_values[0] / np.sqrt(len(points))
        means.append(points.mean(axis=0))
        axes.append(-axis if get_lightness(axis) > 0 else axis)
    return np.array(means + axes)


@pytest.mark.parametrize(
    ("image_shape", "expected_grid"),
    [
        ((128, 192), (5, 6)),
        ((192, 128), (6, 5)),
        ((101, 103), (5, 6)),
        ((1, 1), (5, 6)),
        ((3, 4), (5, 6)),
        ((1, 384), (5, 6)),
        ((384, 2), (6, 5)),
    ],
)
@pytest.mark.parametrize(
    ("space", "get_lightness"), [("rgb", sum), ("lab", lambda axis: axis[0]), ("hsv", lambda axis: axis[2])]
)
def test_blocks_sample_matches_svd_reference(image_shape, expected_grid, space, get_lightness):
    pixels, method = make_noise_pixels(*image_shape), get_method(f"blocks:space={space}")
    expected = compute_reference_sample(method.convert_pixels(pixels), *expected_grid, get_lightness)
    np.testing.assert_allclose(describe(pixels, method), expected, atol=1e-3)


def test_blocks_sample_concatenates_block_means_and_block_axes():
    pixels = make_noise_pixels(40, 60)
    samples = [describe(pixels, name) for name in ("block-means", "block-axes")]
    np.testing.assert_array_equal(np.vstack(samples), describe(pixels, "blocks"))


@pytest.mark.parametrize("space", ["rgb", "lab", "hsv"])
def test_vectors_of_single_block_match_descriptor_rows(space):
    pixels, method = make_noise_pixels(50, 60), get_method(f"blocks:space={space}")
    vectors = compute_block_vectors([method.convert_pixels(pixels[10:20, 20:30])], space)
    np.testing.assert_allclose(np.vstack(vectors), method.extract_descriptor(pixels)[[8, 38]], atol=1e-4)


@pytest.mark.parametrize("space", ["rgb", "lab", "hsv"])
def test_flat_image_has_equal_means_and_zero_axes(space):
    sample = describe(make_flat_image((200, 31, 90), (37, 53)), f"blocks:space={space}")
    assert len(np.unique(sample[:30], axis=0)) == 1
    np.testing.assert_array_equal(sample[30:], np.zeros((30, 3)))
