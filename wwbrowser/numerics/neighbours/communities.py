"""Community detection by modularity, with the Louvain method (Blondel et al. 2008). It is deterministic."""

from typing import Any

import numpy as np
from scipy import sparse

from wwbrowser.core.typing import Array, Floats, Integers
from wwbrowser.numerics.compilation import compile_kernel

_MAX_SWEEPS = 12


def find_communities(adjacency: Any, parents: Integers, resolution: float) -> Integers:
    """Return the community (n,) of each node of the symmetric sparse `adjacency`, numbered from 0.

    The nodes with one value of `parents` (n,) are partitioned as a graph of their own. A higher `resolution` gives
    smaller communities.
    """
    graph = original = sparse.csr_array(adjacency, dtype=np.float32, copy=bool(parents.any()))
    if parents.any():
        graph.data *= np.repeat(parents, np.diff(graph.indptr)) == parents[graph.indices]
        graph.eliminate_zeros()
    penalties = node_penalties = resolution / np.maximum(np.bincount(parents, graph.sum(axis=1)), 1e-9)[parents]
    labels = np.arange(len(parents))
    while (merged := _improve_partition(graph, penalties, np.arange(len(penalties)))).max() + 1 < len(merged):
        membership = sparse.csr_array((np.ones(len(merged), np.float32), (np.arange(len(merged)), merged)))
        graph, labels = sparse.csr_array(membership.T @ graph @ membership), merged[labels]
        penalties = penalties[np.unique(merged, return_index=True)[1]]
    # A node that was merged early may fit another of the final communities better.
    return _improve_partition(original, node_penalties, labels)


def _improve_partition(graph: Any, penalties: Floats, labels: Integers) -> Integers:
    indptr, indices = graph.indptr.astype(np.int64), graph.indices.astype(np.int32, copy=False)
    _move_nodes(indptr, indices, graph.data, graph.sum(axis=1).astype(float), penalties, labels)
    return np.unique(labels, return_inverse=True)[1]


@compile_kernel()
def _move_nodes(
    indptr: Array, indices: Array, weights: Floats, degrees: Floats, penalties: Floats, labels: Array
) -> None:
    """Move each node, in `labels`, to the adjacent community with the highest links - penalty * degree * volume."""
    volumes, links = np.zeros(len(labels)), np.zeros(len(labels))
    for node in range(len(labels)):
        volumes[labels[node]] += degrees[node]
    for _ in range(_MAX_SWEEPS):
        move_count = 0
        for node in range(len(labels)):
            best, cost = labels[node], penalties[node] * degrees[node]
            volumes[best] -= degrees[node]
            for edge in range(indptr[node], indptr[node + 1]):
                if indices[edge] != node:
                    links[labels[indices[edge]]] += weights[edge]
            best_gain = links[best] - cost * volumes[best] + 1e-9
            for edge in range(indptr[node], indptr[node + 1]):
                label = labels[indices[edge]]
                gain = links[label] - cost * volumes[label]
                if links[label] > 0 and gain > best_gain:
                    best, best_gain = label, gain
                links[label] = 0
            move_count += best != labels[node]
            labels[node] = best
            volumes[best] += degrees[node]
        if move_count <= len(labels) // 1000:
            break
