from dataclasses import astuple

import numpy as np
import pytest
from scipy.stats import ttest_1samp
from sklearn.metrics import average_precision_score, precision_recall_curve, precision_score, recall_score

from wwbrowser.evaluation.metrics import MetricAccumulator, compute_confidence_interval


@pytest.mark.parametrize("seed", range(8))
def test_accumulator_metrics_and_curve_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    length, top_k = 40, int(rng.integers(1, 41))
    rankings = rng.permuted(np.arange(length) < rng.integers(1, length, (5, 1)), axis=1)
    accumulator, scores, is_retrieved = (
        MetricAccumulator(5, length, top_k),
        -np.arange(length),
        np.arange(length) < top_k,
    )
    for query_index, is_relevant in enumerate(rankings):
        accumulator.add_ranking(query_index, is_relevant)

    def compute_expected_mean(metric, predictions):
        return pytest.approx(np.mean([metric(is_relevant, predictions) for is_relevant in rankings]))

    metrics, curve = accumulator.compute_metrics(), accumulator.compute_curve()
    assert metrics.precision.mean == compute_expected_mean(precision_score, is_retrieved)
    assert metrics.recall.mean == compute_expected_mean(recall_score, is_retrieved)
    assert metrics.average_precision.mean == compute_expected_mean(average_precision_score, scores)
    expected = np.mean([precision_recall_curve(is_relevant, scores)[:2] for is_relevant in rankings], axis=0)
    np.testing.assert_allclose([curve.precision, curve.recall], expected[:, -2::-1])


def test_accumulator_averages_draws_without_counting_them_as_queries():
    accumulator = MetricAccumulator(2, 2, 1)
    for query_index, is_first_relevant in [(0, True), (1, True), (0, False), (1, True)]:
        accumulator.add_ranking(query_index, np.array([is_first_relevant, not is_first_relevant]))
    assert accumulator.compute_metrics().queries == 2
    assert accumulator.compute_metrics().precision == compute_confidence_interval(np.array([0.5, 1]))
    assert accumulator.compute_metrics(np.array([True, False])).precision.mean == 0.5


def test_confidence_interval_matches_scipy_t_interval():
    values = np.random.default_rng(0).random(12)
    interval = compute_confidence_interval(values)
    assert (interval.low, interval.high) == pytest.approx(ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize("values", [[0.4], [0.0, 0.8]])
def test_confidence_interval_spans_full_range_for_too_few_values(values):
    assert astuple(compute_confidence_interval(np.array(values))) == (0.4, 0, 1)
