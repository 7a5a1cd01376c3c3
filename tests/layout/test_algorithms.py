import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from support.config import override_config

import wwbrowser as ww


def test_kruskal_layout_clusters_classes(scene_directory):
    with ww.Collection(scene_directory) as collection:
        layout_map = collection.map()
    labels = np.unique([path.parent.name for path in layout_map.paths], return_inverse=True)[1]
    distances, is_same_class = pdist(layout_map.xy), pdist(labels[:, None]) == 0
    assert distances[is_same_class].mean() < 0.6 * distances[~is_same_class].mean()


def test_landmark_layout_approximates_full_layout(scene_directory, monkeypatch):
    with ww.Collection(scene_directory) as collection:
        full_map = collection.map("blocks")
    ww.forget_index(scene_directory)
    override_config(monkeypatch, max_full_layout_count=45, max_landmark_count=45)
    with ww.Collection(scene_directory) as collection:
        landmark_map = collection.map("blocks")
    assert landmark_map.paths == full_map.paths
    assert not np.array_equal(landmark_map.xy, full_map.xy)
    assert landmark_map.stress < full_map.stress + 0.04
    assert spearmanr(pdist(landmark_map.xy), pdist(full_map.xy)).statistic > 0.7
