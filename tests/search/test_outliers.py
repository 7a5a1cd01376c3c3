import shutil

import numpy as np
import pytest
from support.image_factory import save_pixels

import wwbrowser as ww


@pytest.fixture(scope="module")
def collection(scene_directory, tmp_path_factory):
    """The scenes, with one reef among the deserts and one noise image alone in its directory."""
    image_directory = shutil.copytree(scene_directory, tmp_path_factory.mktemp("outliers") / "images")
    (image_directory / "reefs/reefs-01.jpg").rename(image_directory / "deserts/misfiled.jpg")
    noise = np.random.default_rng(0).integers(2, size=(60, 90, 1)) * [255, 0, 255]
    save_pixels(image_directory / "alone/noise.png", noise)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WWBROWSER_HOME", str(tmp_path_factory.mktemp("home")))
        with ww.Collection(image_directory) as collection:
            yield collection


@pytest.mark.parametrize("method", ["look", "look+texture"])
def test_outlier_ranks_first_and_scores_ascend(collection, method):
    hits = collection.unusual(None, method=method)
    scores = [hit.score for hit in hits]
    assert (hits[0].path.name, len(hits)) == ("noise.png", 61)
    assert scores == sorted(scores)
    assert 0 <= scores[0] < scores[-1] <= 100


def test_directory_scope_ranks_misfiled_image_first_and_hides_singleton(collection):
    hits = collection.unusual(None, within="subfolder")
    assert (hits[0].path.name, len(hits), hits.hidden) == ("misfiled.jpg", 60, 1)


def test_shortlist_keeps_misfiled_image_and_respects_filters(collection, small_shortlist):
    assert collection.unusual(1, within="subfolder")[0].path.name == "misfiled.jpg"
    assert {hit.path.parent.name for hit in collection.unusual(subfolder="forests")} == {"forests"}
    assert collection.unusual(name="absent") == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "blocks"}, "blocks cannot find unusual"),
        ({"within": None}, "within must be"),
        ({"within": "album"}, "subfolder"),
    ],
)
def test_outlier_search_rejects_invalid_options(collection, options, message):
    with pytest.raises(ww.InputError, match=message):
        collection.unusual(**options)


def test_misfiled_images_rank_before_atypical_ones_on_corel1k(real_data_directory, tmp_path):
    class_directories = sorted(path for path in (real_data_directory / "corel1k").iterdir() if path.is_dir())
    for index, class_directory in enumerate(class_directories):
        misfiled_path, *paths = sorted(class_directory.glob("*.jpg"))[:30]
        correct_directory, wrong_directory = tmp_path / str(index), tmp_path / str((index + 3) % 10)
        correct_directory.mkdir(exist_ok=True)
        wrong_directory.mkdir(exist_ok=True)
        (wrong_directory / "misfiled.jpg").symlink_to(misfiled_path)
        for path in paths:
            (correct_directory / path.name).symlink_to(path)
    with ww.Collection(tmp_path) as collection:
        assert [hit.path.name for hit in collection.unusual(10, within="subfolder")].count("misfiled.jpg") >= 7
