"""The stored forms of the k-nearest-neighbour graph."""

from typing import NamedTuple

import numpy as np

from wwbrowser.core.typing import Array, Integers, Mask
from wwbrowser.numerics.neighbours.graph_reranking import KnnGraph

NEIGHBOUR_COUNT = 30


class StoredGraph(NamedTuple):
    """The arrays of a `KnnGraph`; `neighbours` holds indices into `image_ids`."""

    image_ids: Integers
    neighbours: Array
    w: Array
    is_searched: Mask


class PairScores(NamedTuple):
    """The W of the pairs that the last graph build tested."""

    pair_codes: Integers
    """The smaller image id in the upper 32 bits, the larger in the lower."""
    w: Array


def reindex_graph(stored: StoredGraph, new_indices: Array, image_count: int) -> KnnGraph:
    """Return the graph over `image_count` images, given the new index of each stored image, or -1 if removed."""
    indices = np.append(new_indices, np.int32(-1))
    retained = np.flatnonzero(indices >= 0)
    shape = image_count, stored.w.shape[1]
    neighbours, w, is_searched = np.full(shape, -1, np.int32), np.zeros(shape, np.float32), np.zeros(image_count, bool)
    neighbours[indices[retained]] = indices[stored.neighbours[retained]]
    w[indices[retained]] = stored.w[retained]
    is_searched[indices[retained]] = stored.is_searched[retained]
    return KnnGraph(neighbours, w, is_searched)
