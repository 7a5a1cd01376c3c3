"""Reranking of a query's candidates by hubness correction and a random walk on the k-nearest-neighbour graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.typing import Array

NEAR_DUPLICATE_MIN_W = 3.0
"""The W above which the points of two samples pair up more than chance allows: the images are near-duplicates."""

_BATCH_SIZE = 16_384
# The fraction of an image's hubness that is subtracted from its W: a hub matches every query well.
_HUB_DISCOUNT = 0.5
# The random walk. More steps or weight help subjects with 100 images, but hurt those with 5.
_EDGES_PER_NODE = 12
_SEED_COUNT = 20
_WALK_STEPS = 4
_STAY_PROBABILITY = 0.25
_WALK_WEIGHT = 3.0
_SUPPORT_FLOOR = 0.01  # Added before the logarithm, so a smaller support is equivalent to none.
_NEAR_DUPLICATE_PENALTY_W = 0.5  # Subtracted for each higher-ranked near-duplicate of a candidate.


@dataclass(frozen=True, eq=False)
class KnnGraph:
    """The k nearest neighbours of each image by raw W, excluding itself. Empty slots are -1; their W is ignored."""

    neighbours: NDArray[np.integer[Any]]
    """Node indices (n, k), by descending W."""
    w: NDArray[np.floating[Any]]
    is_searched: NDArray[np.bool_]
    """The mask (n,) of nodes whose neighbours were searched. The others have only reverse edges from those."""

    @cached_property
    def edge_mask(self) -> NDArray[np.bool_]:
        """The mask (n, k) of valid edges, except those between near-duplicates: these do not identify a subject."""
        return (self.neighbours >= 0) & (self.w <= NEAR_DUPLICATE_MIN_W)

    @cached_property
    def hubness(self) -> Array:
        """The mean W (n,) of each image against its neighbours; the median of those where too few are known."""
        degrees = self.edge_mask.sum(1)
        is_known = (degrees >= _EDGES_PER_NODE) & self.is_searched
        means = np.einsum("ij,ij->i", self.w, self.edge_mask, dtype=np.float32) / np.maximum(degrees, 1)
        return np.where(is_known, means, np.median(means[is_known]) if is_known.any() else 0)

    def discount_hubs(self, w: Array, rows: Array) -> Array:
        """Return the scores `w` of the images `rows`, minus a fraction of their hubness."""
        return w - _HUB_DISCOUNT * self.hubness[rows]

    def rank_neighbours(self, count: int | None = None) -> Array:
        """Return the first `count` of `neighbours`, with each row sorted by descending hubness-corrected W."""
        result = np.empty_like(self.neighbours[:, :count])
        for start in range(0, len(result), _BATCH_SIZE):
            neighbours, w = (array[start : start + _BATCH_SIZE] for array in (self.neighbours, self.w))
            ranking_scores = np.where(neighbours >= 0, self.discount_hubs(w, neighbours), -np.inf)
            order = np.argsort(-ranking_scores, 1, kind="stable")[:, :count]
            result[start : start + _BATCH_SIZE] = np.take_along_axis(neighbours, order, 1)
        return result

    def get_transitions(self, rows: Array) -> tuple[Array, Array]:
        """Return the walk's target nodes from each of `rows`, and their probabilities (0 if it has too few edges)."""
        neighbours, edge_mask = self.neighbours[rows], self.edge_mask[rows]
        ranking_scores = np.where(edge_mask, self.discount_hubs(self.w[rows], neighbours), -np.inf)
        order = np.argsort(-ranking_scores, 1, kind="stable")[:, :_EDGES_PER_NODE]
        probabilities = np.arange(1, order.shape[1] + 1) ** -0.5
        has_edges = edge_mask.sum(1, keepdims=True) >= _EDGES_PER_NODE
        return np.take_along_axis(neighbours, order, 1), has_edges * probabilities / probabilities.sum()


def rerank_scores(w: Array, rows: Array, graph: KnnGraph | None) -> Array:
    """Return the reranked scores (c,) of the graph nodes `rows` (c,), whose raw W against the query is `w` (c,).

    Include the query's row if it has one, and drop it afterwards, so that an indexed image and an external copy
    rank alike. Near-duplicates of the query keep their W, and so stay first. The others are reordered, and the
    k-th of them gets the k-th highest W, which keeps weighted methods on one scale.
    """
    scores = np.array(w, float)
    others = np.flatnonzero(scores <= NEAR_DUPLICATE_MIN_W)
    if graph is None or not len(others):
        return scores
    rows = np.asarray(rows)[others]
    # The sentinel position len(rows) stands for every node that is not a candidate, and for the empty slot -1.
    positions = np.full(len(graph.neighbours) + 1, len(rows))
    positions[rows] = np.arange(len(rows))
    duplicate_counts = _count_better_duplicates(scores[others], rows, positions, graph)
    penalised_w = scores[others] - _NEAR_DUPLICATE_PENALTY_W * duplicate_counts
    ranking_scores = graph.discount_hubs(penalised_w, rows)
    targets, probabilities = graph.get_transitions(rows)
    support = _compute_walk_support(ranking_scores, positions[targets], probabilities)
    ranking_scores = ranking_scores + _WALK_WEIGHT * np.log(support + _SUPPORT_FLOOR)
    # The 1e-9 ramp preserves the order among images with equal W.
    order = np.argsort(-ranking_scores, kind="stable")
    scores[others[order]] = np.sort(penalised_w)[::-1] - 1e-9 * np.arange(len(penalised_w))
    return scores


def _count_better_duplicates(w: Array, rows: Array, positions: Array, graph: KnnGraph) -> Array:
    """Count the higher-ranked near-duplicates of each candidate, so that a burst is represented by its best image."""
    ranks = np.append(np.argsort(np.argsort(-w, kind="stable")), len(w))
    is_better = ranks[positions[graph.neighbours[rows]]] < ranks[:-1, None]
    return ((graph.w[rows] > NEAR_DUPLICATE_MIN_W) & is_better).sum(1)


def _compute_walk_support(ranking_scores: Array, targets: Array, probabilities: Array) -> Array:
    """Return the expected reward of a short random walk from each candidate; the k-th seed has the reward 1 / k."""
    order = np.argsort(-ranking_scores, kind="stable")
    seeds = order[:_SEED_COUNT]
    support = np.zeros(len(ranking_scores) + 1)
    support[seeds] = 1 / np.arange(1, len(seeds) + 1)
    for _ in range(_WALK_STEPS):
        propagated = np.einsum("ij,ij->i", probabilities, support[targets])
        support[:-1] = _STAY_PROBABILITY * support[:-1] + (1 - _STAY_PROBABILITY) * propagated
    # A candidate without edges gets the support that is typical of its rank.
    has_edges = probabilities[order].sum(axis=1) > 0
    if has_edges.any():
        sorted_support = np.sort(support[order[has_edges]])[::-1]
        ranks = np.minimum(np.cumsum(has_edges)[~has_edges], len(sorted_support) - 1)
        support[order[~has_edges]] = sorted_support[ranks]
    return support[:-1]
