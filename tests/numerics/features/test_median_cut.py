import numpy as np
import pytest

from wwbrowser.numerics.features.median_cut import compute_median_cut


def compute_reference_centroids(points, cell_count):
    if cell_count == 1:
        return [points.mean(axis=0)]
    sorted_points = points[np.argsort(points[:, points.var(axis=0).argmax()])]
    halves = np.split(sorted_points, 2)
    return [centroid for half in halves for centroid in compute_reference_centroids(half, cell_count // 2)]


def test_median_cut_with_equal_weights_matches_recursive_reference():
    points = np.random.default_rng(0).normal(size=(128, 3)) * [1, 2, 3]
    expected = np.array(compute_reference_centroids(points, 16))
    assert compute_median_cut(points, np.ones(128), 16) == pytest.approx(expected)


def test_median_cut_divides_point_weight_between_cells():
    assert compute_median_cut(np.array([[0.0], [8]]), np.array([3, 5]), 4).ravel().tolist() == [0, 4, 8, 8]
