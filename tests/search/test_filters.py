import os
from datetime import date, datetime

import numpy as np
import pytest
from PIL import Image
from support.image_factory import make_random_image, save_pixels
from support.image_files import build_exif

from wwbrowser import Collection
from wwbrowser.core.tasks import SILENT_TASK
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.search.filters import SelectionFilter
from wwbrowser.search.query import ListQuery
from wwbrowser.search.query_parsing import build_search_query, parse_filter_options
from wwbrowser.search.results import Ranking

PATHS = ["Rome/Cafe\u0301 [1].png", "Rome/forum.jpg", "Rome/night/forum.png", "Romeo/stage.png", "top.png"]
BURST_PATHS = [f"burst/{index}.png" for index in range(4)]
BURST_IMAGE = make_random_image(50)


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    image_directory = tmp_path_factory.mktemp("filters")
    exif = Image.Exif()
    exif[0x9003] = "2019:05:04 23:59:59"
    for seed, path in enumerate(PATHS):
        pixels = make_random_image(seed, (500, 400) if path == "top.png" else (48, 64))
        save_pixels(image_directory / path, pixels, **({"exif": exif} if path.endswith("jpg") else {}))
    os.utime(image_directory / "top.png", (0, datetime(2021, 3, 1, 0, 0, 1).timestamp()))
    for index, path in enumerate(BURST_PATHS):
        save_pixels(image_directory / path, np.clip(BURST_IMAGE.astype(int) + index, 0, 255))
    for seed in range(40):
        save_pixels(image_directory / f"rest/{seed}.png", make_random_image(100 + seed))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WWBROWSER_HOME", str(tmp_path_factory.mktemp("home")))
        with Collection(image_directory) as collection:
            collection.update()
            yield collection


def run_query(collection, image=None, top_k=None, selection=None, **filter_options) -> Ranking:
    options = ListQuery(
        methods=parse_methods(None),
        filters=parse_filter_options(collection.folder, filter_options),
        fold_bursts=filter_options.get("fold_bursts", False),
    ).replace_selection(selection)
    query = build_search_query(options, collection.service.load_image, image, None, (), (), None)
    return collection.service.search_images(query, top_k, SILENT_TASK, update_first=False)


@pytest.mark.parametrize("image", [None, make_random_image(7)], ids=["listing", "search"])
@pytest.mark.parametrize(
    ("filter_options", "expected_indices"),
    [
        ({"name": "FORUM"}, [1, 2]),
        ({"name": "png  rome"}, [0, 2, 3]),
        ({"name": "f?rum*png"}, [2]),
        ({"name": "café ?1]"}, [0]),
        ({"name": "caf*[1]"}, [0]),
        ({"name": "absent"}, []),
        ({"subfolder": "Rome"}, [0, 1, 2]),
        ({"subfolder": "./Rome/night/"}, [2]),
        ({"taken_until": date(2019, 5, 4)}, [1]),
        ({"taken_from": date(2019, 5, 5), "taken_until": date(2021, 3, 1)}, [4]),
        ({"taken_from": date.min, "taken_until": date.max, "name": "top"}, [4]),
        ({"min_megapixels": 0.2}, [4]),
        ({"max_megapixels": 0.1, "name": "top"}, []),
    ],
)
def test_filters_select_matching_images_and_count_the_rest(collection, image, filter_options, expected_indices):
    ranking = run_query(collection, image, **filter_options)
    assert set(ranking.images.paths) == {PATHS[index] for index in expected_indices}
    assert (ranking.hidden_count, ranking.remaining_count) == (len(collection) - len(expected_indices), 0)


def test_selection_filter_passes_only_selected_assets(collection):
    snapshot = collection.service.context.snapshot
    selection = SelectionFilter(frozenset(snapshot.asset_ids[2:4].tolist()))
    assert run_query(collection, selection=selection).images.paths == snapshot.paths[2:4]
    assert len(run_query(collection, make_random_image(7), selection=SelectionFilter(frozenset()))) == 0


def test_other_directories_filter_excludes_query_directory_but_not_subdirectories(collection):
    ranking = run_query(collection, PATHS[1], other_folders=True)
    assert ranking.hidden_count == 1
    assert PATHS[0] not in ranking.images.paths
    assert PATHS[2] in ranking.images.paths


def test_date_filter_counts_images_that_pass_by_mtime(image_directory):
    exif = build_exif(DateTimeOriginal="2019:05:04 10:00:00")
    save_pixels(image_directory / "dated.jpg", make_random_image(0), exif=exif)
    with Collection(image_directory) as collection:
        hits = collection.search(taken_from="2019-01-01")
        assert (len(hits), hits.dated_by_file) == (16, 15)
        assert collection.search("reefs/reefs-01.jpg").dated_by_file == 0


@pytest.mark.parametrize("image", [None, BURST_IMAGE], ids=["listing", "search"])
def test_fold_bursts_keeps_first_shot_and_counts_the_others(collection, image):
    ranking = run_query(collection, image, fold_bursts=True)
    paths = ranking.images.paths
    assert [path for path in paths if path in BURST_PATHS] == BURST_PATHS[:1]
    assert ranking.folded_counts[paths.index(BURST_PATHS[0])] == ranking.folded_counts.sum() == 3
    assert len(run_query(collection, image, fold_bursts=True, name="absent")) == 0


def test_filters_return_images_outside_unfiltered_shortlist(collection, small_shortlist):
    exhaustive = run_query(collection, BURST_IMAGE, subfolder="Rome")
    ranking = run_query(collection, BURST_IMAGE, 2, subfolder="Rome")
    assert set(ranking.images.paths) == set(exhaustive.images.paths) == set(PATHS[:3])
    assert (ranking.remaining_count, ranking.hidden_count) == (0, len(collection) - 3)
    ranking = run_query(collection, BURST_IMAGE, 2, subfolder="rest")
    assert (len(ranking), ranking.remaining_count, ranking.hidden_count) == (2, 38, len(collection) - 40)


def test_fold_bursts_returns_top_k_results_from_shortlist(collection, small_shortlist):
    assert len(run_query(collection, BURST_IMAGE, 3, fold_bursts=True)) == 3
