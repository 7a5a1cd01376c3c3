"""Indexing, search and layout times of the Python API and the commands, on generated collections of given sizes.

Usage: python benchmarks/scale.py 1000 10000 100000

If WWBROWSER_HOME is set, the indexes are stored there and persist, so that `window.py` can use them.
"""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from common import create_temporary_home, ensure_variant_collection, measure_median_time, time_call

import wwbrowser as ww
from wwbrowser.core.tasks import SILENT_TASK, Progress, Stage
from wwbrowser.core.thread_pool import map_chunks
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.layout.algorithms import compute_layout
from wwbrowser.layout.dissimilarity import create_dissimilarity
from wwbrowser.numerics.embedding.mds import compute_stress
from wwbrowser.search.palettes import palette_of

QUERY_COUNT = 60
TOP_K = 20
LANDMARK_BENCHMARK_IMAGE_COUNT = 3000


def report_indexing(collection: ww.Collection, image_count: int) -> None:
    """Time the first update and both layouts. Print nothing if the collection is already indexed."""
    extraction_s = 0.0
    started_at = time.perf_counter()

    def record_extraction_time(progress: Progress) -> None:
        nonlocal extraction_s
        if progress.stage in (Stage.EMBEDDING, Stage.BUILDING_GRAPH) and not extraction_s:
            extraction_s = time.perf_counter() - started_at

    if not collection.update(on_progress=record_extraction_time).added:
        return
    update_s = time.perf_counter() - started_at
    layout_s = time_call(collection.map)[0]
    print(
        f"  indexing: {image_count / extraction_s:.0f} a second; with the graph {image_count / update_s:.0f} "
        f"({update_s:.1f} s); with graph and map {image_count / (update_s + layout_s):.0f}"
    )
    print(f"  Kruskal map: {layout_s:.1f} s, stress {collection.map().stress:.3f}")
    print(f"  peak memory so far: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")
    print(f"  neighbours map: {time_call(lambda: collection.map(layout='neighbours'))[0]:.1f} s")


