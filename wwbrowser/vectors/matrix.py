"""A matrix with one vector for each image, updated incrementally."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wwbrowser.core.thread_pool import map_chunks_with_progress
from wwbrowser.core.typing import Array, Integers

type Vectorizer = Callable[[Integers], Array]
type StepCallback = Callable[[int, int], object]
"""A callback that receives the completed and the total count."""

_BATCH_SIZE = 256


class VectorMatrix(NamedTuple):
    image_ids: Integers
    vectors: Array


def update_matrix(
    matrix: VectorMatrix | None, image_ids: Integers, compute: Vectorizer, on_step: StepCallback
) -> VectorMatrix:
    """Return the matrix for the non-empty `image_ids`, calling `compute` only for the ids that `matrix` lacks."""
    if matrix is not None and np.array_equal(matrix.image_ids, image_ids):
        return matrix
    matrix = matrix or VectorMatrix(image_ids[:1], compute(image_ids[:1]))
    vectors = np.empty((len(image_ids), *matrix.vectors.shape[1:]), matrix.vectors.dtype)
    _, targets, sources = np.intersect1d(image_ids, matrix.image_ids, assume_unique=True, return_indices=True)
    vectors[targets] = matrix.vectors[sources]
    missing = np.delete(np.arange(len(image_ids)), targets)
    # The database stores rows in id order, so this makes the reads sequential.
    missing = missing[np.argsort(image_ids[missing])]

    def compute_chunk(chunk: slice) -> None:
        vectors[missing[chunk]] = compute(image_ids[missing[chunk]])

    total = len(missing)
    map_chunks_with_progress(compute_chunk, total, chunk_size=_BATCH_SIZE, on_step=lambda done: on_step(done, total))
    return VectorMatrix(image_ids, vectors)
