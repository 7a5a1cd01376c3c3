import numpy as np
from scipy.spatial.distance import pdist

from wwbrowser.numerics.geometry.overlap_removal import select_non_overlapping


def test_select_non_overlapping_returns_disjoint_boxes_including_first():
    points = np.random.default_rng(4).normal(size=(3000, 2)) * 100
    selected = select_non_overlapping(points, 30, 20)
    assert selected[0] == 0
    assert len(selected) > 100
    assert pdist(points[selected] / (30, 20), "chebyshev").min() >= 1
