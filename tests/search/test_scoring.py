import shutil

import numpy as np
import pytest
from PIL import Image
from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.sample_data import paint_scene
from wwbrowser.search.query import ImageQuery
from wwbrowser.search.ranking import rank_images


@pytest.fixture
def writable_directory(scene_directory, tmp_path):
    return shutil.copytree(scene_directory, tmp_path / "scenes")


def test_hits_report_ww_test_of_each_pair(image_directory):
    query_path = image_directory / "reefs" / "reefs-01.jpg"
    with ww.Collection(image_directory) as collection:
        hits = collection.search(query_path, top=None, method="blocks")
    assert {hit.path for hit in hits} == set(image_directory.rglob("*.jpg")) - {query_path}
    assert [hit.score for hit in hits] == sorted((hit.w for hit in hits), reverse=True)
    for hit in hits:
        expected = ww.ww_test(ww.describe(query_path), ww.describe(hit.path))
        assert (hit.w, hit.pvalue) == pytest.approx((expected.statistic, expected.pvalue))


def test_weighted_methods_average_w(image_directory):
    pixels = make_random_image(0)
    with ww.Collection(image_directory) as collection:
        colour_w = {hit.path: hit.w for hit in collection.search(pixels, method="colour")}
        texture_w = {hit.path: hit.w for hit in collection.search(pixels, method="texture")}
        hits = collection.search(pixels, method={"colour": 3, "texture": 1})
        assert hits == collection.search(pixels, method="3*colour + texture")
    assert len(hits) == 15
    for hit in hits:
        assert hit.w == pytest.approx(0.75 * colour_w[hit.path] + 0.25 * texture_w[hit.path])


def test_weighted_methods_reject_histograms():
    with pytest.raises(ww.InputError, match="histograms have no W"):
        parse_methods("look+hist-kl")


@pytest.mark.parametrize("method", ["look", "colour", "texture", "colour+texture"])
def test_duplicates_rank_first_with_highest_scores(writable_directory, method):
    originals = sorted(writable_directory.glob("*/*-02.jpg"))
    assert len(originals) == 12
    for original in originals:
        with Image.open(original) as image:
            image.reduce(3).save(writable_directory / f"small {original.stem}.png")
            image.save(writable_directory / f"compressed {original.stem}.jpg", quality=30)
    with ww.Collection(writable_directory) as collection:
        for original in originals:
            hits = collection.search(original, top=None, method=method)
            assert {hit.path.stem for hit in hits[:2]} == {f"small {original.stem}", f"compressed {original.stem}"}
            scores = [hit.score for hit in hits]
            assert 0 <= min(scores) <= max(scores[2:]) < 95 <= min(scores[:2]) <= max(scores) <= 100


def test_reranking_keeps_bursts_and_blank_images_from_dominating(writable_directory):
    query_paths = sorted(writable_directory.glob("*/*-01.jpg"))
    assert len(query_paths) == 12
    rng, scene = np.random.default_rng(0), paint_scene("mountains", 9, 192)
    for index in range(50):
        save_pixels(writable_directory / f"burst/{index}.jpg", (scene + rng.normal(0, 2, scene.shape)).clip(0, 255))
        save_pixels(writable_directory / f"blank/{index}.jpg", rng.normal(248, 1.5, (128, 96, 3)).clip(0, 255))
    with ww.Collection(writable_directory) as collection:
        for query_path in query_paths:
            directory_names = [hit.path.parent.name for hit in collection.search(query_path, top=5)]
            assert len(directory_names) == 5
            assert directory_names.count("burst") + directory_names.count("blank") <= 2, query_path


def test_ranking_uses_raw_scores_until_graph_is_built(scene_directory):
    with ww.Collection(scene_directory) as collection:
        collection.update(neighbours=False)
        query = ImageQuery(methods=parse_methods("look"), image=collection.service.load_image("auroras/auroras-01.jpg"))
        without_graph = rank_images(collection.service.context, query)
        collection.update()
        with_graph = rank_images(collection.service.context, query)
    assert without_graph.raw_scores.tolist() == sorted(without_graph.raw_scores, reverse=True)
    assert sorted(with_graph.image_ids) == sorted(without_graph.image_ids)
    assert with_graph.image_ids.tolist() != without_graph.image_ids.tolist()


def test_results_are_independent_of_update_history_and_file_names(writable_directory, tmp_path):
    for seed in range(120):
        save_pixels(writable_directory / f"{seed}.png", make_random_image(seed))
    with ww.Collection(writable_directory) as collection:
        collection.update()
        shutil.rmtree(writable_directory / "reefs")
        for seed in range(120, 150):
            save_pixels(writable_directory / f"{seed}.png", make_random_image(seed))
        collection.update()
        incremental_hits = collection.search(make_random_image(999), top=None)
    assert len(incremental_hits) == 205
    (tmp_path / "renamed").mkdir()
    for hit in incremental_hits:
        shutil.copy(hit.path, tmp_path / "renamed" / f"{hit.path.name[::-1]}{hit.path.suffix}")
    with ww.Collection(tmp_path / "renamed") as collection:
        rebuilt_hits = collection.search(make_random_image(999), top=None)
    expected = [(hit.path.name, hit.score) for hit in incremental_hits]
    assert [(hit.path.stem[::-1], hit.score) for hit in rebuilt_hits] == expected
