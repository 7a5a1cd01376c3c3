import shutil

import numpy as np
import pytest
from support.large_collection import open_large_collection

import wwbrowser as ww


def test_stored_layout_is_loaded_without_recomputation(scene_directory):
    with ww.Collection(scene_directory) as collection:
        expected_xy = collection.map().xy
    reports = []
    with ww.Collection(scene_directory) as collection:
        assert np.array_equal(collection.map(on_progress=reports.append).xy, expected_xy)
    assert not reports


@pytest.mark.parametrize(("method", "layout"), [("look", "kruskal"), ("look", "neighbours"), ("blocks", "neighbours")])
def test_new_image_is_positioned_without_moving_existing_images(tmp_path, monkeypatch, method, layout):
    with open_large_collection(tmp_path, monkeypatch) as collection:
        old_map = collection.map(method, layout)
        shutil.copy(collection.folder / "reefs" / "reefs-01.jpg", collection.folder / "zz.jpg")
        collection.update(method)
        new_map = collection.map(method, layout)
    labels = np.array([path.parent.name for path in old_map.paths])
    neighbours = np.argsort(np.linalg.norm(old_map.xy[:, None] - old_map.xy, axis=2), axis=1)[:, 1:6]
    assert (labels[neighbours] == labels[:, None]).mean() > 0.6
    assert new_map.paths[:-1] == old_map.paths
    assert np.array_equal(new_map.xy[:-1], old_map.xy)
    assert labels[np.linalg.norm(old_map.xy - new_map.xy[-1], axis=1).argmin()] == "reefs"
