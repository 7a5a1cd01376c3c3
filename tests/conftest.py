"""Fixtures shared by all tests."""

import os
import shutil
import sys
from concurrent.futures import Future
from pathlib import Path

import pytest
from support.config import override_config

from wwbrowser import Collection
from wwbrowser.cli.app import run_app
from wwbrowser.indexing.workers.local import LocalWorkers
from wwbrowser.services.sample_collection import paint_collection

pytest_plugins = ["support.model_fixtures"]
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def data_directory(tmp_path_factory, monkeypatch):
    """A temporary `WWBROWSER_HOME`, which isolates each test from the user's indexes and settings."""
    directory = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WWBROWSER_HOME", str(directory))
    return directory


@pytest.fixture(autouse=True)
def inline_workers(request, monkeypatch):
    """Synchronous execution of worker jobs, unless a test is marked `worker_processes`: start-up takes seconds."""

    def submit_inline(_workers, function, /, *args, **kwargs):
        future = Future()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future

    if not request.node.get_closest_marker("worker_processes"):
        monkeypatch.setattr(LocalWorkers, "submit", submit_inline)


@pytest.fixture
def run_cli(monkeypatch, capsys):
    """A function that runs a command in this process, and returns (exit code, stdout, stderr)."""

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["wwbrowser", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            run_app()
        stdout, stderr = capsys.readouterr()
        return exit_info.value.code, stdout, stderr

    return run_command


@pytest.fixture(scope="session")
def scene_directory(tmp_path_factory):
    """A read-only directory of 60 small synthetic scenes in 12 subdirectories, such as `deserts/deserts-03.jpg`."""
    return paint_collection(tmp_path_factory.mktemp("generated") / "scenes", count_per_kind=5, long_side_px=192)


@pytest.fixture(scope="session")
def scene_data_directory(scene_directory, tmp_path_factory):
    """A read-only `WWBROWSER_HOME` in which `scene_directory` is indexed by several methods. Tests use copies."""
    directory = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("WWBROWSER_HOME", str(directory))
        with Collection(scene_directory) as collection:
            collection.update("look+colour+texture+blocks")
            collection.update("look+colour+texture")
    return directory


@pytest.fixture
def indexed_collection(scene_directory, scene_data_directory, data_directory):
    """An open `Collection` of `scene_directory`, on a per-test copy of its index."""
    shutil.copytree(scene_data_directory, data_directory, dirs_exist_ok=True)
    with Collection(scene_directory) as collection:
        collection.service.load_context()
        yield collection


@pytest.fixture
def image_directory(scene_directory, tmp_path):
    """A writable directory with 15 of the scenes, in 3 subdirectories."""
    for scene_kind in ("deserts", "forests", "reefs"):
        shutil.copytree(scene_directory / scene_kind, tmp_path / "pictures" / scene_kind)
    return tmp_path / "pictures"


@pytest.fixture(scope="session")
def real_data_directory():
    """The directory of the real image data sets. The test is skipped if it is absent."""
    directory = Path(__file__).parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("needs the real images in ../shared/data")
    return directory


@pytest.fixture
def small_shortlist(monkeypatch):
    """Config overrides that make a search of a small collection use a shortlist, as for a large one."""
    override_config(
        monkeypatch,
        max_exhaustive_count=0,
        min_shortlist_size=8,
        candidates_per_result=2,
        mean_colour_candidate_count=1,
        expansion_seed_count=1,
    )
