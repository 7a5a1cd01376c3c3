"""The sample collection: synthetic scenes that are generated on first use."""

from concurrent.futures import as_completed
from contextlib import closing
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from wwbrowser.core.app_directories import ensure_private_directory, get_data_directory
from wwbrowser.core.tasks import SILENT_TASK, Stage, TaskContext
from wwbrowser.imaging import encode_jpeg
from wwbrowser.indexing.workers.local import LocalWorkers
from wwbrowser.sample_data import SCENE_KINDS, paint_scene


def ensure_sample_collection(task: TaskContext = SILENT_TASK) -> Path:
    directory = get_data_directory() / "samples" / "Synthetic scenes"
    if not directory.exists():
        # The rename is atomic, so the directory is complete if it exists.
        with TemporaryDirectory(dir=ensure_private_directory(directory.parent.name)) as temporary_directory:
            paint_collection(Path(temporary_directory, "painting"), task=task).rename(directory)
    return directory


def paint_collection(
    directory: Path, count_per_kind: int = 25, long_side_px: int = 720, task: TaskContext = SILENT_TASK
) -> Path:
    """Write `count_per_kind` scenes of every kind, with one subdirectory for each kind."""
    with closing(LocalWorkers(len(SCENE_KINDS))) as workers:
        scenes = product(SCENE_KINDS, range(count_per_kind))
        futures = [workers.submit(_write_scene, directory, kind, index, long_side_px) for kind, index in scenes]
        for done_count, future in enumerate(as_completed(futures), 1):
            future.result()
            task.report_progress(Stage.GENERATING_SAMPLE, done_count, len(futures))
    return directory


def _write_scene(directory: Path, kind: str, index: int, long_side_px: int) -> None:
    path = directory / kind / f"{kind}-{index + 1:02}.jpg"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_jpeg(paint_scene(kind, index, long_side_px), 92))
