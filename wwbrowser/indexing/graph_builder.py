"""Construction and incremental update of the k-nearest-neighbour graph.

Each image is tested against those with the most similar embeddings, and keeps the best by W of all the tests that
it took part in. A small collection is rebuilt from cached scores; in a large one, only new images and those that
lost many neighbours are searched.
"""

import time
from collections.abc import Callable

import numpy as np

from wwbrowser.core.config import Config
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.thread_pool import map_chunks_with_progress
from wwbrowser.core.typing import Array
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.index.candidate_set import CandidateSet, get_artifact_key
from wwbrowser.numerics.neighbours.approximate_index import ApproximateIndex
from wwbrowser.vectors.knn_graph import NEIGHBOUR_COUNT, PairScores, StoredGraph

_CANDIDATE_COUNT = 96
_MIN_NEIGHBOUR_COUNT = 20
_PIVOT_COUNT = 64
# Testing this fraction of the pairs again is cheaper than rewriting their cache.
_MAX_UNCACHED_FRACTION = 0.03
_BATCH_SIZE = 4096
_SAVE_INTERVAL_S, _MAX_SAVE_TIME_FRACTION = 20.0, 0.02


def build_graph(candidates: CandidateSet, method: SimilarityMethod, task: TaskContext) -> None:
    """Store the complete graph of a non-empty candidate set, and its embeddings."""
    from wwbrowser.numerics.neighbours.top_k import create_heaps, push_candidates

    index, key, count = candidates.reader.index, get_artifact_key(method), len(candidates)
    embeddings = candidates.get_embeddings(method, task)
    candidates.reader.save_vectors(key)
    is_searched, is_rebuild = np.zeros(count, bool), count <= candidates.config.max_graph_rebuild_count
    # A row that is sorted from the worst to the best is a heap.
    if not is_rebuild and (previous := candidates.get_graph(method)):
        neighbours = np.ascontiguousarray(previous.neighbours[:, ::-1], np.int32)
        w = np.where(neighbours >= 0, previous.w[:, ::-1], np.float32(-np.inf))
        _sort_heaps(neighbours, w, (neighbours < 0).any(axis=1))
        is_searched = previous.is_searched & ((neighbours >= 0).sum(axis=1) >= _MIN_NEIGHBOUR_COUNT)
    else:
        neighbours, w = create_heaps(count, NEIGHBOUR_COUNT)
    is_unsorted = np.zeros(count, bool)

    def save_graph() -> float:
        """Return the time at which the next intermediate save is due."""
        started_at = time.monotonic()
        _sort_heaps(neighbours, w, is_unsorted)
        is_unsorted[:] = False
        stored_w = np.where(neighbours >= 0, w, 0)[:, ::-1]
        index.graphs.save_artifact(key, StoredGraph(candidates.image_ids, neighbours[:, ::-1], stored_w, is_searched))
        return time.monotonic() + max(_SAVE_INTERVAL_S, (time.monotonic() - started_at) / _MAX_SAVE_TIME_FRACTION)

    pending, save_due_at = (
        _order_by_pivot(embeddings, np.flatnonzero(~is_searched)),
        time.monotonic() + _SAVE_INTERVAL_S,
    )
    selector = _PairSelector(embeddings, pending, candidates.config, task)
    for start in range(0, len(pending), _BATCH_SIZE):
        batch = np.sort(pending[start : start + _BATCH_SIZE])

        def report_fraction(fraction: float, start: int = start, size: int = len(batch)) -> None:
            task.report_progress(Stage.BUILDING_GRAPH, start + int(fraction * size), len(pending))

        pairs = selector.select_pairs(batch, lambda _: report_fraction(0))
        scores, id_pairs = np.full(pairs.shape[1], np.nan, np.float32), candidates.image_ids[pairs]
        pair_codes = id_pairs.min(axis=0) << 32 | id_pairs.max(axis=0)
        if is_rebuild and (cached := index.pair_scores.load_artifact(key)):
            _, targets, cached_indices = np.intersect1d(pair_codes, cached.pair_codes, True, return_indices=True)
            scores[targets] = cached.w[cached_indices]
        is_cache_outdated = np.isnan(scores).sum() > _MAX_UNCACHED_FRACTION * len(scores)
        _fill_missing_scores(candidates, method, pairs, scores, report_fraction)
        push_candidates(neighbours, w, pairs.ravel(), pairs[::-1].ravel(), np.r_[scores, scores])
        is_searched[batch] = is_unsorted[pairs.ravel()] = True
        if is_rebuild and is_cache_outdated:
            index.pair_scores.save_artifact(key, PairScores(pair_codes, scores))
        elif time.monotonic() > save_due_at:
            save_due_at = save_graph()
    save_graph()


