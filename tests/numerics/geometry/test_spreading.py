import numpy as np
import pytest
from scipy.spatial import KDTree

from wwbrowser.numerics.geometry.spreading import spread_over_grid


@pytest.mark.parametrize("count", [1, 2, 3, 16, 500])
@pytest.mark.parametrize("scale", [0, 1])
def test_every_point_gets_its_own_cell(count, scale):
    cells = spread_over_grid(np.random.default_rng(count).normal(size=(count, 2)) * scale, 1.5, 0.6)
    assert len(np.unique(cells, axis=0)) == count
    assert cells.min() >= 0


@pytest.mark.parametrize("seed", range(3))
def test_tight_clusters_stay_whole(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(12, size=2000)
    cells = spread_over_grid(rng.normal(size=(12, 2))[labels] + rng.normal(size=(2000, 2)) * 0.02, 1.5, 0.6)
    assert (labels[KDTree(cells).query(cells, 5)[1]] == labels[:, None]).mean() > 0.9
