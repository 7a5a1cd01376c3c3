from contextlib import closing

import numpy as np
import pytest

from wwbrowser.core.roots import Roots
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.index.artifact_store import ArtifactKey, StoredLayout
from wwbrowser.index.file_records import CaptureTime, ExtractedImage, FailedFile, FileStat, MatchedFile
from wwbrowser.index.index import Index


@pytest.fixture
def index(tmp_path) -> Index:
    with closing(Index(tmp_path / "index.sqlite")) as opened:
        opened.images.change_roots(Roots.from_directories(tmp_path))
        yield opened


def make_image(path, file_hash):
    descriptors = {"test/1": bytes([0, file_hash]) * file_hash}
    return ExtractedImage(
        path, FileStat(1, 2, 3, 4), file_hash, file_hash, 40, 30, CaptureTime(5, 6), 0xABCDEF, b"jpeg", descriptors
    )


def test_asset_id_survives_edits_and_renames_but_image_id_only_renames(index, tmp_path):
    def write_and_read(record):
        changes = index.images.write_records([record])
        return *changes, index.snapshots.load_snapshot().get_record(0)

    _, original = write_and_read(make_image("a.png", 1))
    write_and_read(make_image("a.png", 2))
    edit_change, edited = write_and_read(make_image("a.png", 3))
    move_change, moved = write_and_read(MatchedFile("b.png", FileStat(1, 2, 3, 4), edited.image_id))
    assert (edit_change, move_change, moved.path) == ("changed", "moved", tmp_path / "b.png")
    assert original.image_id != edited.image_id == moved.image_id
    assert original.asset_id == edited.asset_id == moved.asset_id
    assert index.descriptors.list_image_ids("test/1").tolist() == [edited.image_id]


@pytest.mark.parametrize(("retry_at", "expected_count"), [(None, 0), (0, 1)])
def test_only_a_permanent_failure_removes_the_image(index, retry_at, expected_count):
    index.images.write_records([make_image("a.png", 1), FailedFile("a.png", FileStat(1, 2, 3, 4), "reason", retry_at)])
    assert (index.images.count_images(), list(index.images.read_failed_files())) == (expected_count, ["a.png"])


def test_snapshot_is_in_natural_order_and_descriptors_match_their_ids(index, tmp_path):
    index.images.write_records(make_image(f"{count}.png", count % 200 + 1) for count in reversed(range(600)))
    snapshot = index.snapshots.load_snapshot()
    assert snapshot.paths == [f"{count}.png" for count in range(600)]
    pairs = zip(snapshot.image_ids.tolist(), snapshot.file_hashes.tolist(), strict=True)
    expected = {image_id: bytes([0, file_hash]) * file_hash for image_id, file_hash in pairs}
    assert index.descriptors.read_descriptors("test/1", [*expected, 10**6]) == expected


def test_artifact_round_trips_and_each_save_raises_the_version(index):
    key, versions = ArtifactKey("kruskal look", ("look/1",)), [index.layouts.get_version()]
    assert index.layouts.load_artifact(key) is None
    for stress in (0.25, 0.5):
        index.layouts.save_artifact(key, StoredLayout(np.arange(3), np.eye(3, 2), stress, 7))
        versions.append(index.layouts.get_version())
    np.testing.assert_equal(index.layouts.load_artifact(key), (np.arange(3), np.eye(3, 2), 0.5, 7))
    assert versions == sorted(set(versions))
    assert index.graphs.get_version() == (0, 0)


def test_only_the_latest_layouts_of_weighted_methods_are_retained(indexed_collection):
    store = indexed_collection.service.context.reader.index.layouts
    specs = ["blocks", *(parse_methods(f"{weight}*blocks+block-means").spec for weight in range(1, 11))]
    for spec in specs:
        indexed_collection.map(spec)
    keys = [
        ArtifactKey(f"kruskal {spec}", tuple(method.key for method in parse_methods(spec).methods)) for spec in specs
    ]
    assert list(map(store.has_artifact, keys)) == [True, False, False, *[True] * 8]
