import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from wwbrowser import InputError, ww_scores, ww_test
from wwbrowser.numerics.wald_wolfowitz.statistic import standardise_runs

hypothesis_settings = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def make_edge_set(edges):
    return {frozenset(map(int, edge)) for edge in edges}


# Figs. 1 and 3 of the journal paper. The paper prints R = 7 for the last, which no plausible C fits.
@pytest.mark.parametrize(
    ("size", "runs", "shared_pairs", "w"),
    [(15, 14, 35, -0.7502), (15, 4, 33, -4.4891), (18, 17, 41, -0.6807), (18, 6, 45, -4.4403)],
)
def test_standardise_runs_matches_published_values(size, runs, shared_pairs, w):
    assert standardise_runs(runs, shared_pairs, size, size) == pytest.approx(w, abs=5e-5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("m", "n", "dims"), [(1, 1, 3), (1, 2, 2), (60, 60, 3), (7, 130, 1), (33, 20, 27), (1500, 1001, 3)]
)
def test_ww_test_tree_matches_scipy(m, n, dims, dtype):
    points = np.random.default_rng(m).normal(size=(m + n, dims)).astype(dtype)
    tree = minimum_spanning_tree(cdist(points, points)).tocoo()
    degrees = np.bincount(np.r_[tree.row, tree.col])
    result = ww_test(points[:m], points[m:])
    assert make_edge_set(result.edges) == make_edge_set(zip(tree.row, tree.col, strict=True))
    assert result.runs == 1 + np.sum((tree.row < m) != (tree.col < m))
    assert result.shared_pairs == np.sum(degrees * (degrees - 1)) // 2
    assert result.pvalue == pytest.approx(stats.norm.cdf(result.statistic))


@pytest.mark.parametrize(("m", "n"), [(1, 2), (2, 2), (3, 6), (5, 5)])
def test_ww_test_statistic_has_zero_mean_and_unit_variance_over_labellings(m, n):
    points = np.random.default_rng(3).normal(size=(m + n, 2))
    statistics = [
        ww_test(points[list(x_indices)], np.delete(points, x_indices, 0)).statistic
        for x_indices in itertools.combinations(range(m + n), m)
    ]
    assert (np.mean(statistics), np.var(statistics)) == pytest.approx((0, 1), abs=1e-9)


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1.7e9)])
def test_ww_test_tree_is_invariant_to_scale_and_offset(scale, offset):
    x, y = np.random.default_rng(0).normal(size=(2, 80, 2))
    assert make_edge_set(ww_test(x * scale + offset, y * scale + offset).edges) == make_edge_set(ww_test(x, y).edges)


@hypothesis_settings
@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 40), st.integers(1, 4), st.integers(1, 5))
def test_ww_test_with_ties_is_order_invariant_and_minimal(seed, m, n, dims, level_count):
    rng = np.random.default_rng(seed)
    x, y = (rng.integers(level_count, size=(size, dims)) for size in (m, n))
    result = ww_test(x, y)
    assert np.isfinite(result.statistic)
    assert ww_test(rng.permutation(y), rng.permutation(x)).statistic == result.statistic
    assert ww_test(x.astype(np.uint8), y.astype(np.float32)).statistic == result.statistic
    points = np.vstack([x, y])
    # SciPy treats a zero length as no edge. Adding 1 to every length preserves the minimum spanning trees.
    lengths = cdist(points, points) + 1
    assert lengths[tuple(result.edges.T)].sum() == pytest.approx(minimum_spanning_tree(lengths).sum())
    assert len(np.unique(result.edges)) == m + n
    assert result.runs == 1 + np.sum((result.edges[:, 0] < m) != (result.edges[:, 1] < m))


@hypothesis_settings
@given(st.integers(0, 2**32), st.integers(0, 30), st.integers(1, 25), st.integers(1, 5), st.booleans())
def test_ww_scores_matches_ww_test(seed, sample_count, n, dims, has_ties):
    rng = np.random.default_rng(seed)
    x, samples = rng.normal(size=(12, dims)), rng.normal(size=(sample_count, n, dims))
    if has_ties:
        x, samples = x.round(), samples.round()
    assert ww_scores(x, samples).tolist() == [ww_test(x, y).statistic for y in samples]


def test_ww_scores_is_independent_of_worker_count():
    samples = np.random.default_rng(0).integers(9, size=(1003, 60, 3), dtype=np.uint8)
    with ThreadPoolExecutor(3) as executor:
        expected, three_workers, all_cores = executor.map(
            lambda workers: ww_scores(samples[0], samples, workers), [1, 3, None]
        )
    assert np.array_equal(three_workers, expected)
    assert np.array_equal(all_cores, expected)


@pytest.mark.parametrize(("m", "n"), [(60, 60), (30, 90)])
def test_ww_test_rejects_at_nominal_rate_for_discrete_distribution(m, n):
    rng = np.random.default_rng(1)
    palette = np.array([[255, 255, 255], [0, 0, 0], [255, 0, 0], [0, 0, 255]], np.uint8)
    pvalues = [ww_test(rng.choice(palette, m), rng.choice(palette, n)).pvalue for _ in range(2000)]
    assert 0.03 < np.mean(np.array(pvalues) < 0.05) < 0.07


def test_ww_test_matches_constant_sample_only_with_same_value():
    for level in range(1, 256, 7):
        uniform = np.full((60, 3), level)
        assert ww_test(uniform, uniform).runs == 120
        assert ww_test(uniform, uniform[:23]).pvalue > 0.5
        assert ww_test(uniform, 0 * uniform).runs == 2


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([], [1], "x is empty"),
        ([[1, 2]], np.empty((0, 2)), "y is empty"),
        ([1, np.nan], [1], "x holds NaN"),
        ([1], [2, -np.inf], "y holds NaN or infinity"),
        ([[1, 2]], [[1, 2, 3]], "2 dimensions but y has 3"),
        ([[1], [1, 2]], [1], "differ in length"),
        (["a"], [1], "real numbers"),
        (np.zeros((2, 2, 2)), [1], "must have the shape"),
        (np.zeros(50_001), [1], "the limit is 50,000"),
    ],
)
def test_ww_test_rejects_invalid_sample(x, y, message):
    with pytest.raises(InputError, match=message):
        ww_test(x, y)


def test_ww_scores_rejects_nan_late_in_batch():
    samples = np.zeros((50, 4, 3))
    samples[41, 2, 1] = np.nan
    with pytest.raises(InputError, match="samples holds NaN"):
        ww_scores(samples[0], samples)
