"""k-NN outlier scores: the images least similar to the others in their group, the collection or their directory."""

import numpy as np

from wwbrowser.core.tasks import SILENT_TASK, Stage, TaskContext
from wwbrowser.core.thread_pool import map_chunks_with_progress
from wwbrowser.core.typing import Array, Floats, Integers, Mask
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.numerics.neighbours.graph_reranking import KnnGraph
from wwbrowser.search.context import SearchContext, cache_per_context
from wwbrowser.search.scoring import ScoredCandidates, SearchRequest

_K = 3  # The k of k-NN. With k = 1, two similar outliers would mask each other.
_NEIGHBOUR_SHORTLIST_SIZE = 10
# A misfiled image has better matches in other directories, and a merely atypical one has none. So an image loses this
# fraction of its best matches' W in excess of `same_scene_w`. The excess is capped, or a copy elsewhere would dominate.
_PENALTY_WEIGHT, _MAX_EXCESS_W = 0.5, 3.0
_MAX_REFERENCE_COUNT = 4096
_BATCH_SIZE = 512


class _GroupNeighbours:
    """The nearest neighbours of each candidate within its group: from the k-NN graph, or else by embedding."""

    def __init__(self, candidates: CandidateSet, method: SimilarityMethod, scope: str) -> None:
        assert method.embedder
        self._candidates, self._method, count = candidates, method, len(candidates)
        self.indices = np.full((count, _NEIGHBOUR_SHORTLIST_SIZE), -1)  # Padded with -1.
        self.w = np.full(self.indices.shape, np.nan)  # NaN for padding, and until `compute_w` has scored the row.
        self.approximate_scores = np.full(count, np.inf)  # The best embedding dot product; inf if the graph is used.
        self.penalties = np.zeros(count)
        graph, groups, is_resolved = candidates.get_graph(method), _get_groups(candidates, scope), np.zeros(count, bool)
        if graph:
            is_in_group = (graph.neighbours >= 0) & (groups[graph.neighbours] == groups[:, None])
            is_resolved = graph.is_searched & (is_in_group.sum(axis=1) >= _K)
            rows = np.flatnonzero(is_resolved)
            slots = rows[:, None], np.argsort(~is_in_group[rows], axis=1, kind="stable")[:, :_K]
            self.indices[rows, :_K], self.w[rows, :_K] = graph.neighbours[slots], graph.w[slots]
        order, embeddings = np.argsort(groups, kind="stable"), candidates.get_embeddings(method)
        for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            if len(members) > 1:
                self._select_by_embedding(embeddings, members[~is_resolved[members]], members[:_MAX_REFERENCE_COUNT])
        if graph and groups.any():
            self._apply_penalties(graph, embeddings, method.embedder.same_scene_w)

    def compute_w(self, indices: Integers, task: TaskContext) -> Floats:
        """Return the W (indices, k) against the nearest neighbours, descending. The scores are cached in `w`."""
        unscored = indices[np.isnan(self.w[indices, 0])].tolist()

        def score_chunk(chunk: slice) -> None:
            for index in unscored[chunk]:
                neighbours = self.indices[index][self.indices[index] >= 0]
                descriptor, *others = self._candidates.get_descriptors(self._method, np.r_[index, neighbours])
                self.w[index, : len(others)] = self._method.compute_scores(descriptor, others)[1]

        on_step = task.create_step_callback(Stage.SEARCHING, len(unscored))
        map_chunks_with_progress(score_chunk, len(unscored), chunk_size=_BATCH_SIZE, on_step=on_step)
        return -np.sort(-self.w[indices], axis=1)[:, :_K]

    def _select_by_embedding(self, embeddings: Array, indices: Integers, references: Integers) -> None:
        count = min(_NEIGHBOUR_SHORTLIST_SIZE, len(references) - 1)
        for start in range(0, len(indices), _BATCH_SIZE):
            batch = indices[start : start + _BATCH_SIZE]
            products = embeddings[batch].astype(np.float32) @ embeddings[references].astype(np.float32).T
            products[batch[:, None] == references] = -np.inf
            self.indices[batch, :count] = references[np.argpartition(-products, count - 1, axis=1)[:, :count]]
            self.approximate_scores[batch] = products.max(axis=1)

    def _apply_penalties(self, graph: KnnGraph, embeddings: Array, same_scene_w: float) -> None:
        """Penalise good matches in the whole collection: in W, and in dot products for `approximate_scores`."""
        rows = np.flatnonzero(graph.neighbours[:, _K - 1] >= 0)
        excess_w = np.minimum(graph.w[rows, :_K] - same_scene_w, _MAX_EXCESS_W)
        self.penalties[rows] = _PENALTY_WEIGHT * excess_w.mean(axis=1)
        products = np.einsum("nd,nd->n", embeddings[rows], embeddings[graph.neighbours[rows, _K - 1]], dtype=np.int32)
        self.approximate_scores[rows] -= _PENALTY_WEIGHT * products


def get_comparable_mask(candidates: CandidateSet, scope: str) -> Mask:
    """Return whether each candidate's group contains another image to compare it with."""
    groups = _get_groups(candidates, scope)
    return np.bincount(groups)[groups] > 1


def score_outliers(request: SearchRequest, scope: str) -> ScoredCandidates:
    """Rank by the penalty minus the mean W against the k nearest neighbours. The raw score is the nearest one's W."""
    from wwbrowser.numerics.neighbours.top_k import find_top_k

    methods, indices = request.methods, np.flatnonzero(request.filter_mask)
    if not len(indices):
        return ScoredCandidates(indices, np.empty(0), np.empty(0), np.empty(0))
    tables = [_get_group_neighbours(request.context, request.candidates, method, scope) for method in methods.methods]
    if size := request.get_shortlist_size(len(indices)):
        # The graph already gives the W of some images. Of the others, only the lowest approximate scores are kept.
        approximate_scores = np.array([table.approximate_scores[indices] for table in tables])
        shortlist = np.concatenate([find_top_k(-row, 2 * size) for row in approximate_scores])
        indices = indices[np.union1d(np.flatnonzero(np.isinf(approximate_scores).all(axis=0)), shortlist)]
    w = np.array([table.compute_w(indices, request.task) for table in tables])
    scores = methods.weights @ (np.array([table.penalties[indices] for table in tables]) - np.nanmean(w, axis=2))
    return ScoredCandidates(indices, scores, -scores, methods.weights @ w[:, :, 0])


def find_nearest_neighbour(context: SearchContext, methods: WeightedMethods, scope: str, index: int) -> int | None:
    """Return the candidate nearest to candidate `index` within its group, by the primary method."""
    table = _get_group_neighbours(context, context.get_candidates(methods), methods.primary_method, scope)
    if table.indices[index, 0] < 0:
        return None
    table.compute_w(np.array([index]), SILENT_TASK)
    return int(table.indices[index, np.nanargmax(table.w[index])])


def _get_groups(candidates: CandidateSet, scope: str) -> Integers:
    if scope == "subfolder":
        return candidates.snapshot.directories[1][candidates.rows]
    return np.zeros(len(candidates), np.int64)


@cache_per_context
def _get_group_neighbours(
    _context: SearchContext, candidates: CandidateSet, method: SimilarityMethod, scope: str
) -> _GroupNeighbours:
    return _GroupNeighbours(candidates, method, scope)
