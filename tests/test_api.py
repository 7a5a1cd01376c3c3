import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from support.config import override_config
from support.image_factory import list_directory_state, make_flat_image, make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.core.errors import CancelledError, DirectoryError, StorageError
from wwbrowser.core.tasks import Stage
from wwbrowser.descriptors.tiny_image import TinyImage


@pytest.fixture
def collection(image_directory):
    """Fifteen scenes and one mirrored duplicate, indexed without a k-NN graph."""
    save_pixels(image_directory / "mirror.png", ww.load_image(image_directory / "reefs/reefs-01.jpg")[:, ::-1])
    with ww.Collection(image_directory) as collection:
        collection.update(neighbours=False)
        yield collection


def test_collection_does_not_write_to_its_directory(image_directory):
    initial_state = list_directory_state(image_directory)
    with ww.Collection(image_directory) as collection:
        collection.update()
        collection.search(make_flat_image(9))
        collection.map()
    assert list_directory_state(image_directory) == initial_state


@pytest.mark.parametrize(("image_count", "is_uniform"), [(0, False), (1, False), (2, False), (3, False), (6, True)])
def test_search_and_map_handle_small_and_uniform_collections(tmp_path, image_count, is_uniform):
    for index in range(image_count):
        save_pixels(tmp_path / f"{index}.png", make_random_image(0 if is_uniform else index))
    with ww.Collection(tmp_path) as collection:
        layout_map = collection.map()
        assert len(collection) == len(layout_map.paths) == len(collection.search(make_random_image(9))) == image_count
    assert layout_map.xy.shape == (image_count, 2)
    assert np.isfinite(layout_map.xy).all()
    assert np.isfinite(layout_map.stress)


def test_collection_rejects_missing_directory(tmp_path):
    with pytest.raises(DirectoryError, match="nowhere does not exist"):
        ww.Collection(tmp_path / "nowhere")


def test_search_rejects_missing_query_file(collection):
    with pytest.raises(ww.PictureError, match=r"nothing\.jpg: the file does not exist"):
        collection.search("nothing.jpg")


@pytest.mark.parametrize(
    ("method", "message"), [("best", "no method 'best'"), ("blocks:count=0", "count must be from 1")]
)
def test_search_rejects_invalid_method(collection, method, message):
    with pytest.raises(ww.InputError, match=message):
        collection.search(make_flat_image(0), method=method)


def test_search_by_colours_rejects_other_method(collection):
    with pytest.raises(ww.InputError, match="always uses the method colour"):
        collection.search(colours="f00", method="texture")


def test_map_rejects_unknown_layout(collection):
    with pytest.raises(ww.InputError, match="no layout"):
        collection.map(layout="spiral")


def test_closed_collection_raises_storage_error(collection):
    collection.close()
    with pytest.raises(StorageError, match="closed"):
        len(collection)


def test_script_needs_no_main_guard_and_imports_no_qt(image_directory, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, wwbrowser as ww\n"
        "with ww.Collection(sys.argv[1]) as collection:\n"
        "    print(collection.update().added, len(collection.search('reefs/reefs-01.jpg')), len(collection.map().xy))\n"
        "print({'PySide6', 'sklearn', 'matplotlib'} & set(sys.modules))\n"
    )
    process = subprocess.run([sys.executable, script, image_directory], capture_output=True, text=True)
    assert (process.stdout, process.stderr) == ("15 14 15\nset()\n", "")


def test_palette_search_and_duplicates_need_neither_files_nor_graph(collection, image_directory):
    image_directory.rename(image_directory.with_name("offline"))
    reports = []
    hits = collection.search(colours="#1b4d2a", more=["forests/forests-01.jpg"], on_progress=reports.append)
    assert hits[0].path.parent.name == "forests"
    assert len(collection.duplicates(on_progress=reports.append)) == 1
    assert not {report.stage for report in reports} & {Stage.EXTRACTING, Stage.BUILDING_GRAPH}
    collection.search("forests/forests-01.jpg", method="colour")  # Builds the graph.
    assert collection.search(colours="#1b4d2a", more=["forests/forests-01.jpg"]) == hits


def test_duplicates_derives_missing_tiny_images_from_thumbnails(collection):
    context = collection.service.context
    image_ids = context.snapshot.image_ids
    stored = context.reader.read_descriptor_stack(TinyImage(), image_ids)
    with closing(sqlite3.connect(context.reader.index.path)) as connection, connection:
        connection.execute("DELETE FROM descriptors WHERE key = ?", [TinyImage().key])
    assert 0 < np.abs(context.reader.read_descriptor_stack(TinyImage(), image_ids) - stored.astype(int)).mean() < 1
    assert len(collection.duplicates()) == 1


def test_only_multi_step_search_reports_progress_and_can_be_cancelled(collection, monkeypatch):
    def cancel_search(progress):
        if progress.stage == Stage.SEARCHING:
            raise CancelledError

    assert len(collection.search("mirror.png", on_progress=cancel_search)) == 15
    override_config(monkeypatch, scoring_chunk_size=2)
    monkeypatch.setattr("wwbrowser.core.thread_pool.get_core_count", lambda: 2)
    with pytest.raises(CancelledError):
        collection.search("mirror.png", on_progress=cancel_search)
