import numpy as np
import pytest
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.isotonic import IsotonicRegression
from sklearn.manifold import smacof

from wwbrowser import InputError, kruskal_mds
from wwbrowser.numerics.embedding.mds import position_points


def compute_reference_stress(matrix, xy):
    distances = pdist(xy)
    fitted = IsotonicRegression().fit_transform(squareform(matrix), distances)
    return np.sqrt(np.sum((distances - fitted) ** 2) / np.sum(distances**2))


@pytest.mark.parametrize("distort", [np.square, np.sqrt, lambda d: np.exp(3 * d) - 1])
def test_kruskal_mds_recovers_planar_points_from_distance_ranks(distort):
    points = np.random.default_rng(0).random((80, 2))
    result = kruskal_mds(distort(cdist(points, points)))
    assert result.stress < 0.002
    assert procrustes(points, result.xy)[2] < 1e-3


@pytest.mark.parametrize("digits", [0, 9])
def test_kruskal_mds_stress_is_exact_and_as_low_as_smacof(digits):
    points = np.random.default_rng(1).normal(size=(90, 5)) * [5, 4, 3, 2, 1]
    matrix = cdist(points, points).round(digits)
    reference_xy = smacof(matrix, metric=False, init=points[:, :2], n_init=1)[0]
    result = kruskal_mds(matrix, start=points[:, :2])
    assert result.stress == pytest.approx(compute_reference_stress(matrix, result.xy))
    assert result.stress < compute_reference_stress(matrix, reference_xy) + 0.002


def test_kruskal_mds_treats_zero_dissimilarity_as_coincident():
    points = np.random.default_rng(2).random((30, 2))[[0, *range(30)]]
    xy = kruskal_mds(cdist(points, points)).xy
    assert np.linalg.norm(xy[0] - xy[1]) < 0.05


@pytest.mark.parametrize("count", [0, 1, 2, 3, 6])
@pytest.mark.parametrize("value", [0, 1, -2])
def test_kruskal_mds_returns_finite_layout_for_constant_matrix(count, value):
    result = kruskal_mds(np.full((count, count), value))
    assert result.xy.shape == (count, 2)
    assert np.isfinite(result.xy).all()
    assert 0 <= result.stress < 0.5


@pytest.mark.parametrize(
    ("matrix", "message"),
    [([[0, 1, 2]], "square"), ([[0, np.nan], [np.nan, 0]], "NaN"), ([[0, 1], [2, 0]], "symmetric")],
)
def test_kruskal_mds_rejects_invalid_matrix(matrix, message):
    with pytest.raises(InputError, match=message):
        kruskal_mds(matrix)


def test_place_points_recovers_points_from_anchor_distances():
    anchors, points = np.random.default_rng(3).random((2, 40, 2))
    assert position_points(cdist(points, anchors), anchors) == pytest.approx(points, abs=0.01)


def test_kruskal_mds_evenness_prevents_cluster_collapse():
    points = np.random.default_rng(5).normal(size=(60, 6)) + np.repeat(50 * np.eye(6)[:3], 20, axis=0)
    pure_spread, even_spread = (
        kruskal_mds(cdist(points, points), evenness=evenness).xy[:20].std(axis=0).max() for evenness in (0, 0.5)
    )
    assert even_spread > 0.1
    assert even_spread > 3 * pure_spread
