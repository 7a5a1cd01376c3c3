"""Precision, recall and average precision (journal paper, 4.2), accumulated one ranking at a time."""

import math

import numpy as np

from wwbrowser.core.typing import Floats, Mask
from wwbrowser.evaluation.results import ConfidenceInterval, PrecisionRecallCurve, RetrievalMetrics


class MetricAccumulator:
    """Sums over random draws: three metrics per query and two per rank. Rankings are not stored."""

    def __init__(self, query_count: int, ranking_length: int, top_k: int) -> None:
        self._top_k = top_k
        self._ranks = np.arange(1, ranking_length + 1)
        self._query_sums = np.zeros((query_count, 3))
        self._rank_sums = np.zeros((2, ranking_length))
        self._draw_counts = np.zeros(query_count)

    def add_ranking(self, query_index: int, is_relevant: Mask) -> None:
        """Add one ranking. `is_relevant`, (ranking_length,), is true at the ranks that have the query's class."""
        relevant_counts, cutoff = is_relevant.cumsum(), self._top_k - 1
        precision, recall = relevant_counts / self._ranks, relevant_counts / relevant_counts[-1]
        self._query_sums[query_index] += precision[cutoff], recall[cutoff], precision[is_relevant].mean()
        self._rank_sums += precision, recall
        self._draw_counts[query_index] += 1

    def compute_metrics(self, query_mask: Mask | slice = slice(None)) -> RetrievalMetrics:
        """Average over draws first and then over queries, since the draws of one query are not independent queries."""
        values = self._query_sums[query_mask] / self._draw_counts[query_mask, None]
        return RetrievalMetrics(len(values), *map(compute_confidence_interval, values.T))

    def compute_curve(self) -> PrecisionRecallCurve:
        return PrecisionRecallCurve(*(self._rank_sums / self._draw_counts.sum()))


def compute_confidence_interval(values: Floats) -> ConfidenceInterval:
    """Return the mean of `values`, (n,) in 0..1, with its 95% Student's t interval clipped to that range."""
    from scipy.special import stdtrit

    count, mean = len(values), float(values.mean())
    margin = float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / math.sqrt(count)) if count > 1 else 1.0
    return ConfidenceInterval(mean, max(mean - margin, 0.0), min(mean + margin, 1.0))
