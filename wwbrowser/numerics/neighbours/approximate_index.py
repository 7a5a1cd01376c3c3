"""Approximate top-k search by dot product among int8 vectors, with an inverted file of Faiss."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.typing import Integers

_CELLS_PER_ROOT, _PROBE_COUNT = 3, 48
_TRAINING_VECTORS_PER_CELL, _TRAINING_ITERATIONS = 40, 6
_BATCH_SIZE = 16_384


class ApproximateIndex:
    def __init__(self, vectors: NDArray[np.int8], on_step: Callable[[], object]) -> None:
        """Index `vectors` (n, d), which are in random order."""
        import faiss

        cell_count = min(round(_CELLS_PER_ROOT * len(vectors) ** 0.5), len(vectors) // _TRAINING_VECTORS_PER_CELL)
        # The vectors are stored as they are, so only the choice of cells is approximate.
        index = faiss.index_factory(vectors.shape[1], f"IVF{cell_count},SQ8_direct_signed", faiss.METRIC_INNER_PRODUCT)
        index.by_residual, index.nprobe, index.cp.niter = False, _PROBE_COUNT, _TRAINING_ITERATIONS
        index.train(vectors[: cell_count * _TRAINING_VECTORS_PER_CELL].astype(np.float32))
        for start in range(0, len(vectors), _BATCH_SIZE):
            on_step()
            index.add(vectors[start : start + _BATCH_SIZE].astype(np.float32))
        self._index, self._vectors = index, vectors

    def find_nearest_vectors(self, rows: Integers, count: int) -> NDArray[np.int32]:
        """Return, for each of `rows`, up to `count` other vectors of large dot product. The remaining slots are -1."""
        found = self._index.search(self._vectors[rows].astype(np.float32), count + 1)[1]
        order = np.argsort(found == rows[:, None], axis=1, kind="stable")[:, :count]
        return np.take_along_axis(found, order, 1).astype(np.int32)
