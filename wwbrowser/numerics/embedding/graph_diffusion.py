"""Dissimilarities from heat diffusion on a k-nearest-neighbour graph."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wwbrowser.core.thread_pool import map_chunks_with_progress
from wwbrowser.core.typing import Array
from wwbrowser.numerics.neighbours.graph_reranking import KnnGraph

_EDGES_PER_NODE = 6
_MAX_STEPS = 16
# A long diffusion on a small graph converges to the same state from every source.
_MIN_NODES_PER_STEP = 10
_SOURCE_BATCH_SIZE = 32
# Small enough to matter only where no heat arrives.
_LOG_FALLBACK_HEAT = -32.0


def diffuse_heat(graph: KnnGraph, source_count: int, on_step: Callable[[], None]) -> Array:
    """Return the float32 heat (n, source_count) that each node receives from each of the first nodes, or 0."""
    from scipy import sparse

    node_count = len(graph.neighbours)
    neighbours, weights = graph.rank_neighbours(_EDGES_PER_NODE), np.arange(1, _EDGES_PER_NODE + 1) ** -0.5
    adjacency = build_rank_adjacency(neighbours, weights) + 2 * sparse.eye_array(node_count)
    # Symmetric normalisation, so that nodes of high degree accumulate no more heat than others.
    scale = sparse.diags_array(adjacency.sum(axis=1) ** -0.5)
    transition = sparse.csr_array(scale @ adjacency @ scale, dtype=np.float32)
    result = np.empty((node_count, source_count), np.float32)

    def diffuse_chunk(chunk: slice) -> None:
        state = sparse.eye_array(node_count, chunk.stop - chunk.start, k=-chunk.start, dtype=np.float32, format="csr")
        for _ in range(min(node_count // _MIN_NODES_PER_STEP, _MAX_STEPS)):
            # In a large graph the state is sparse for the first steps.
            if sparse.issparse(state) and state.nnz > node_count:
                state = state.toarray()
            state = transition @ state
        result[:, chunk] = state.toarray() if sparse.issparse(state) else state

    map_chunks_with_progress(diffuse_chunk, source_count, chunk_size=_SOURCE_BATCH_SIZE, on_step=lambda _: on_step())
    return result


def compute_dissimilarities(heat: Array | float, w: Array) -> Array:
    """Return -log(heat), which increases with graph distance. Where `heat` is 0, `w` determines the order."""
    return -np.log(heat + np.exp(np.maximum(w, -20) + _LOG_FALLBACK_HEAT))


def build_rank_adjacency(neighbours: Array, weights: Array) -> Any:
    """Return a symmetric sparse matrix (n, n) with `weights[j]` on the edge to `neighbours[i, j]` (-1 for none)."""
    from scipy import sparse

    is_edge = neighbours >= 0
    values = np.broadcast_to(weights[: neighbours.shape[1]].astype(np.float32), neighbours.shape)[is_edge]
    row_starts = np.r_[0, is_edge.sum(axis=1).cumsum()].astype(np.int32)
    adjacency = sparse.csr_array((values, neighbours[is_edge].astype(np.int32), row_starts), (len(neighbours),) * 2)
    return adjacency + adjacency.T
