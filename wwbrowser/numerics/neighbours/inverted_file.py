"""Approximate nearest neighbours of unit vectors, up to a permutation of their coordinates, with an inverted file.

Each vector is stored in the cell whose centroid is nearest to any of its permutations. A query probes only
the few cells that are nearest to any of the query's permutations.
"""

from collections.abc import Callable

import numpy as np

from wwbrowser.core.thread_pool import map_chunks_with_progress
from wwbrowser.core.typing import Array
from wwbrowser.numerics.neighbours.top_k import create_heaps, push_block

# The products of this many vectors with the centroids fit in the CPU cache.
_BATCH_SIZE = 128


class InvertedFile:
    """An index of `vectors` (n, d). The `permutations` (p, d) must form a group under composition."""

    def __init__(self, vectors: Array, permutations: Array, cell_count: int, on_step: Callable[[], object]) -> None:
        self._permutations = permutations
        centroids = vectors[np.linspace(0, len(vectors) - 1, cell_count).astype(int)]
        inverses = np.argsort(permutations, axis=1)
        # Column (cell, permutation) of `vector @ _centroids` is the cell's similarity to the permuted vector.
        self._centroids = np.ascontiguousarray(centroids[:, inverses].reshape(-1, vectors.shape[1]).T)
        assignments = np.concatenate(
            map_chunks_with_progress(
                lambda chunk: self._find_nearest_cells(vectors[chunk], 1),
                len(vectors),
                chunk_size=32 * _BATCH_SIZE,
                on_step=lambda _: on_step(),
            )
        )[:, 0]
        # Vectors are stored permuted and sorted by cell. `_ids` maps position to vector index; `positions` inverts it.
        self._ids = np.argsort(assignments, kind="stable")
        self.positions = np.argsort(self._ids)
        cells, self._permutation_ids = np.divmod(assignments[self._ids], len(permutations))
        self._vectors = np.empty_like(vectors)
        for permutation_id, permutation in enumerate(permutations):
            mask = self._permutation_ids == permutation_id
            self._vectors[mask] = vectors[self._ids[mask]][:, permutation]
        self._cell_starts = np.searchsorted(cells, np.arange(cell_count + 1))
        # _relative[a, b] is the index of the permutation that applies a, and then the inverse of b.
        self._relative = (permutations[:, inverses][:, :, None] == permutations).all(axis=3).argmax(axis=2)

    def find_neighbours(
        self, queries: Array, excluded: Array, count: int, min_product: float, probe_count: int
    ) -> tuple[Array, ...]:
        """Return (query, vector, permutation, product) arrays: each query's `count` best products above `min_product`.

        The permutation applies to the indexed vector. Query i probes `probe_count` cells and skips the
        vector `excluded[i]`. A batch of similar queries is faster than a mixed one.
        """
        group_size = len(self._permutations)
        probes = self._find_nearest_cells(queries, min(probe_count, self._centroids.shape[1]))
        order = np.argsort(probes, axis=None, kind="stable")
        query_ids = order // probes.shape[1]
        cells, permutation_ids = np.divmod(probes.ravel()[order], group_size)
        bounds = np.searchsorted(cells, np.arange(len(self._cell_starts)))
        permuted = queries[:, self._permutations].reshape(-1, queries.shape[1])
        rows = query_ids * group_size + permutation_ids
        # A heap id encodes a permutation of the query and a storage position.
        id_offsets, skipped = permutation_ids * len(self._vectors), self.positions[excluded][query_ids]
        heap_ids, products = create_heaps(len(queries), count)
        products[:] = min_product
        for cell in np.flatnonzero(np.diff(bounds)).tolist():
            span, (start, end) = slice(bounds[cell], bounds[cell + 1]), self._cell_starts[cell : cell + 2]
            block = permuted.take(rows[span], axis=0) @ self._vectors[start:end].T
            push_block(block, query_ids[span], id_offsets[span] + start, skipped[span] - start, heap_ids, products)
        query, slot = np.nonzero(heap_ids >= 0)
        query_permutation, position = np.divmod(heap_ids[query, slot], len(self._vectors))
        permutation = self._relative[self._permutation_ids[position], query_permutation]
        return query, self._ids[position], permutation, products[query, slot]

    def _find_nearest_cells(self, vectors: Array, count: int) -> Array:
        """Return the `count` most similar (cell, permutation) columns of `_centroids` for each vector, unsorted."""
        nearest = np.empty((len(vectors), count), np.int32)
        for start in range(0, len(vectors), _BATCH_SIZE):
            batch = slice(start, start + _BATCH_SIZE)
            products = vectors[batch] @ self._centroids
            if count == 1:
                nearest[batch, 0] = products.argmax(axis=1)
            else:
                nearest[batch] = np.argpartition(products, -count, axis=1)[:, -count:]
        return nearest
