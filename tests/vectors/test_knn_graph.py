"""Reindexing a stored k-NN graph after images are added, removed or reordered."""

import numpy as np
from numpy.testing import assert_array_equal

from wwbrowser.vectors.knn_graph import StoredGraph, reindex_graph

STORED = StoredGraph(
    image_ids=np.array([10, 20, 30]),
    neighbours=np.array([[1, 2], [2, 0], [0, -1]], np.int32),
    w=np.array([[6, 5], [4, 3], [2, 0]], np.float32),
    is_searched=np.array([True, True, False]),
)


def reindex_stored_graph(new_indices, image_count):
    return reindex_graph(STORED, np.array(new_indices, np.int32), image_count)


def test_identity_mapping_preserves_graph():
    graph = reindex_stored_graph([0, 1, 2], 3)
    assert_array_equal(graph.neighbours, STORED.neighbours, strict=True)
    assert_array_equal(graph.w, STORED.w, strict=True)
    assert_array_equal(graph.is_searched, STORED.is_searched, strict=True)


def test_permutation_maps_rows_and_neighbours():
    graph = reindex_stored_graph([2, 0, 1], 3)
    assert graph.neighbours.tolist() == [[1, 2], [2, -1], [0, 1]]
    assert graph.w.tolist() == [[4, 3], [2, 0], [6, 5]]
    assert graph.is_searched.tolist() == [True, False, True]


def test_edges_to_removed_image_become_empty_slots():
    graph = reindex_stored_graph([0, -1, 1], 2)
    assert graph.neighbours.tolist() == [[-1, 1], [0, -1]]
    assert graph.w[graph.neighbours >= 0].tolist() == [5, 2]
    assert graph.is_searched.tolist() == [True, False]


def test_added_image_is_unsearched_and_has_no_edges():
    graph = reindex_stored_graph([0, 2, 3], 4)
    assert graph.neighbours.tolist() == [[2, 3], [-1, -1], [3, 0], [0, -1]]
    assert graph.is_searched.tolist() == [True, False, True, False]


def test_replacing_all_images_gives_graph_without_edges():
    graph = reindex_stored_graph([-1, -1, -1], 2)
    assert graph.neighbours.tolist() == [[-1, -1], [-1, -1]]
    assert graph.is_searched.tolist() == [False, False]
