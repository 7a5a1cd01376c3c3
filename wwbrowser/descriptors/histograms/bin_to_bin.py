"""The baselines that compare histograms bin to bin (journal paper, 4.2).

h is the query's histogram and k the other image's. Each measure is rewritten as a sum over cells non-empty in both.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wwbrowser.core.typing import Floats, Integers
from wwbrowser.descriptors.histograms.base import HistogramMethod
from wwbrowser.descriptors.protocols import Descriptor

# The mass of k that is spread uniformly over all cells, since one empty cell would make KL infinite.
_KL_SMOOTHING = 0.01


@dataclass(frozen=True, eq=False)
class HistogramBatch:
    """Concatenated descriptors, of which the i-th is `entries[offsets[i] : offsets[i + 1]]`."""

    entries: Descriptor
    offsets: Integers

    def __getitem__(self, selection: slice) -> Self:
        start, stop, _ = selection.indices(len(self.offsets) - 1)
        return replace(self, offsets=self.offsets[start : max(start, stop) + 1])


@dataclass(frozen=True)
class BinToBinMethod(HistogramMethod):
    def stack_descriptors(self, descriptors: Sequence[Descriptor]) -> HistogramBatch:
        return HistogramBatch(np.concatenate(descriptors), np.cumsum([0, *map(len, descriptors)]))

    def _sum_terms(self, term: str, query: Descriptor, batch: HistogramBatch, scale: float = 1.0) -> Floats:
        from wwbrowser.numerics.features.sparse_histogram import TERMS, sum_cell_terms

        histogram = self.compute_dense_histogram(query)
        return sum_cell_terms(TERMS.index(term), histogram, batch.entries, batch.offsets, scale)


@dataclass(frozen=True)
class Intersection(BinToBinMethod):
    name = "hist-intersection"
    title = "Histogram intersection"
    summary = "The share of their colours that two pictures have in common (Swain and Ballard)."

    def compute_raw_scores(self, query: Descriptor, batch: HistogramBatch, workers: int | None = None) -> Floats:
        """Return sum min(h, k)."""
        return self._sum_terms("minimum", query, batch)


@dataclass(frozen=True)
class KullbackLeibler(BinToBinMethod):
    name = "hist-kl"
    title = "Kullback-Leibler divergence"
    summary = "The cost of coding the query's colours by the other picture's histogram."
    is_symmetric = False

    def compute_raw_scores(self, query: Descriptor, batch: HistogramBatch, workers: int | None = None) -> Floats:
        """Return -sum h log(h / k), with k smoothed."""
        floor, h = _KL_SMOOTHING / self.cell_count, query[:, 1] / query[:, 1].sum()
        log_likelihood = self._sum_terms("log_likelihood", query, batch, (1 - _KL_SMOOTHING) / floor)
        return log_likelihood - np.sum(h * np.log(h / floor))


@dataclass(frozen=True)
class Jeffrey(BinToBinMethod):
    name = "hist-jeffrey"
    title = "Jeffrey divergence"
    summary = "The symmetric, stable form of the Kullback-Leibler divergence."

    def compute_raw_scores(self, query: Descriptor, batch: HistogramBatch, workers: int | None = None) -> Floats:
        """Return -sum (h log(h / m) + k log(k / m)), with m = (h + k) / 2."""
        return self._sum_terms("jeffrey", query, batch) - 2 * math.log(2)


@dataclass(frozen=True)
class ChiSquare(BinToBinMethod):
    name = "hist-chi2"
    title = "Chi-square statistic"
    summary = "How unlikely it is that two colour histograms come from one population."

    def compute_raw_scores(self, query: Descriptor, batch: HistogramBatch, workers: int | None = None) -> Floats:
        """Return -sum (h - m)^2 / m, with m = (h + k) / 2."""
        return self._sum_terms("harmonic_mean", query, batch) - 1
