import numpy as np
import pytest
from support.large_collection import open_large_collection

import wwbrowser as ww
from wwbrowser.descriptors.perceptual.block_features import BlockFeatureMethod


@pytest.fixture
def collection(tmp_path, monkeypatch):
    with open_large_collection(tmp_path, monkeypatch) as collection:
        yield collection


def test_shortlist_recalls_exhaustive_results_with_fewer_tests(collection, monkeypatch):
    recalls, batch_sizes, compute_scores = [], [], BlockFeatureMethod.compute_scores

    def record_batch_size(method, descriptor, others):
        batch_sizes.append(len(others))
        return compute_scores(method, descriptor, others)

    monkeypatch.setattr(BlockFeatureMethod, "compute_scores", record_batch_size)
    for query_path in sorted(collection.folder.glob("*/*"))[::17]:
        shortlist_hits = collection.search(query_path, 10)
        assert sum(batch_sizes) < len(collection)
        batch_sizes.clear()
        exact_hits = collection.search(query_path, 10, exact=True)
        assert sum(batch_sizes) == len(collection)
        batch_sizes.clear()
        expected = ww.ww_test(ww.describe(query_path, "look"), ww.describe(exact_hits[0].path, "look"))
        assert exact_hits[0].w == pytest.approx(expected.statistic)
        recalls.append(len({hit.path for hit in shortlist_hits} & {hit.path for hit in exact_hits}) / 10)
    assert np.mean(recalls) > 0.93
