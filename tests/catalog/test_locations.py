"""The user's data follows a picture."""

import os
import shutil

import pytest
from support.described_files import build_exif, get_names, save_described_image

import wwbrowser as ww


def list_rated(directory):
    with ww.Collection(directory) as collection:
        return [hit.path.relative_to(directory).as_posix() for hit in collection.search(min_rating=5)]


@pytest.fixture
def path(collection):
    """A rated image. Its collection is closed."""
    path = save_described_image(collection.folder / "reefs/a.jpg", 1, exif=build_exif())
    collection.set_rating(path, 5)
    collection.close()
    return path


@pytest.mark.parametrize("forgets_index", [False, True])
@pytest.mark.parametrize(
    "change", ["rename", "move across drives", "edit", "edit with backup", "swap", "rename folder", "move and retag"]
)
def test_rating_follows_file(path, image_directory, change, forgets_index):
    other, expected = path.with_name("reefs-01.jpg"), "b.jpg"
    match change:
        case "rename":
            shutil.copy(path, path.with_name("0 twin.jpg"))
            path.rename(image_directory / "b.jpg")
        case "move across drives":
            shutil.copy(path, image_directory / "b.jpg")
            path.unlink()
        case "edit" | "edit with backup":
            if change == "edit with backup":
                shutil.copy(path, path.with_name("backup.jpg"))
            os.replace(save_described_image(path.with_name("temporary.jpg"), 2, exif=build_exif()), path)  # noqa: PTH105
            expected = "reefs/a.jpg"
        case "swap":
            for source, target in ((path, image_directory / "x"), (other, path), (image_directory / "x", other)):
                source.rename(target)
            expected = "reefs/reefs-01.jpg"
        case "rename folder":
            path.parent.rename(image_directory / "sea")
            expected = "sea/a.jpg"
        case "move and retag":
            save_described_image(image_directory / "b.jpg", 1, exif=build_exif(Artist="someone"))
            path.unlink()
    if forgets_index:
        ww.forget_index(image_directory)
    assert list_rated(image_directory) == [expected]


def test_other_shot_under_same_name_gets_no_rating_and_original_regains_it(path, image_directory, tmp_path):
    path.rename(tmp_path / "away.jpg")
    save_described_image(path, 2, exif=build_exif(taken="2025:01:01 10:00:00"))
    assert list_rated(image_directory) == []
    shutil.copy(tmp_path / "away.jpg", image_directory / "back.jpg")
    assert list_rated(image_directory) == ["back.jpg"]


def test_backup_that_is_opened_while_drive_is_unplugged_does_not_take_rating(path, image_directory, tmp_path):
    backup = shutil.copytree(image_directory, tmp_path / "backup")
    assert list_rated(backup) == []
    image_directory.rename(tmp_path / "unplugged")
    assert list_rated(backup) == ["reefs/a.jpg"]
    (tmp_path / "unplugged").rename(image_directory)
    assert list_rated(image_directory) == ["reefs/a.jpg"]


def test_rating_shows_in_parent_and_child_collections_and_on_undecodable_name(path, image_directory):
    path.rename(path.with_name(name := os.fsdecode(b"\xff.jpg")))
    assert list_rated(path.parent) == [name]
    with ww.Collection(image_directory.parent) as collection:
        assert get_names(collection.search(min_rating=5)) == [name]
