"""Listing, moving, deleting and protecting index files."""

import shutil

import pytest

import wwbrowser as ww
from wwbrowser.core.errors import DirectoryError, StorageError
from wwbrowser.core.tasks import Stage
from wwbrowser.index.registry import get_index_path


@pytest.fixture
def collection(image_directory):
    with ww.Collection(image_directory) as collection:
        collection.update()
        yield collection


def test_forget_index_rejects_open_index(collection, image_directory):
    with pytest.raises(StorageError, match="open in another program"):
        ww.forget_index(image_directory)
    assert len(collection) == 15


def test_move_index_reuses_index_without_reading_files(collection, image_directory, tmp_path):
    collection.close()
    new_directory = shutil.copytree(image_directory, tmp_path / "new disk")
    shutil.rmtree(image_directory)
    (tmp_path / "unrelated").mkdir()
    with pytest.raises(DirectoryError, match="none of the images"):
        ww.move_index(image_directory, tmp_path / "unrelated")
    ww.move_index(image_directory, new_directory)
    events = []
    with ww.Collection(new_directory) as moved_collection:
        assert len(moved_collection) == 15
        report = moved_collection.update(on_progress=events.append)
    assert (report.added, report.changed, report.removed, report.moved) == (0, 0, 0, 0)
    assert {progress.stage for progress in events} == {Stage.SCANNING}
    assert [info.folder for info in ww.list_indexes()] == [new_directory]


@pytest.mark.usefixtures("collection")
def test_index_files_are_accessible_only_to_owner(image_directory):
    directory = get_index_path(image_directory).parent
    # The directory, the database, and its WAL and shared-memory files.
    assert [path.stat().st_mode & 0o077 for path in (directory, *directory.iterdir())] == [0] * 4


def test_thumbnail_of_removed_image_is_erased_from_disk(collection, image_directory):
    context = collection.service.load_context()
    image = context.snapshot.get_record(0)
    thumbnail_bytes = context.reader.index.images.read_thumbnail_jpeg(image.image_id)[900:960]
    files = list(get_index_path(image_directory).parent.iterdir())
    assert any(thumbnail_bytes in file.read_bytes() for file in files)
    image.path.unlink()
    collection.update()
    assert not any(thumbnail_bytes in file.read_bytes() for file in files)


def test_list_indexes_reports_directory_image_count_and_size(collection, image_directory):
    (image_directory / "reefs/reefs-01.jpg").unlink()
    collection.update()
    collection.close()
    (info,) = ww.list_indexes()
    assert (info.folder, info.pictures) == (image_directory, 14)
    assert info.size == get_index_path(image_directory).stat().st_size
