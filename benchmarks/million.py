"""Indexing, searching and adding one file, on collections of small generated pictures of the given sizes.

Usage: WWBROWSER_HOME=DIRECTORY python benchmarks/million.py 100000 1000000

The indexes persist in WWBROWSER_HOME, so that `window.py` can use them. Linux only.
"""

import resource
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from collages import create_collage, ensure_collage_collection
from common import create_temporary_home, time_call
from PIL import Image
from scale import TOP_K, measure_opencv_scan

import wwbrowser as ww

QUERY_COUNT, EXACT_QUERY_COUNT = 40, 5
# OpenCV's histograms of a million pictures would take 32 GB, so its time is extrapolated from this many.
OPENCV_IMAGE_COUNT = 100_000


def read_processor_time_s() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def read_written_bytes() -> int:
    return int(Path("/proc/self/io").read_text().partition("wchar:")[2].split()[0])


def report_stage(name: str, function: Callable[[], object], image_count: int) -> None:
    started_s = read_processor_time_s()
    duration_s = time_call(function)[0]
    processor_ms = 1e3 * (read_processor_time_s() - started_s) / image_count
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(
        f"  {name}: {duration_s:.1f} s; {processor_ms:.2f} ms of processor time a picture; peak {peak_mb:.0f} MB",
        flush=True,
    )


def report_search(collection: ww.Collection) -> None:
    snapshot = collection.service.load_context().snapshot
    paths = list(map(snapshot.get_path, range(0, len(snapshot), len(snapshot) // QUERY_COUNT)))
    collection.search(paths[-1])
    runs = [time_call(partial(collection.search, path, TOP_K)) for path in paths]
    exact_runs = [collection.search(path, TOP_K, exact=True) for path in paths[:EXACT_QUERY_COUNT]]
    found = [
        len({hit.path for hit in hits} & {hit.path for hit in exact})
        for (_, hits), exact in zip(runs, exact_runs, strict=False)
    ]
    search_s = statistics.median(duration_s for duration_s, _ in runs)
    opencv_s = (
        measure_opencv_scan(list(map(snapshot.get_path, range(OPENCV_IMAGE_COUNT))))
        * len(snapshot)
        / OPENCV_IMAGE_COUNT
    )
    ratio, recall = opencv_s / search_s, np.mean(found) / TOP_K
    print(f"  search: {search_s * 1e3:.0f} ms, {ratio:.0f}x OpenCV's scan; recall {recall:.2f}", flush=True)


def report_added_file(collection: ww.Collection) -> None:
    path = collection.service.context.snapshot.get_path(0).with_name("added.jpg")
    Image.fromarray(create_collage(np.random.default_rng())).save(path)
    written_bytes = read_written_bytes()
    duration_s = time_call(collection.map)[0]
    written_kb = (read_written_bytes() - written_bytes) / 1e3
    print(f"  one file added, with graph and map: {duration_s:.1f} s, {written_kb:.0f} KB written", flush=True)
    path.unlink()
    collection.map()


def benchmark_directory(directory: Path, image_count: int) -> None:
    print(f"{image_count:,} images", flush=True)
    with ww.Collection(directory) as collection:
        report_stage("reading", partial(collection.update, neighbours=False), image_count)
        report_stage("graph", collection.update, image_count)
        report_stage("map", collection.map, image_count)
        report_stage("clusters", collection.find_clusters, image_count)
        report_search(collection)
        report_added_file(collection)


if __name__ == "__main__":
    with create_temporary_home():
        for count in map(int, sys.argv[1:]):
            benchmark_directory(ensure_collage_collection(count), count)
