import sqlite3
import tempfile
from contextlib import closing

import numpy as np
import pytest
from support.image_factory import save_pixels

import wwbrowser as ww
from wwbrowser.core.errors import CancelledError, DirectoryError, InputError
from wwbrowser.core.tasks import Stage
from wwbrowser.descriptors.registry import get_method
from wwbrowser.index.registry import get_index_path


def list_precisions(evaluation):
    return [result.overall.precision.mean for result in evaluation.results]


def test_evaluate_metrics_match_collection_search(scene_directory):
    methods = [None, "hist-kl", "hist-intersection"]
    evaluation = ww.evaluate(scene_directory, methods, top=3)
    assert (len(evaluation.classes), evaluation.queries, evaluation.searched, evaluation.top) == (12, 60, 59, 3)
    with ww.Collection(scene_directory) as collection:
        for method, result in zip(methods, evaluation.results, strict=True):
            assert tuple(result.classes) == evaluation.classes
            for class_name, metrics in result.classes.items():
                min_relevant_count = max_relevant_count = 0
                for path in (scene_directory / class_name).iterdir():
                    hits = collection.search(path, None, method=method)
                    # The default method does not rank by its displayed scores, and has no ties.
                    sort_keys = np.array([hit.score if method else -rank for rank, hit in enumerate(hits)])
                    relevant_keys = sort_keys[[hit.path.parent.name == class_name for hit in hits]]
                    # A tie at rank 3 may be broken either way.
                    min_relevant_count += np.sum(relevant_keys > sort_keys[3])
                    max_relevant_count += np.sum(relevant_keys >= sort_keys[2])
                assert min_relevant_count <= round(metrics.precision.mean * 15) <= max_relevant_count
                assert metrics.recall.mean == pytest.approx(metrics.precision.mean * 3 / 4)


def test_evaluate_breaks_ties_independently_of_names_and_classes(tmp_path):
    # All images have the same histogram and the same single block, so all scores are equal.
    rng, grey_levels = np.random.default_rng(0), np.repeat(np.array([0, 255], np.uint8), 32)
    for index in range(40):
        pixels = rng.permutation(grey_levels).reshape(8, 8)
        save_pixels(tmp_path / "original" / "ab"[index // 20] / f"{index}.png", pixels)
        save_pixels(tmp_path / "renamed" / "ba"[index // 20] / f"{99 - index}.png", pixels)
    methods = ["hist-intersection", "block-means:count=1+block-axes:count=1"]
    original, renamed = (ww.evaluate(tmp_path / name, methods) for name in ("original", "renamed"))
    assert len(original.results) == 2
    for original_result, renamed_result in zip(original.results, renamed.results, strict=True):
        assert original_result.classes["a"] == renamed_result.classes["b"]
        assert 0.1 < original_result.classes["a"].precision.mean < 0.9


def test_evaluate_averages_draws_and_stores_only_first_draw(image_directory):
    evaluation = ww.evaluate(image_directory, ["pixels:count=5", "blocks"], top=4, draws=3)
    assert [result.draws for result in evaluation.results] == [3, 1]
    with closing(sqlite3.connect(get_index_path(image_directory))) as connection:
        keys = {key for (key,) in connection.execute("SELECT key FROM descriptors")}
    assert keys == {get_method("pixels:count=5").key, get_method("blocks").key, "colour/1", "miniature/1"}
    draw_specs = [f"pixels:count=5,draw={draw}" for draw in range(3)]
    draw_precisions = list_precisions(ww.evaluate(image_directory, draw_specs, top=4, draws=1))
    assert len(set(draw_precisions)) > 1
    assert list_precisions(evaluation)[0] == pytest.approx(np.mean(draw_precisions))


def test_evaluate_holds_out_queries_searches_unlabelled_images_and_clamps_top(image_directory):
    (image_directory / "reefs" / "reefs-01.jpg").rename(image_directory / "unlabelled.jpg")
    evaluation = ww.evaluate(image_directory, {"block-means": 2, "block-axes": 1}, top=50, queries=2)
    assert (evaluation.queries, evaluation.searched, evaluation.unclassed, evaluation.top) == (6, 9, 1, 9)
    (result,) = evaluation.results
    assert result.overall.recall.mean == 1
    assert [metrics.precision.mean * 9 for metrics in result.classes.values()] == pytest.approx([3, 3, 2])


def test_evaluate_reports_monotonic_progress_and_removes_temporary_index_on_cancel(
    image_directory, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    completed_counts = []

    def cancel_halfway(progress):
        if progress.stage is Stage.EVALUATING:
            completed_counts.append(progress.done)
            assert list(tmp_path.glob("wwbrowser-*"))
            if progress.done > progress.total / 2:
                raise CancelledError

    with pytest.raises(CancelledError):
        ww.evaluate(image_directory, "pixels", on_progress=cancel_halfway)
    assert len(completed_counts) > 2
    assert completed_counts == sorted(completed_counts)
    assert not list(tmp_path.glob("wwbrowser-*"))


@pytest.mark.parametrize(
    "options",
    [{"top": 0}, {"top": 2.5}, {"queries": 0}, {"queries": 5}, {"draws": 0}, {"methods": []}, {"methods": "x"}],
)
def test_evaluate_rejects_invalid_arguments_before_indexing(image_directory, options):
    with pytest.raises(InputError):
        ww.evaluate(image_directory, **options)
    assert not get_index_path(image_directory).exists()


def test_evaluate_rejects_unlabelled_empty_or_missing_directory_before_indexing(image_directory):
    with pytest.raises(InputError, match="no classes"):
        ww.evaluate(image_directory / "reefs")
    (image_directory / "empty").mkdir()
    for name, message in (("empty", "holds no pictures"), ("missing", "does not exist")):
        with pytest.raises(DirectoryError, match=message):
            ww.evaluate(image_directory / name)
    assert not ww.list_indexes()


def test_evaluate_matches_independent_implementation_on_corel20(real_data_directory):
    evaluation = ww.evaluate(real_data_directory / "corel20", ["blocks", "hist-intersection"])
    assert list_precisions(evaluation) == pytest.approx([0.466, 0.547], abs=0.02)
