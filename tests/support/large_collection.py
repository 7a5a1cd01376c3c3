"""A collection of 408 scenes, with the limits lowered so that it takes the code paths of a large one."""

import shutil
from contextlib import contextmanager
from functools import cache

import pytest

import wwbrowser as ww
from support.config import override_config
from wwbrowser.core.app_directories import get_data_directory
from wwbrowser.services.sample_collection import paint_collection


@contextmanager
def open_large_collection(tmp_path, monkeypatch):
    """Yield an indexed copy in `tmp_path`, which the test may modify."""
    override_config(
        monkeypatch,
        max_exhaustive_count=100,
        min_shortlist_size=60,
        max_graph_rebuild_count=150,
        max_full_layout_count=150,
        max_landmark_count=150,
    )
    image_directory, data_directory = _build_template(tmp_path.parent / "large-collection")
    shutil.copytree(data_directory, get_data_directory(), dirs_exist_ok=True)
    ww.move_index(image_directory, shutil.copytree(image_directory, tmp_path / "scenes"))
    with ww.Collection(tmp_path / "scenes") as collection:
        collection.update()
        yield collection


@cache
def _build_template(directory):
    image_directory = paint_collection(directory / "scenes", count_per_kind=34, long_side_px=120)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WWBROWSER_HOME", str(directory / "data"))
        with ww.Collection(image_directory) as collection:
            collection.update()
    return image_directory, directory / "data"
