"""Pairwise score matrices, without reranking."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.thread_pool import map_chunks_with_progress
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.protocols import Descriptor

Matrix = NDArray[np.float32]

_PAIRS_PER_CHUNK = 12_000


def compute_score_matrix(
    method: SimilarityMethod, rows: Sequence[Descriptor], columns: Sequence[Descriptor] | None, task: TaskContext
) -> Matrix:
    """Return the ranking scores (rows, columns), computed on all cores. `columns=None` compares `rows` to itself."""
    is_triangular = columns is None and method.is_symmetric
    columns = rows if columns is None else columns
    scores = np.zeros((len(rows), len(columns)), np.float32)
    if not scores.size:
        return scores
    batch = method.stack_descriptors(columns)

    def score_chunk(chunk: slice) -> None:
        for row in range(chunk.start, chunk.stop):
            start = row if is_triangular else 0
            raw = method.compute_raw_scores(rows[row], batch[start:] if start else batch, workers=1)
            scores[row, start:] = method.compute_ranking_scores(rows[row], columns[start:] if start else columns, raw)

    def report_progress(done: int) -> None:
        # In a triangular matrix, the remaining work is quadratic in the remaining rows.
        remaining = (len(rows) - done) ** 2 // len(rows) if is_triangular else len(rows) - done
        task.report_progress(Stage.MAPPING, len(rows) - remaining, len(rows))

    chunk_size = _PAIRS_PER_CHUNK // len(columns) + 1
    map_chunks_with_progress(score_chunk, len(rows), chunk_size=chunk_size, on_step=report_progress)
    return scores + np.triu(scores, 1).T if is_triangular else scores
