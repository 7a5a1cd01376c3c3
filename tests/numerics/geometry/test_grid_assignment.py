import numpy as np
import pytest
from scipy.spatial import KDTree

from wwbrowser import InputError
from wwbrowser.numerics.geometry.grid_assignment import assign_grid_cells


@pytest.mark.parametrize("point_count", [0, 1, 2, 3, 17, 100, 1001])
@pytest.mark.parametrize("aspect", [0.01, 1, 1.6, 500])
def test_assign_grid_cells_fills_rows_without_gaps(point_count, aspect):
    for xy in (np.random.default_rng(point_count).normal(size=(point_count, 2)), np.zeros((point_count, 2))):
        column, row = assign_grid_cells(xy, aspect).T
        assert sorted(row * (column.max(initial=0) + 1) + column) == list(range(point_count))


def test_assign_grid_cells_preserves_regular_grid():
    cells = np.random.default_rng(0).permutation(np.indices((15, 10)).reshape(2, -1).T)
    assert np.array_equal(assign_grid_cells(cells * [0.3, 7], 1.5), cells)


def test_assign_grid_cells_keeps_clustered_neighbours_close():
    rng = np.random.default_rng(0)
    xy = rng.normal(size=(3000, 2)) + 6 * rng.normal(size=(8, 2))[rng.integers(8, size=3000)]
    cells, nearest = assign_grid_cells(xy, 1.5), KDTree(xy).query(xy, 2)[1][:, 1]
    assert np.quantile(np.linalg.norm(cells - cells[nearest], axis=1), 0.9) <= 3


@pytest.mark.parametrize(("xy", "aspect"), [([1, 2], 1), ([[0, np.nan]], 1), ([[0, 0]], 0)])
def test_assign_grid_cells_rejects_invalid_input(xy, aspect):
    with pytest.raises(InputError):
        assign_grid_cells(xy, aspect)