def _order_by_pivot(embeddings: Array, indices: Array) -> Array:
    """Group `indices` by nearest pivot: similar images share candidates, whose descriptors then stay cached."""
    pivots = embeddings[:_PIVOT_COUNT].astype(np.float32).T
    batches = np.array_split(indices, len(indices) // _BATCH_SIZE + 1)
    nearest = np.concatenate([(embeddings[batch].astype(np.float32) @ pivots).argmax(axis=1) for batch in batches])
    return indices[np.argsort(nearest, kind="stable")]


def _sort_heaps(neighbours: Array, w: Array, row_mask: Array) -> None:
    """Sort the selected rows in place, from the worst to the best. Of equal scores, the lower index is the better."""
    all_rows = np.flatnonzero(row_mask)
    for rows in np.array_split(all_rows, len(all_rows) // _BATCH_SIZE + 1):
        order = np.lexsort((-neighbours[rows], w[rows]))
        neighbours[rows], w[rows] = (np.take_along_axis(array[rows], order, 1) for array in (neighbours, w))


class _PairSelector:
    """The choice of the pairs to test for the images `pending`, in which no pair occurs twice."""

    def __init__(self, embeddings: Array, pending: Array, config: Config, task: TaskContext) -> None:
        self._embeddings, self._index = embeddings, None
        if len(pending) * len(embeddings) >= config.min_approximate_pair_count:
            self._index = ApproximateIndex(
                embeddings, lambda: task.report_progress(Stage.BUILDING_GRAPH, 0, len(pending))
            )
        # The targets of each pending image. The last row, which stays empty, stands for every other image.
        self._selected = np.full((len(pending) + 1, min(_CANDIDATE_COUNT, len(embeddings) - 1)), -1, np.int32)
        self._slots = np.full(len(embeddings), len(pending))
        self._slots[pending] = np.arange(len(pending))

    def select_pairs(self, sources: Array, on_step: Callable[[int], None]) -> Array:
        """Return the unordered pairs (2, n), sorted by source."""
        from threadpoolctl import threadpool_limits

        from wwbrowser.numerics.neighbours.top_k import find_nearest_vectors, is_in_rows

        def select_targets(chunk: slice) -> Array:
            return find_nearest_vectors(self._embeddings, sources[chunk], _CANDIDATE_COUNT)

        if self._index:
            targets = self._index.find_nearest_vectors(sources, self._selected.shape[1])
        else:
            with threadpool_limits(1, "blas"):
                targets = np.vstack(
                    map_chunks_with_progress(select_targets, len(sources), chunk_size=1024, on_step=on_step)
                )
        a, b = np.repeat(sources, targets.shape[1]), targets.ravel().astype(np.int64)
        was_tested = is_in_rows(self._selected, self._slots[b], a)
        self._selected[self._slots[sources]] = targets
        is_new = (b >= 0) & ~was_tested & ((a < b) | ~is_in_rows(self._selected, self._slots[b], a))
        return np.stack([a[is_new], b[is_new]])


def _fill_missing_scores(
    candidates: CandidateSet, method: SimilarityMethod, pairs: Array, scores: Array, on_step: Callable[[float], None]
) -> None:
    """Compute the NaN entries of `scores` (n,) for `pairs` (2, n). `on_step` receives the completed fraction."""
    missing = np.flatnonzero(np.isnan(scores))
    groups = np.split(missing, np.flatnonzero(np.diff(pairs[0, missing])) + 1) if len(missing) else []

    def score_groups(chunk: slice) -> None:
        for group in groups[chunk]:
            source, *targets = candidates.get_descriptors(method, np.r_[pairs[0, group[0]], pairs[1, group]])
            scores[group] = method.compute_scores(source, targets)[1]

    map_chunks_with_progress(score_groups, len(groups), chunk_size=64, on_step=lambda done: on_step(done / len(groups)))
