"""The earth mover's distance between colour histograms (journal paper, 4.2), in RGB levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wwbrowser.core.typing import Floats
from wwbrowser.descriptors.base import declare_setting
from wwbrowser.descriptors.histograms.base import HistogramMethod
from wwbrowser.descriptors.protocols import Descriptor

Signature = tuple[Floats, Floats]
"""Cluster centroids (n, 3) in RGB, and their weights (n,), which sum to 1."""

_MAX_SIMPLEX_PIVOTS = 1_000_000


@dataclass(frozen=True)
class EarthMoversDistance(HistogramMethod):
    name = "hist-emd"
    title = "Earth mover's distance"
    summary = "The least work that turns one picture's colours into the other's."

    clusters: int = declare_setting(16, "Colours that a joint histogram is reduced to", bounds=(1, 128))

    def _compute_block_signatures(self, descriptor: Descriptor) -> list[Signature]:
        from wwbrowser.numerics.features.emd_signature import compute_signature

        block_indices, *levels = np.unravel_index(descriptor[:, 0], (self.across * self.down, *[self.bins] * 3))
        points = np.column_stack([*((level + 0.5) * 256 / self.bins for level in levels), descriptor[:, 1]])
        blocks = np.split(points, np.flatnonzero(np.diff(block_indices)) + 1)
        signatures = (compute_signature(block, self.clusters) for block in blocks)
        return [(signature[:, :3].copy(), signature[:, 3].copy()) for signature in signatures]

    def stack_descriptors(self, descriptors: Sequence[Descriptor]) -> Any:
        if self.is_joint:
            return [self._compute_block_signatures(descriptor) for descriptor in descriptors]
        histograms = [self.compute_dense_histogram(descriptor).reshape(-1, self.bins) for descriptor in descriptors]
        cumulative = np.cumsum(histograms, axis=2)
        return cumulative / cumulative[..., -1:]

    def compute_raw_scores(self, query: Descriptor, batch: Any, workers: int | None = None) -> Floats:
        """Return the negated distance, averaged over blocks and channels."""
        (query_blocks,) = self.stack_descriptors([query])
        if self.is_joint:
            return -np.array([_sum_transport_costs(query_blocks, other) for other in batch], float) / len(query_blocks)
        # In one dimension, the distance is the area between the cumulative histograms.
        return -np.abs(batch - query_blocks).mean(axis=(1, 2)) * 256


def _sum_transport_costs(source_signatures: list[Signature], target_signatures: list[Signature]) -> float:
    # POT's low-level solver: the input validation in `ot.emd2` takes longer than solving a problem of this size.
    from ot.lp.emd_wrap import emd_c
    from scipy.spatial.distance import cdist

    return sum(
        emd_c(supply, demand, cdist(sources, targets), _MAX_SIMPLEX_PIVOTS, 1)[1]
        for (sources, supply), (targets, demand) in zip(source_signatures, target_signatures, strict=True)
    )
