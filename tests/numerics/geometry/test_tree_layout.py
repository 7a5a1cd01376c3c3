import numpy as np
import pytest

import wwbrowser as ww
from wwbrowser.numerics.geometry.tree_layout import unfold_tree


@pytest.mark.parametrize(("count", "level_count"), [(2, 9), (5, 1), (40, 2), (120, 99), (900, 99)])
def test_edges_keep_their_lengths(count, level_count):
    points = np.random.default_rng(count).integers(level_count, size=(count, 4)).astype(float)
    edges = ww.ww_test(points[: count // 2], points[count // 2 :]).edges
    lengths = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
    xy = unfold_tree(edges, lengths)
    assert np.linalg.norm(xy[edges[:, 0]] - xy[edges[:, 1]], axis=1) == pytest.approx(lengths, abs=1e-9)
