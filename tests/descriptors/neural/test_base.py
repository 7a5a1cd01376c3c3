"""The methods `content` and `semantic`, with tiny models."""

import shutil
from concurrent.futures import BrokenExecutor

import numpy as np
import pytest

import wwbrowser as ww
from wwbrowser.core.errors import MissingDependencyError
from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.core.tasks import Stage
from wwbrowser.descriptors.neural.base import NeuralMethod
from wwbrowser.descriptors.registry import get_method
from wwbrowser.search.score_scale import scale_scores

SCENE_CLASSES = ("deserts", "forests", "reefs")
pytestmark = pytest.mark.parametrize("name", ["content", "semantic"])


@pytest.fixture
def collection(tiny_models, image_directory, name):
    with ww.Collection(image_directory) as collection:
        collection.update(name)
        yield collection


def get_first_path(collection, scene_class):
    return min((collection.folder / scene_class).iterdir())


def get_scene_classes(hits):
    return {hit.path.parent.name for hit in hits}


def test_descriptors_are_compact_and_independent_of_batch(tiny_models, name):
    rng, method = np.random.default_rng(0), get_method(name)
    shapes = (30, 40), (384, 1), (1, 1), (50, 70), (70, 50)
    images = [rng.integers(256, size=(*shape, 3), dtype=np.uint8) for shape in shapes]
    for pixels, descriptor in zip(images, method.extract_batch(images), strict=True):
        data = method.pack_descriptor(descriptor)
        assert len(data) <= 6000
        assert np.isfinite(descriptor).all()
        np.testing.assert_allclose(method.unpack_descriptor(data), method.extract_descriptor(pixels), atol=0.01)


@pytest.mark.parametrize("template", ["{}", "2*{}+colour"])
def test_search_returns_images_of_query_class(collection, template, name):
    for scene_class in SCENE_CLASSES:
        hits = collection.search(get_first_path(collection, scene_class), 3, method=template.format(name))
        assert get_scene_classes(hits) == {scene_class}


def test_hit_w_matches_ww_test_and_score_includes_cosine(collection, name):
    query = get_first_path(collection, "forests")
    hit = collection.search(query, 1, method=name)[0]
    (explanation,) = ww.compare(query, hit.path, name).explanations
    samples = ww.describe(query, name), ww.describe(hit.path, name)
    assert explanation.result.statistic == pytest.approx(ww.ww_test(*samples).statistic)
    assert hit.w == pytest.approx(explanation.result.statistic, abs=0.4)
    assert hit.score == pytest.approx(ww.compare(query, hit.path, name).score, abs=3)
    assert hit.score != pytest.approx(scale_scores(hit.w, get_method(name).score_thresholds), abs=3)


def test_explanation_plots_block_colours_and_states_the_share_of_the_cosine(collection, tmp_path, name):
    paths = sorted((collection.folder / "reefs").iterdir())[:2]
    comparison = ww.compare(*paths, name)
    (explanation,) = comparison.explanations
    np.testing.assert_array_equal(explanation.points, np.vstack([ww.describe(path, name) for path in paths]))
    expected_mean = ww.load_image(paths[0]).mean(axis=(0, 1))
    assert explanation.provenances[0].coordinates.mean(axis=0) == pytest.approx(expected_mean, abs=2)
    assert "The model's view of the whole pictures is" in explanation.summary
    ww.save(comparison, tmp_path / "tree.png")
    figure = ww.load_image(tmp_path / "tree.png")
    for colour in SIDE_COLOURS:
        assert (figure == list(bytes.fromhex(colour[1:]))).all(axis=2).sum() > 1000


def test_search_ranks_copy_first(collection, name):
    query = get_first_path(collection, "deserts")
    best_hit = collection.search(ww.load_image(query), 1, method=name)[0]
    assert best_hit.path == query
    assert best_hit.score > 95


def test_region_search_finds_source_image_and_area(collection, name):
    source = get_first_path(collection, "reefs")
    hits = collection.search(ww.load_image(source), 3, method=name, region=(0.3, 0.3, 0.9, 1))
    assert hits[0].path == source
    assert get_scene_classes(hits) == {"reefs"}
    assert hits[0].area == pytest.approx((0.3, 0.3, 0.9, 1), abs=0.1)


def test_relevance_feedback_adds_positive_class_and_excludes_negative_class(collection, name):
    desert, forest, reef = (get_first_path(collection, scene_class) for scene_class in SCENE_CLASSES)
    hits = collection.search(desert, 8, method=name, more=[reef], less=[forest])
    assert get_scene_classes(hits) == {"deserts", "reefs"}


def test_map_has_finite_position_for_every_image(collection, name):
    layout = collection.map(name)
    assert layout.xy.shape == (15, 2)
    assert np.isfinite(layout.xy).all()


def test_evaluation_reports_high_precision(collection, name):
    assert ww.evaluate(collection.folder, name, top=4).results[0].overall.precision.mean > 0.8


def test_search_by_indexed_image_needs_no_model(collection, model_cache_directory, name):
    shutil.rmtree(model_cache_directory)
    query = get_first_path(collection, "reefs")
    assert collection.update(name).added == 0
    assert get_scene_classes(collection.search(query, 3, method=name)) == {"reefs"}
    with pytest.raises(MissingDependencyError):
        collection.search(ww.load_image(query)[1:], method=name)


def test_update_extracts_only_added_image(collection, scene_directory, name):
    added_path, reports = collection.folder / "new.jpg", []
    shutil.copy(max(scene_directory.glob("*/*.jpg")), added_path)
    assert collection.update(name, on_progress=reports.append).added == 1
    assert {report.total for report in reports if report.stage == Stage.EXTRACTING} == {1}
    assert len(collection.search(added_path, None, method=name)) == 15


def test_outlier_is_image_of_other_class(collection, scene_directory, name):
    shutil.move(get_first_path(collection, "deserts"), collection.folder / "reefs" / "misfiled.jpg")
    assert collection.unusual(1, within="subfolder", method=name)[0].path.name == "misfiled.jpg"


def test_worker_crash_in_load_model_marks_no_file_as_failed(tiny_models, image_directory, monkeypatch, name):
    def crash_worker(_method):
        raise BrokenExecutor

    monkeypatch.setattr(NeuralMethod, "load_model", crash_worker)
    with ww.Collection(image_directory) as collection:
        with pytest.raises(ww.WWBrowserError, match="cannot start"):
            collection.update(name)
        assert not collection.service.context.reader.index.images.read_failed_files()
