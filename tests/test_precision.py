"""The published precision, in one test so that corel1k is indexed once."""

import numpy as np
import pytest
from scipy.spatial import KDTree

import wwbrowser as ww


@pytest.mark.worker_processes
def test_search_and_layout_precision_on_corel1k(real_data_directory):
    with ww.Collection(real_data_directory / "corel1k") as collection:
        query_paths = sorted(collection.folder.glob("*/*"))[::5]
        is_relevant = [hit.path.parent == path.parent for path in query_paths for hit in collection.search(path, 10)]
        assert np.mean(is_relevant) > 0.89
        for layout_name, min_precision in (("kruskal", 0.65), ("neighbours", 0.88)):
            layout_map = collection.map(layout=layout_name)
            labels = np.array([path.parent.name for path in layout_map.paths])
            neighbours = KDTree(layout_map.xy).query(layout_map.xy, 11)[1][:, 1:]
            assert (labels[neighbours] == labels[:, None]).mean() > min_precision
