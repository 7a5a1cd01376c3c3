"""Collections of several directories, and the library."""

import shutil

import pytest
from support.described_files import get_names

import wwbrowser as ww
from wwbrowser.indexing import extractor


@pytest.fixture
def directories(image_directory, tmp_path):
    """Two directories of one name on different branches, with 5 and 10 images."""
    (tmp_path / "drive" / "pictures").mkdir(parents=True)
    shutil.move(image_directory / "reefs", tmp_path / "drive" / "pictures")
    return tmp_path / "drive" / "pictures", image_directory


def forbid_decoding(monkeypatch):
    monkeypatch.setattr(extractor, "read_working_image", None)


def test_several_directories_are_searched_mapped_and_deduplicated_as_one(directories):
    first, second = directories
    copy_path = shutil.copy(first / "reefs/reefs-01.jpg", second / "copy.jpg")
    (second / "link").symlink_to(first)
    with ww.Collection([first, second, second / "deserts"]) as collection:
        assert collection.search(first / "reefs/reefs-01.jpg")[0].path == copy_path
        assert (len(collection), len(set(collection.map().paths)), collection.folders) == (16, 16, [first, second])
        assert len(collection.search(subfolder=first)) == 5
        assert [set(group) for group in collection.duplicates()] == [{copy_path, first / "reefs/reefs-01.jpg"}]
    assert ww.list_indexes()[0].folders == (first, second)


def test_offline_root_keeps_its_images_and_their_data(directories, tmp_path):
    with ww.Collection(directories) as collection:
        collection.set_rating(directories[0] / "reefs/reefs-01.jpg", 5)
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    with ww.Collection(directories) as collection:
        report = collection.update()
        assert (report.offline, report.removed, report.skipped, len(collection)) == ([directories[0]], 0, [], 15)
        assert get_names(collection.search(min_rating=5)) == ["reefs-01.jpg"]


@pytest.mark.parametrize(
    ("indexed", "opened", "count"), [(["."], "reefs", 5), (["deserts", "forests", "reefs"], ".", 15)]
)
def test_parent_or_child_of_indexed_directory_is_not_decoded(image_directory, monkeypatch, indexed, opened, count):
    for name in indexed:
        with ww.Collection(image_directory / name) as collection:
            collection.update("look+blocks")
    forbid_decoding(monkeypatch)
    with ww.Collection(image_directory / opened) as collection:
        assert collection.update("blocks").added == count == len(collection.search(top=None))


def test_file_that_changed_since_other_index_is_decoded(image_directory):
    with ww.Collection(image_directory) as collection:
        collection.update()
    shutil.copy(image_directory / "forests/forests-01.jpg", image_directory / "reefs/reefs-01.jpg")
    with ww.Collection(image_directory / "reefs") as collection:
        assert collection.search(image_directory / "forests/forests-01.jpg")[0].identical


def test_library_merges_nested_directories_and_follows_other_programs(image_directory, monkeypatch, run_cli):
    with ww.open_library() as library:
        assert library.search() == []
        for name in ("deserts", "forests", "reefs", "reefs"):
            library.add_folder(image_directory / name)
        assert len(library.search(top=None)) == 15
        forbid_decoding(monkeypatch)
        assert run_cli("library", "add", image_directory)[:2] == (0, f"{image_directory}\n")
        library.add_folder(image_directory / "reefs")
        assert library.folders == [image_directory]
        assert sorted(hit.path for hit in library.search(top=None)) == sorted(image_directory.rglob("*.jpg"))
        assert library.undo().description == f"Add {image_directory} to the library"
        library.remove_folder(image_directory / "deserts")
        assert len(library.search(top=None)) == 10
    assert run_cli("search", "@library", image_directory / "reefs/reefs-01.jpg", "--top", "30")[1].count("\n") == 9
    assert run_cli("evaluate", "@library", "--top", "4")[0] == 0
    assert "not one of the library's" in run_cli("library", "remove", image_directory)[0]
    assert "does not exist" in run_cli("library", "add", image_directory / "absent")[0]
    assert "the library" in run_cli("indexes")[1]
    assert run_cli("forget", "@library")[0] == 0