def measure_opencv_scan(paths: list[Path]) -> float:
    """Return the seconds for one histogram intersection per path: the faster of serial and threaded."""
    # The time does not depend on the values, so 1,000 real histograms are tiled to the full memory footprint.
    distinct_histograms = [
        cv2.calcHist([cv2.imread(str(path))], [0, 1, 2], None, [20] * 3, [0, 256] * 3).ravel() for path in paths[:1000]
    ]
    histograms = list(np.tile(distinct_histograms, (len(paths) // len(distinct_histograms), 1)))

    def scan_chunk(chunk: slice) -> list[float]:
        return [cv2.compareHist(histograms[0], histogram, cv2.HISTCMP_INTERSECT) for histogram in histograms[chunk]]

    scan_all = partial(map_chunks, scan_chunk, len(paths), min_chunk_size=1)
    return min(measure_median_time(partial(scan_all, workers=workers), 3) for workers in (1, None))


def report_image_search(collection: ww.Collection, paths: list[Path], query_paths: list[Path]) -> None:
    """Print the time of a shortlisted search, its recall of the exact results, and the time of OpenCV's scan."""
    collection.search(paths[1])  # Loads the kernels, the embeddings and the graph.
    approximate_runs = [time_call(partial(collection.search, path, TOP_K)) for path in query_paths]
    exact_runs = [time_call(partial(collection.search, path, TOP_K, exact=True)) for path in query_paths]
    recalls = [
        len({hit.path for hit in approximate_hits} & {hit.path for hit in exact_hits}) / TOP_K
        for (_, approximate_hits), (_, exact_hits) in zip(approximate_runs, exact_runs, strict=True)
    ]
    search_s = statistics.median(duration_s for duration_s, _ in approximate_runs)
    exact_s = statistics.median(duration_s for duration_s, _ in exact_runs)
    opencv_s = measure_opencv_scan(paths)
    print(
        f"  search: {search_s * 1e3:.1f} ms, recall {np.mean(recalls):.3f} of the exact top {TOP_K} "
        f"({exact_s * 1e3:.0f} ms); OpenCV's scan {opencv_s * 1e3:.0f} ms, {opencv_s / search_s:.1f}x"
    )


def report_query_types(collection: ww.Collection, query_paths: list[Path]) -> None:
    """Print the cold and the median warm time of each other query type, and of duplicate detection."""
    searches: dict[str, Callable[[Path], object]] = {
        "name filter": lambda path: collection.search(path, name="tigers"),
        "more and less": lambda path: collection.search(path, more=query_paths[:2], less=query_paths[2:4]),
        "region": lambda path: collection.search(path, region=(0.2, 0.2, 0.7, 0.7)),
        "colours": lambda path: collection.search(colours=palette_of(ww.load_image(path))),
        "outliers": lambda _: collection.unusual(),
        "outliers within subdirectories": lambda _: collection.unusual(within="subfolder"),
    }
    for name, run_search in searches.items():
        cold_s, *warm_times_s = (time_call(partial(run_search, path))[0] for path in query_paths[5:11])
        print(f"  {name}: {statistics.median(warm_times_s) * 1e3:.0f} ms; cold {cold_s:.2f} s")
    cold_s, groups = time_call(collection.duplicates)
    warm_s = time_call(collection.duplicates)[0]
    print(f"  duplicates: {sum(map(len, groups)):,} images in groups; cold {cold_s:.1f} s, warm {warm_s:.2f} s")


def report_commands(directory: Path, query_path: Path) -> None:
    """Print the median time of each command as a whole process."""
    arguments_by_name: dict[str, list[str | Path]] = {
        "search": ["search", directory, query_path],
        "search --region": ["search", directory, query_path, "--region", "0.2,0.2,0.7,0.7"],
        "search --colours": ["search", directory, "--colours", "c0392b:2 f5deb3"],
        "unusual": ["unusual", directory],
        "duplicates": ["duplicates", directory],
    }
    for name, arguments in arguments_by_name.items():
        command = [sys.executable, "-m", "wwbrowser", *arguments]
        duration_s = measure_median_time(partial(subprocess.run, command, capture_output=True, check=True), 5)
        print(f"  wwbrowser {name}: {duration_s:.2f} s", flush=True)


def report_landmark_stress(directory: Path) -> None:
    """Print the stress of landmark MDS and of full MDS, both over all pairs of the same dissimilarities."""
    # Imported here, so that it does not add to the peak memory of indexing.
    from scipy.spatial.distance import pdist, squareform

    with ww.Collection(directory) as collection:
        methods = parse_methods(None)
        candidates = collection.service.load_context().get_candidates(methods)
        dissimilarities = create_dissimilarity(
            candidates, methods.primary_method, len(candidates), SILENT_TASK
        ).landmark_matrix
        landmark_xy = compute_layout(candidates, methods, "kruskal", SILENT_TASK, lambda _: None).xy
    landmark_stress = compute_stress(squareform(dissimilarities, checks=False), pdist(landmark_xy))
    full_stress = ww.kruskal_mds(dissimilarities).stress
    print(f"  stress with landmarks {landmark_stress:.4f}, of the full solution {full_stress:.4f}")


def benchmark_collection(image_count: int) -> None:
    print(f"{image_count:,} images", flush=True)
    directory = ensure_variant_collection(image_count)
    with ww.Collection(directory) as collection:
        report_indexing(collection, image_count)
    index_bytes = next(info.size for info in ww.list_indexes() if info.folder == directory)
    print(f"  on disk: {index_bytes / image_count / 1000:.1f} KB an image", flush=True)
    with ww.Collection(directory) as collection:
        paths = sorted(collection.folder.rglob("*.jpg"))
        query_paths = paths[:: len(paths) // QUERY_COUNT][:QUERY_COUNT]
        report_image_search(collection, paths, query_paths)
        report_query_types(collection, query_paths)
        report_commands(collection.folder, query_paths[0])
    if image_count == LANDMARK_BENCHMARK_IMAGE_COUNT:
        report_landmark_stress(directory)


def main() -> None:
    with create_temporary_home():
        for image_count in map(int, sys.argv[1:]):
            benchmark_collection(image_count)


if __name__ == "__main__":
    main()
