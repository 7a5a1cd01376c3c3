from contextlib import closing

import numpy as np
import pytest

from wwbrowser.index.artifact_store import ArtifactKey, StoredLayout
from wwbrowser.index.index import Index
from wwbrowser.vectors.knn_graph import StoredGraph, reindex_graph


def change_graph(graph, next_id, rng):
    """Remove two images, insert two, and give some rows other neighbours."""
    image_ids = np.delete(graph.image_ids, rng.choice(len(graph.image_ids), 2, replace=False))
    image_ids = np.insert(image_ids, rng.integers(len(image_ids) + 1, size=2), [next_id, next_id + 1])
    rows_by_id = {image_id: row for row, image_id in enumerate(image_ids.tolist())}
    changed = reindex_graph(graph, np.array([rows_by_id.get(i, -1) for i in graph.image_ids], np.int32), len(image_ids))
    rows = rng.integers(len(image_ids), size=5)
    changed.neighbours[rows] = rng.choice([-1, 3, rows_by_id[next_id]], (5, 8))
    changed.w[rows] = rng.normal(size=(5, 8))
    return StoredGraph(image_ids, changed.neighbours, changed.w, changed.is_searched)


@pytest.mark.parametrize("seed", range(3))
def test_patched_graph_loads_as_saved_and_is_rarely_rewritten(tmp_path, seed):
    rng, key, versions = np.random.default_rng(seed), ArtifactKey("a"), []
    neighbours = rng.integers(-1, 1000, (1000, 8), np.int32)
    graph = StoredGraph(rng.permutation(1000) + 1, neighbours, rng.random((1000, 8), np.float32), np.ones(1000, bool))
    with closing(Index(tmp_path / "index.sqlite")) as index:
        for step in range(40):
            index.graphs.save_artifact(key, graph)
            for actual, expected in zip(index.graphs.load_artifact(key), graph, strict=True):
                np.testing.assert_array_equal(actual, expected, strict=True)
            versions.append(index.graphs.get_version())
            graph = change_graph(graph, 1001 + 2 * step, rng)
    assert len(set(versions)) == 40
    assert 1 < len({base_version for base_version, _ in versions}) < 6


def test_patch_replaces_scalars(tmp_path):
    layout, key = StoredLayout(np.arange(1, 5000), np.ones((4999, 2)), 0.3, 9), ArtifactKey("a")
    changed = StoredLayout(layout.image_ids[1:], layout.xy[1:], 0.3, 8)
    with closing(Index(tmp_path / "index.sqlite")) as index:
        for item in (StoredLayout(layout.image_ids[:0], layout.xy[:0], 0.0, 0), layout, changed):
            index.layouts.save_artifact(key, item)
        assert index.layouts.get_version()[1] > 0
        np.testing.assert_equal(index.layouts.load_artifact(key), changed)
