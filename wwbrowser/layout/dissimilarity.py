"""Dissimilarities between candidates and landmarks, for the layout. No matrix is n x n unless n is small.

The landmarks are the first candidates, which the pixel-hash order makes a random sample.
"""

import numpy as np

from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.typing import Array
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.numerics.embedding.graph_diffusion import compute_dissimilarities, diffuse_heat
from wwbrowser.search.pairwise import Matrix, compute_score_matrix

_CALIBRATION_IMAGE_COUNT = 44  # About 2000 pairs.
_BATCH_SIZE = 1024
# The layouts give later neighbours under 5% of the weight of the first.
_NEIGHBOUR_COUNT = 12


class ScoreDissimilarity:
    """The maximum score minus the method's own score, as in the papers. Every pair is scored exactly."""

    def __init__(
        self, candidates: CandidateSet, method: SimilarityMethod, landmark_count: int, task: TaskContext
    ) -> None:
        self._candidates, self._method, self._task = candidates, method, task
        self._landmark_descriptors = candidates.get_descriptors(method, np.arange(landmark_count))
        scores = compute_score_matrix(method, self._landmark_descriptors, None, task)
        self._max_score = scores.max()
        self.landmark_matrix: Matrix = self._max_score - (scores + scores.T) / 2

    def compute_rows(self, batch: slice, column_count: int) -> Matrix:
        """Return the dissimilarities of the candidates `batch` to the first `column_count` landmarks."""
        rows = self._candidates.get_descriptors(self._method, np.arange(len(self._candidates))[batch])
        columns = self._landmark_descriptors[:column_count]
        task = TaskContext(lambda _: self._task.report_progress(Stage.MAPPING, batch.start, len(self._candidates)))
        return self._max_score - compute_score_matrix(self._method, rows, columns, task)

    def find_neighbours(self, profiles: Array) -> Array:
        """Return indices (n, k), nearest first. With landmarks, correlate the `profiles` (n, anchors) instead."""
        from wwbrowser.numerics.neighbours.top_k import find_nearest_vectors

        if len(self.landmark_matrix) == len(self._candidates):
            matrix = np.where(np.eye(len(self.landmark_matrix), dtype=bool), np.inf, self.landmark_matrix)
            return np.argsort(matrix, axis=1, kind="stable")[:, : min(_NEIGHBOUR_COUNT, len(matrix) - 1)]
        profiles = profiles - profiles.mean(axis=1, keepdims=True, dtype=np.float32)
        profiles /= np.linalg.norm(profiles, axis=1, keepdims=True) + 1e-9
        batches = []
        for start in range(0, len(profiles), _BATCH_SIZE):
            self._task.report_progress(Stage.MAPPING, start, len(profiles))
            rows = np.arange(start, min(start + _BATCH_SIZE, len(profiles)))
            neighbours = find_nearest_vectors(profiles, rows, _NEIGHBOUR_COUNT)
            order = np.argsort(-np.einsum("id,ikd->ik", profiles[rows], profiles[neighbours]), axis=1)
            batches.append(np.take_along_axis(neighbours, order, 1))
        return np.vstack(batches)


class DiffusionDissimilarity:
    """The heat diffusion distance on the k-NN graph, which separates subjects far better than W itself.

    Images that the graph does not connect are ordered by W, as estimated from their embeddings.
    """

    def __init__(
        self, candidates: CandidateSet, method: SimilarityMethod, landmark_count: int, task: TaskContext
    ) -> None:
        self._embeddings = candidates.get_embeddings(method, task)
        self._graph = graph = candidates.get_graph(method) if candidates.has_complete_graph(method) else None
        self._heat = diffuse_heat(graph, landmark_count, lambda: task.report_progress(Stage.MAPPING)) if graph else None
        count = min(len(candidates), _CALIBRATION_IMAGE_COUNT)
        landmarks, is_off_diagonal = slice(landmark_count), ~np.eye(count, dtype=bool)
        scores = compute_score_matrix(method, candidates.get_descriptors(method, np.arange(count)), None, task)
        scores, products = scores[is_off_diagonal], self._compute_products(slice(count), count)[is_off_diagonal]
        # The line matches the means and the standard deviations. Only a positive slope matters.
        self._slope = (scores.std() + 1e-3) / (products.std() + 1)
        self._offset = scores.mean() - self._slope * products.mean()
        w = self._estimate_w(landmarks, landmark_count)
        if graph:
            neighbours = graph.neighbours[landmarks]
            sources, slots = np.nonzero((neighbours >= 0) & (neighbours < landmark_count))
            targets = neighbours[sources, slots]
            w[sources, targets] = w[targets, sources] = graph.w[sources, slots]
        matrix = compute_dissimilarities(0 if self._heat is None else self._heat[landmarks], w)
        self.landmark_matrix: Matrix = (matrix + matrix.T) / 2
        self.landmark_matrix[candidates.pixel_hashes[landmarks, None] == candidates.pixel_hashes[landmarks]] = 0

    def compute_rows(self, batch: slice, column_count: int) -> Matrix:
        heat = 0 if self._heat is None else self._heat[batch, :column_count]
        return compute_dissimilarities(heat, self._estimate_w(batch, column_count))

    def find_neighbours(self, _profiles: Array) -> Array:
        assert self._graph
        return self._graph.rank_neighbours(_NEIGHBOUR_COUNT)

    def _compute_products(self, batch: slice, column_count: int) -> Matrix:
        return self._embeddings[batch].astype(np.float32) @ self._embeddings[:column_count].astype(np.float32).T

    def _estimate_w(self, batch: slice, column_count: int) -> Matrix:
        return np.minimum(self._slope * self._compute_products(batch, column_count) + self._offset, 11)


def create_dissimilarity(
    candidates: CandidateSet, method: SimilarityMethod, landmark_count: int, task: TaskContext
) -> ScoreDissimilarity | DiffusionDissimilarity:
    """Return the dissimilarity for `method`, whose `landmark_matrix` is (landmarks, landmarks)."""
    return (DiffusionDissimilarity if method.embedder else ScoreDissimilarity)(candidates, method, landmark_count, task)
