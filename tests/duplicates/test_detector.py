import shutil
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from support import duplicate_factory
from support.config import override_config
from support.image_factory import make_flat_image, make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.core.errors import CancelledError
from wwbrowser.core.tasks import Stage
from wwbrowser.duplicates import thumbnail_verification
from wwbrowser.duplicates.detector import find_duplicates


def load_rgb_image(path):
    with Image.open(path) as image:
        return image.convert("RGB")


@pytest.fixture
def is_copy_calls(monkeypatch):
    calls, is_copy = [], thumbnail_verification.is_copy
    monkeypatch.setattr(thumbnail_verification, "is_copy", lambda *pair: calls.append(1) or is_copy(*pair))
    return calls


def test_duplicates_returns_absolute_paths(scene, tmp_path, monkeypatch):
    paths = [save_pixels(tmp_path / name, scene) for name in ("a.png", "a (1).png")]
    monkeypatch.chdir(tmp_path.parent)
    with ww.Collection(tmp_path.name) as collection:
        assert collection.duplicates() == [paths]


def test_each_edit_is_grouped_with_only_its_original(scene_directory, tmp_path, find_group_names):
    rng, expected = np.random.default_rng(0), []
    for index, file in enumerate(sorted(scene_directory.rglob("*.jpg"))):
        shutil.copy(file, tmp_path)
        if index % 2:
            edit = duplicate_factory.EDITS[index % len(duplicate_factory.EDITS)]
            copy = save_pixels(tmp_path / f"{edit.__name__}-{file.name}", edit(load_rgb_image(file), rng), quality=88)
            expected.append(sorted([file.name, copy.name]))
    assert len(expected) == 30
    assert sorted(map(sorted, find_group_names(tmp_path))) == sorted(expected)


@pytest.mark.parametrize(
    "edit",
    [
        lambda image: image.resize((128, 128)),
        lambda image: image.crop((0.13 * image.width, 0.13 * image.height, *image.size)),
        lambda image: image.crop((0.09 * image.width, 0, *image.size)).resize(image.size),
    ],
    ids=["squeezed", "cropped to a corner", "cropped and stretched back"],
)
def test_stretched_or_off_centre_copies_are_grouped(image_directory, edit, find_group_names):
    files = sorted(image_directory.rglob("*.jpg"))
    for file in files:
        save_pixels(image_directory / f"copy-{file.name}", edit(load_rgb_image(file)), quality=88)
    groups = find_group_names(image_directory)
    assert len(groups) >= len(files) - 1 > 0
    assert {len({name.removeprefix("copy-") for name in group}) for group in groups} == {1}


def test_recoloured_image_is_not_grouped(scene, tmp_path, find_group_names):
    save_pixels(tmp_path / "plain.png", scene)
    save_pixels(tmp_path / "warm.png", (np.asarray(scene) * [1, 0.9, 0.75]).astype(np.uint8))
    assert find_group_names(tmp_path) == []
    save_pixels(tmp_path / "small.png", scene.reduce(2))
    assert find_group_names(tmp_path) == [["plain.png", "small.png"]]


def test_partial_results_start_with_identical_files_and_only_grow(image_directory, scene, monkeypatch):
    override_config(monkeypatch, min_partial_duplicates_count=2)
    shutil.copy(image_directory / "deserts/deserts-01.jpg", image_directory / "same.jpg")
    save_pixels(image_directory / "mirror.png", duplicate_factory.mirror_image(scene, None))
    save_pixels(image_directory / "corner.png", scene.crop((22, 14, *scene.size)))
    partial_results = []
    with ww.Collection(image_directory) as collection:
        collection.update(neighbours=False)
        result = find_duplicates(collection.service.context, on_partial=partial_results.append)
    name_sets = [{file.path.name for file in duplicates.files} for duplicates in (*partial_results, result)]
    assert name_sets[0] == {"same.jpg", "deserts-01.jpg"}
    assert name_sets[0] | {"mirror.png", "reefs-01.jpg"} in name_sets
    assert all(before <= after for before, after in pairwise(name_sets))
    assert "corner.png" in name_sets[-1]


def test_images_with_same_layout_are_grouped_with_only_their_copies(scene, tmp_path, find_group_names):
    distinct_images = [
        *(make_flat_image((40 + step, 90, 160)) for step in range(4)),
        *(make_flat_image((level,) * 3) for level in (0, 200, 255)),
        *map(duplicate_factory.make_text_page, range(4)),
        *map(duplicate_factory.make_screenshot, range(4)),
        *duplicate_factory.make_video_frames(scene.resize((600, 400)), 3),
    ]
    for index, image in enumerate(distinct_images):
        save_pixels(tmp_path / f"{index}.png", image, compress_level=1)
    save_pixels(tmp_path / "blank.bmp", make_flat_image((255,) * 3))
    save_pixels(tmp_path / "page.jpg", duplicate_factory.make_text_page(2).reduce(2))
    save_pixels(tmp_path / "screen.jpg", duplicate_factory.make_screenshot(1).reduce(2))
    expected = [["12.png", "screen.jpg"], ["6.png", "blank.bmp"], ["9.png", "page.jpg"]]
    assert sorted(map(sorted, find_group_names(tmp_path))) == expected


