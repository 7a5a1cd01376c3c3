import shutil

import numpy as np
import pytest
from support.config import override_config
from support.image_factory import make_random_image, save_pixels
from support.large_collection import open_large_collection

import wwbrowser as ww
from wwbrowser.core.tasks import Stage
from wwbrowser.descriptors.perceptual.block_features import BlockFeatureMethod
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.numerics.neighbours import top_k


@pytest.fixture
def collection(tmp_path, monkeypatch):
    with open_large_collection(tmp_path, monkeypatch) as collection:
        yield collection


def test_incremental_update_adds_new_images_and_removes_deleted_ones(collection):
    shutil.rmtree(collection.folder / "winter")
    for seed in range(20):
        save_pixels(collection.folder / "new" / f"{seed}.png", make_random_image(seed))
    reports = []
    collection.update(on_progress=reports.append)
    assert max(report.total for report in reports if report.stage == Stage.BUILDING_GRAPH) < 150
    method = BlockFeatureMethod()
    candidates = collection.service.context.get_candidates(parse_methods(method))
    samples = method.stack_descriptors(candidates.get_descriptors(method, np.arange(len(candidates))))
    graph, recalls = candidates.get_graph(method), []
    for index in range(0, len(candidates), 5):
        w = ww.ww_scores(samples[index], samples)
        neighbours = graph.neighbours[index][graph.neighbours[index] >= 0]
        assert len(set(neighbours)) >= 20
        assert graph.w[index][: len(neighbours)] == pytest.approx(w[neighbours], abs=1e-5)
        recalls.append(np.isin(np.argsort(-w)[1:6], neighbours).mean())
    assert np.mean(recalls) > 0.95


def test_approximate_candidates_give_nearly_the_exact_graph(collection, monkeypatch):
    method = BlockFeatureMethod()
    expected = collection.service.load_context().get_candidates(parse_methods(method)).get_graph(method).neighbours
    collection.close()
    ww.forget_index(collection.folder)
    override_config(monkeypatch, min_approximate_pair_count=0)
    monkeypatch.setattr(top_k, "find_nearest_vectors", None)
    with ww.Collection(collection.folder) as rebuilt:
        rebuilt.update()
        actual = rebuilt.service.load_context().get_candidates(parse_methods(method)).get_graph(method).neighbours
    assert (actual[:, :10] == expected[:, :10]).mean() > 0.95
