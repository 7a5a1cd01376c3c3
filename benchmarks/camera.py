"""Indexing throughput on camera JPEGs, against ImageHash's phash and reduced-size decoding alone, on all cores.

Usage: python benchmarks/camera.py
"""

import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import imagehash
from common import CACHE_DIRECTORY, REAL_DATA_DIRECTORY, create_temporary_home, time_call
from joblib.externals.loky import ProcessPoolExecutor
from PIL import Image

import wwbrowser as ww

COPY_COUNT = 100
# The baselines have no start-up cost, so one file in ten is enough to measure their throughput.
BASELINE_SUBSAMPLING = 10


def compute_phash(path: Path) -> str:
    return str(imagehash.phash(Image.open(path)))


def decode_reduced(path: Path) -> None:
    with Image.open(path) as image:
        image.draft("RGB", (384, 256))
        image.load()


def map_on_all_cores(function: Callable[[Path], object], paths: list[Path]) -> None:
    with ProcessPoolExecutor() as executor:
        list(executor.map(function, paths))


def ensure_camera_collection() -> Path:
    """Return a cached directory with `COPY_COUNT` hard-linked copies of the camera data set."""
    directory = CACHE_DIRECTORY / "camera"
    if not directory.exists():
        shutil.copytree(REAL_DATA_DIRECTORY / "camera", directory / "0")
        for index in range(1, COPY_COUNT):
            shutil.copytree(directory / "0", directory / str(index), copy_function=os.link)
    return directory


def main() -> None:
    with create_temporary_home():
        directory = ensure_camera_collection()
        paths = sorted(directory.glob("*/*"))
        with ww.Collection(directory) as collection:
            indexing_s = time_call(collection.update)[0]
        print(f"wwbrowser: {len(paths) / indexing_s:.1f} files a second, including start-up and the k-NN graph")
        sample_paths = paths[: len(paths) // BASELINE_SUBSAMPLING]
        for name, function in (("phash", compute_phash), ("decode", decode_reduced)):
            baseline_s = BASELINE_SUBSAMPLING * time_call(partial(map_on_all_cores, function, sample_paths))[0]
            speedup = baseline_s / indexing_s
            print(f"{name}: {len(paths) / baseline_s:.1f} files a second; wwbrowser is {speedup:.2f}x as fast")


if __name__ == "__main__":
    main()