@pytest.mark.parametrize(("seconds", "expected"), [((1, 2), []), ((1, 1), [["1.jpg", "2.jpg"]])])
def test_exposures_are_grouped_only_if_capture_times_are_equal(scene, tmp_path, seconds, expected, find_group_names):
    for index, second in enumerate(seconds, 1):
        exif = Image.Exif()
        exif.get_ifd(0x8769)[0x9003] = f"2020:01:01 10:00:0{second}"
        scene.save(tmp_path / f"{index}.jpg", exif=exif, quality=90 + index)
    assert sorted(map(sorted, find_group_names(tmp_path))) == expected


def test_successive_crops_do_not_chain_into_one_group(scene, tmp_path, find_group_names):
    image = scene.resize((600, 400))
    for step in range(8):
        save_pixels(tmp_path / f"{step}.png", image)
        x, y = image.width // 16, image.height // 16
        image = image.crop((x, y, image.width - x, image.height - y))
    steps = [[int(name[0]) for name in group] for group in find_group_names(tmp_path)]
    assert len(steps) > 1
    assert all(max(group) - min(group) <= 2 for group in steps)


def test_thumbnail_comparisons_are_linear_in_distinct_images(scene, tmp_path, is_copy_calls, find_group_names):
    for index in range(40):
        save_pixels(tmp_path / f"same-{index}.png", make_random_image(0))
        # Two clusters, each larger than an image's candidate list.
        image = scene if index % 2 else scene.crop((12, 8, scene.width - 4, scene.height))
        save_pixels(tmp_path / f"near-{index}.jpg", image, quality=55 + index)
    assert [len(group) for group in find_group_names(tmp_path)] == [40, 40]
    assert 39 <= len(is_copy_calls) <= 3 * 40


def test_search_is_incremental_and_group_survives_removal_of_representative(
    image_directory, scene, is_copy_calls, find_group_names
):
    save_pixels(image_directory / "small.png", scene.reduce(2))
    assert find_group_names(image_directory) == [["reefs-01.jpg", "small.png"]]
    is_copy_calls.clear()
    progress_reports = []
    assert find_group_names(image_directory, on_progress=progress_reports.append) == [["reefs-01.jpg", "small.png"]]
    assert not progress_reports
    save_pixels(image_directory / "mirror.jpg", duplicate_factory.mirror_image(scene, None), quality=50)
    assert find_group_names(image_directory) == [["reefs-01.jpg", "mirror.jpg", "small.png"]]
    assert len(is_copy_calls) == 1
    (image_directory / "reefs" / "reefs-01.jpg").unlink()
    assert find_group_names(image_directory) == [["mirror.jpg", "small.png"]]


@pytest.mark.parametrize("stage", [Stage.FINGERPRINTING, Stage.ALIGNING_PAIRS, Stage.VERIFYING_THUMBNAILS])
def test_cancelled_search_resumes(image_directory, scene, stage, find_group_names):
    def cancel_at_stage(progress):
        if progress.stage is stage:
            raise CancelledError

    save_pixels(image_directory / "small.png", scene.reduce(2))
    with pytest.raises(CancelledError):
        find_group_names(image_directory, on_progress=cancel_at_stage)
    assert find_group_names(image_directory) == [["reefs-01.jpg", "small.png"]]


def test_duplicates_handles_empty_directory_and_extreme_image_sizes(tmp_path, find_group_names):
    assert find_group_names(tmp_path) == []
    for index, size in enumerate([(1, 1), (2, 3), (1, 900), (900, 2), (3, 400)]):
        save_pixels(tmp_path / f"{index}.png", make_random_image(index, size))
        save_pixels(tmp_path / f"{index}.jpg", make_random_image(index, size))
        shutil.copy(tmp_path / f"{index}.png", tmp_path / f"{index} again.png")
    assert [{name[0] for name in group} for group in find_group_names(tmp_path)] == [{digit} for digit in "01234"]


def test_raw_file_is_not_grouped_with_its_jpeg(scene_directory, tmp_path):
    # The decoder is chosen by signature, not by suffix, so these files decode to identical pixels.
    for name in ("shot.jpg", "shot.NEF", "backup.nef"):
        (tmp_path / name).write_bytes((scene_directory / "reefs" / "reefs-01.jpg").read_bytes())
    with ww.Collection(tmp_path) as collection:
        assert [sorted(path.name for path in group) for group in collection.duplicates()] == [
            ["backup.nef", "shot.NEF"]
        ]
