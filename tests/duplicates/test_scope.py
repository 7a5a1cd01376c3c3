"""The limits on duplicates, and the user's say in what stays."""

import shutil

import pytest
from PIL import Image
from support.described_files import read_tree

import wwbrowser as ww


@pytest.fixture
def collection(image_directory):
    """A reef is also in `forests`, halved; a desert has an identical twin beside it and another in `reefs`."""
    with Image.open(image_directory / "reefs/reefs-01.jpg") as image:
        image.resize((image.width * 3 // 4, image.height * 3 // 4), Image.Resampling.LANCZOS).save(
            image_directory / "forests/small.jpg"
        )
    for name in ("deserts/twin.jpg", "reefs/leak.jpg"):
        shutil.copy(image_directory / "deserts/deserts-01.jpg", image_directory / name)
    with ww.Collection(image_directory) as collection:
        yield collection


def list_groups(collection, **options):
    return sorted(sorted(path.stem for path in group) for group in collection.duplicates(**options))


def test_identical_and_across_limit_groups(collection):
    assert list_groups(collection) == [["deserts-01", "leak", "twin"], ["reefs-01", "small"]]
    assert list_groups(collection, identical=True) == [["deserts-01", "leak", "twin"]]
    assert list_groups(collection, across=["forests", collection.folder / "reefs"]) == [["reefs-01", "small"]]
    assert list_groups(collection, across=["forests", "deserts"]) == []
    for across, expected in ((["deserts", "reefs"], {"leak"}), (["reefs", "deserts"], {"deserts-01", "twin"})):
        assert {path.stem for path in collection.duplicates(across=across)[0].removable} == expected


@pytest.mark.parametrize("across", [["reefs"], ["reefs", "absent"], [".", "reefs"], ["reefs", "/"]])
def test_invalid_directories_raise(collection, across):
    with pytest.raises(ww.InputError):
        collection.duplicates(across=across)


@pytest.mark.parametrize("mark", ["keep", "protect", "tag"])
def test_marked_file_is_the_one_that_stays(collection, mark):
    {
        "keep": collection.set_keep,
        "protect": lambda _: collection.set_protected("reefs"),
        "tag": lambda path: collection.add_tags(path, "x"),
    }[mark]("reefs/leak.jpg")
    (group,) = collection.duplicates(identical=True)
    assert (group[0].name, len(group.removable)) == ("leak.jpg", 2)
    assert not collection.trash(["reefs/leak.jpg"]).moved


def test_pair_that_is_no_duplicate_stays_apart_after_rename_and_rebuild(collection):
    collection.mark_not_duplicates(["reefs/reefs-01.jpg", "forests/small.jpg"])
    (collection.folder / "forests/small.jpg").rename(collection.folder / "renamed.jpg")
    collection.close()
    ww.forget_index(collection.folder)
    with ww.Collection(collection.folder) as reopened:
        assert list_groups(reopened) == [["deserts-01", "leak", "twin"]]


def test_command_moves_duplicates_to_directory_and_undoes_it(collection, tmp_path, run_cli):
    files = read_tree(collection.folder)
    assert (
        run_cli(
            "duplicates",
            collection.folder,
            "--across",
            "deserts",
            "--across",
            "reefs",
            "--move-to",
            tmp_path / "out",
            "--yes",
        )[0]
        == 0
    )
    assert list(read_tree(tmp_path / "out")) == ["reefs/leak.jpg"]
    run_cli("undo")
    assert read_tree(collection.folder) == files
