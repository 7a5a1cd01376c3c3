"""An index that release 0.1.0 (commit 0ccf727) wrote, with `look`, `blocks`, a map and duplicates."""

import io
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from support.image_factory import make_random_image
from support.tiny_models import write_dinov2

import wwbrowser as ww
from wwbrowser.core.app_directories import ensure_private_directory
from wwbrowser.core.tasks import Stage
from wwbrowser.descriptors.neural.dinov2 import Dinov2Method
from wwbrowser.descriptors.registry import DEFAULT_METHOD
from wwbrowser.index.artifact_store import ArtifactKey
from wwbrowser.index.index import Index
from wwbrowser.index.registry import get_index_path


@pytest.fixture
def extracted_directory(tmp_path):
    with tarfile.open(Path(__file__).with_name("index-version-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def migrated_directory(extracted_directory):
    ensure_private_directory("indexes")
    shutil.copy(extracted_directory / "index.sqlite", get_index_path(extracted_directory / "elsewhere"))
    ww.move_index(extracted_directory / "elsewhere", extracted_directory / "pictures")
    return extracted_directory / "pictures"


def test_version_1_opens_offline_and_recomputes_nothing(migrated_directory):
    migrated_directory.rename(migrated_directory.with_name("unplugged"))
    reports = []
    with ww.Collection(migrated_directory) as collection:
        assert (len(collection), collection.notice, len(collection.map(on_progress=reports.append).xy)) == (5, None, 5)
        for method in ("look", "blocks"):
            assert (
                collection.search("plain.jpg", 1, method=method, on_progress=reports.append)[0].path.name
                == "plain copy.jpg"
            )
    assert {progress.stage for progress in reports} <= {Stage.SCANNING}


def test_version_1_artifacts_keep_their_arrays(extracted_directory, migrated_directory):
    with closing(sqlite3.connect(extracted_directory / "index.sqlite")) as connection:
        expected = {key: np.load(io.BytesIO(blob)) for key, blob in connection.execute("SELECT * FROM derived")}
    with closing(Index(get_index_path(migrated_directory))) as index:
        look_key = ArtifactKey("look", ("look/1",))
        actual = {
            "sketches look look/1": index.embeddings.load_artifact(look_key),
            "graph look look/1": index.graphs.load_artifact(look_key),
            "tests graph look look/1": index.pair_scores.load_artifact(look_key),
            "map kruskal look ['look/1']": index.layouts.load_artifact(look_key._replace(name="kruskal look")),
            "copies 2": index.duplicate_pairs.load_artifact(ArtifactKey()),
        }
    assert actual.keys() == expected.keys()
    for key, arrays in actual.items():
        assert sorted(array.tobytes() for array in arrays) == sorted(
            array.tobytes() for array in expected[key].values()
        )


def test_only_images_that_version_1_misread_are_extracted_again(migrated_directory, monkeypatch):
    calls, method_type, reports = [], type(DEFAULT_METHOD), []
    extract = method_type.extract_descriptor
    monkeypatch.setattr(
        method_type, "extract_descriptor", lambda method, pixels: calls.append(1) or extract(method, pixels)
    )
    with ww.Collection(migrated_directory) as collection:
        report = collection.update()
        assert (report.added, report.changed, report.removed, report.skipped, len(calls)) == (1, 1, 0, [], 2)
        assert [hit.path.name for hit in collection.search(taken_until="2003-12-31")] == ["digitized.jpg"]
        assert collection.search(make_random_image(3, (24, 32)), 1)[0].path.name == "ten bits.png"
        collection.update(on_progress=reports.append)
        assert {progress.stage for progress in reports} == {Stage.SCANNING}


@pytest.mark.parametrize("has_weights", [True, False])
def test_descriptors_keyed_by_model_path_are_found_by_that_method(extracted_directory, tmp_path, has_weights):
    model_directory, path = tmp_path / "modèle", tmp_path / "copy.sqlite"
    if has_weights:
        write_dinov2(model_directory)
    old_key, key = f"content/1/model={model_directory}/look/1", Dinov2Method(str(model_directory)).key
    shutil.copy(extracted_directory / "index.sqlite", path)
    with closing(sqlite3.connect(path, autocommit=True)) as connection:
        count = connection.execute("UPDATE records SET method = ? WHERE method = 'look/1'", [old_key]).rowcount
        connection.execute("UPDATE derived SET key = ? WHERE key = 'graph look look/1'", [f"graph spec {old_key}"])
    with closing(Index(path)) as index:
        assert len(index.descriptors.list_image_ids(key)) == count > 0
        assert index.graphs.load_artifact(ArtifactKey("spec", (key,)))
    assert (key != old_key) == has_weights
