import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from support.temporary_trash import create_temporary_trash

import wwbrowser as ww
from wwbrowser.core.errors import CorruptIndexError, StaleSnapshotError
from wwbrowser.core.tasks import SILENT_TASK, TaskContext
from wwbrowser.descriptors.registry import DEFAULT_METHOD
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.index.candidate_set import get_artifact_key
from wwbrowser.search.query import ImageQuery
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.requirements import get_method_requirements


@pytest.fixture
def service(image_directory) -> CollectionService:
    with closing(CollectionService(image_directory)) as opened:
        opened.update_index(get_method_requirements(parse_methods(None)), SILENT_TASK)
        yield opened


def test_stale_snapshot_is_refreshed_and_the_operation_repeated(service):
    service.context.reader.index.images.remove_paths(["deserts/deserts-01.jpg"])
    image = service.run_operation(lambda context: context.load_indexed_image(context.snapshot.image_ids[0]))
    assert image.name == "deserts-02.jpg"


def test_stale_error_on_a_current_snapshot_is_raised(service):
    with pytest.raises(StaleSnapshotError):
        service.run_operation(lambda context: context.load_indexed_image(10**6))


def test_corrupt_index_is_replaced_once_and_requirements_are_met_again(service):
    image_counts, rebuilds = [], []
    service.on_rebuilt = lambda: rebuilds.append(service.notice)

    def fail_as_corrupt(context):
        image_counts.append(len(context.snapshot))
        raise CorruptIndexError

    with pytest.raises(CorruptIndexError):
        service.run_operation(fail_as_corrupt, SILENT_TASK, get_method_requirements(parse_methods(None)))
    assert image_counts == [15, 15]
    assert len(rebuilds) == 1


def test_query_image_from_a_replaced_index_is_not_confused_with_a_reused_id(service):
    query = ImageQuery(methods=parse_methods(None), image=service.load_image("deserts/deserts-01.jpg"))
    expected = service.search_images(query, 5, SILENT_TASK).create_hits()
    other_id = service.load_image("reefs/reefs-01.jpg").image_id
    query = replace(query, image=replace(query.image, image_id=other_id))
    assert service.search_images(query, 5, SILENT_TASK).create_hits() == expected


def test_context_is_replaced_only_by_a_change_and_retains_its_snapshot(service):
    before = service.refresh_context()
    assert service.refresh_context() is before
    before.reader.index.images.remove_paths(["deserts/deserts-01.jpg"])
    assert (len(service.refresh_context().snapshot), len(before.snapshot)) == (14, 15)


def test_cancelled_trash_returns_the_moved_files_and_drops_them_from_the_index(service, monkeypatch, tmp_path):
    trash = create_temporary_trash(monkeypatch, tmp_path / "user")
    shutil.copytree(service.roots.single_directory / "reefs", service.roots.single_directory / "backup")
    duplicates = service.find_duplicates(SILENT_TASK)
    removed_ids = {file.image_id for file in duplicates.files if file.is_redundant}
    task = TaskContext(lambda progress: progress.done == 1 and task.token.cancel())
    result = service.files.remove_duplicates(duplicates, removed_ids, task)
    assert (len(removed_ids), len(result.moved), len(list(trash.iterdir())), service.count_images()) == (5, 2, 2, 18)


def test_duplicates_alone_compute_no_default_descriptors(image_directory):
    with ww.Collection(image_directory) as collection:
        collection.update("blocks")
        assert collection.duplicates() == []
        assert collection.service.context.count_described(DEFAULT_METHOD) == 0


def test_update_deletes_obsolete_descriptors_with_their_artifacts(service, monkeypatch):
    index, old_key = service.context.reader.index, get_artifact_key(DEFAULT_METHOD)
    monkeypatch.setattr(type(DEFAULT_METHOD), "version", 2)
    assert index.graphs.has_artifact(old_key)
    service.update_index(get_method_requirements(parse_methods(None)), SILENT_TASK)
    assert [len(index.descriptors.list_image_ids(key)) for key in ("look/1", "look/2", "colour/1")] == [0, 15, 15]
    assert not index.graphs.has_artifact(old_key)
    assert index.graphs.has_artifact(get_artifact_key(DEFAULT_METHOD))


def test_operation_is_repeated_for_as_long_as_the_index_changes(service):
    def remove_and_load_first_image(context):
        if len(context.snapshot) > 12:
            context.reader.index.images.remove_paths(context.snapshot.paths[:1])
        return context.load_indexed_image(context.snapshot.image_ids[0])

    assert service.run_operation(remove_and_load_first_image).name == "deserts-04.jpg"


def test_search_by_a_file_that_was_deleted_since_the_last_update_raises(service):
    (service.roots.single_directory / "reefs/reefs-01.jpg").unlink()
    with (
        ww.Collection(service.roots.single_directory) as collection,
        pytest.raises(ww.PictureError, match="does not exist"),
    ):
        collection.search("reefs/reefs-01.jpg")
