"""Shared benchmark helpers: the data directories, timers, and generated collections."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path

import numpy as np
from joblib.externals.loky import ProcessPoolExecutor
from PIL import Image

REAL_DATA_DIRECTORY = Path(os.environ.get("WWBROWSER_DATA", Path(__file__).parents[2] / "shared" / "data"))
CACHE_DIRECTORY = Path(tempfile.gettempdir()) / "wwbrowser-benchmarks"
_DIRECTORY_INDEX_RANGE = 5000


def create_temporary_home() -> AbstractContextManager[object]:
    """Point `WWBROWSER_HOME` at a new temporary directory, unless it is set, so that indexes can be reused."""
    if "WWBROWSER_HOME" in os.environ:
        return nullcontext()
    CACHE_DIRECTORY.mkdir(exist_ok=True)
    home_directory = tempfile.TemporaryDirectory(dir=CACHE_DIRECTORY)
    os.environ["WWBROWSER_HOME"] = home_directory.name
    return home_directory


def time_call[T](function: Callable[[], T]) -> tuple[float, T]:
    """Return the wall time of `function` in seconds, and its result."""
    started_at = time.perf_counter()
    result = function()
    return time.perf_counter() - started_at, result


def measure_median_time(function: Callable[[], object], repeat_count: int = 7) -> float:
    """Return the median wall time of `function`, in seconds."""
    return statistics.median(time_call(function)[0] for _ in range(repeat_count))


def ensure_variant_collection(image_count: int) -> Path:
    """Return a cached directory of random crops, flips and colour shifts of the Corel images, at 384 x 256 px."""
    directory = CACHE_DIRECTORY / str(image_count)
    if not directory.exists():
        source_paths = sorted(REAL_DATA_DIRECTORY.glob("corel*/*/*.jpg"))
        np.random.default_rng(0).shuffle(source_paths)
        index_ranges = [range(start, image_count, len(source_paths)) for start in range(len(source_paths))]
        staging_directory = directory.with_suffix(".unfinished")
        with ProcessPoolExecutor() as executor:
            list(executor.map(partial(_write_variants, staging_directory), source_paths, index_ranges, chunksize=20))
        staging_directory.rename(directory)
    return directory


def _write_variants(output_directory: Path, source_path: Path, variant_indices: range) -> None:
    """Write one variant of `source_path` for each index, which is also its random seed and its file name."""
    source = Image.open(source_path).convert("RGB")
    source_size = np.array(source.size)
    output_size = (384, 256) if source.width > source.height else (256, 384)
    for index in variant_indices:
        rng = np.random.default_rng(index)
        crop_size = source_size * rng.uniform(0.4, 1) * rng.uniform(0.9, 1, 2)
        top_left = (source_size - crop_size) * rng.random(2)
        image = source.resize(output_size, Image.Resampling.BILINEAR, (*top_left, *(top_left + crop_size)))
        if rng.random() < 0.5:
            image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        tone_curves = (np.arange(256) / 255) ** rng.uniform(0.7, 1.4) * rng.uniform(0.8, 1.2, (3, 1))
        path = output_directory / source_path.parent.name / f"{index // _DIRECTORY_INDEX_RANGE:02}" / f"{index}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        image.point((255 * tone_curves.clip(0, 1)).astype(int).ravel().tolist()).save(path, quality=85)
