"""Accuracy of region search, relevance feedback, and outlier detection for misfiled images.

Usage: python benchmarks/query_types.py FOLDER [--crops 300] [--queries 100] [--method look]

Each subdirectory of FOLDER is one class.
"""

import argparse
import io
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import time_call
from PIL import Image

import wwbrowser as ww
from wwbrowser.core.typing import Box

FEEDBACK_COUNT = 20
TOP_K = 10
MISFILING_ROUND_COUNT = 10


def compute_iou(a: Box, b: Box) -> float:
    """Return the intersection over union of two boxes (left, top, right, bottom)."""
    intersection = np.prod((np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0))
    return intersection / (np.prod(np.subtract(a[2:], a[:2])) + np.prod(np.subtract(b[2:], b[:2])) - intersection)


def report_region_search(collection: ww.Collection, paths: list[Path], method: str, rng: np.random.Generator) -> None:
    """Search by a random crop of each image. Its sides are 25% to 70% of the image's, and it is re-encoded as JPEG."""
    is_source_first, ious, is_same_class, durations_s = [], [], [], []
    for path in paths:
        crop_size = rng.uniform(0.25, 0.7, 2)
        top_left = rng.uniform(0, 1 - crop_size)
        box, image, stream = np.r_[top_left, top_left + crop_size], Image.fromarray(ww.load_image(path)), io.BytesIO()
        image.crop(tuple(box * np.tile(image.size, 2))).save(stream, "JPEG", quality=85)
        crop = np.asarray(Image.open(stream))
        duration_s, hits = time_call(partial(collection.search, crop, 1 + TOP_K, method=method, region=(0, 0, 1, 1)))
        durations_s.append(duration_s)
        is_source_first.append(hits[0].path == path)
        ious += [compute_iou(box, hit.area) for hit in hits if hit.path == path]
        is_same_class += [hit.path.parent == path.parent for hit in hits if hit.path != path][:TOP_K]
    print(
        f"region: source first for {sum(is_source_first)} of {len(paths)} crops ({np.mean(is_source_first):.1%}); "
        f"median IoU of its box {np.median(ious):.2f}; {np.mean(is_same_class):.1%} of the next {TOP_K} are of its "
        f"class; median {np.median(durations_s):.2f} s"
    )


def report_relevance_feedback(collection: ww.Collection, query_paths: list[Path], method: str) -> None:
    """Label the first `FEEDBACK_COUNT` results by class, and count the errors in the next `TOP_K` before and after."""
    errors_before = errors_after = 0
    for query_path in query_paths:
        result_paths = [hit.path for hit in collection.search(query_path, FEEDBACK_COUNT + TOP_K, method=method)]
        positives = [path for path in result_paths[:FEEDBACK_COUNT] if path.parent == query_path.parent]
        negatives = [path for path in result_paths[:FEEDBACK_COUNT] if path.parent != query_path.parent]
        errors_before += sum(path.parent != query_path.parent for path in result_paths[FEEDBACK_COUNT:])
        hits = collection.search(query_path, TOP_K, method=method, more=positives, less=negatives)
        errors_after += sum(hit.path.parent != query_path.parent for hit in hits)
    print(
        f"feedback: over {len(query_paths)} queries, errors among the next {TOP_K} fall from {errors_before} "
        f"to {errors_after} ({1 - errors_after / max(errors_before, 1):.1%} fewer)"
    )


def report_misfiled_images(paths: list[Path], method: str, rng: np.random.Generator) -> None:
    """In each round, move `TOP_K` new images to a wrong subdirectory, and count them among the top outliers."""
    class_names, detected_count = sorted({path.parent.name for path in paths}), 0
    with tempfile.TemporaryDirectory() as directory, ww.Collection(directory) as collection:
        links = [Path(directory, path.parent.name, f"{index}{path.suffix}") for index, path in enumerate(paths)]
        for link, path in zip(links, paths, strict=True):
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(path)
        for start in range(0, TOP_K * MISFILING_ROUND_COUNT, TOP_K):
            original_by_moved_path = {}
            for link in links[start : start + TOP_K]:
                wrong_class = str(rng.choice([name for name in class_names if name != link.parent.name]))
                original_by_moved_path[link.rename(Path(directory, wrong_class, link.name))] = link
            collection.update(method)
            outliers = collection.unusual(TOP_K, within="subfolder", method=method)
            detected_count += sum(hit.path in original_by_moved_path for hit in outliers)
            for moved_path, original_path in original_by_moved_path.items():
                moved_path.rename(original_path)
    ww.forget_index(directory)
    print(f"misfiled: {detected_count} of {TOP_K * MISFILING_ROUND_COUNT} are among the first {TOP_K}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("directory", metavar="FOLDER", type=Path)
    parser.add_argument("--crops", type=int, default=300)
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--method", default="look")
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    with ww.Collection(arguments.directory) as collection:
        collection.update(arguments.method)
        paths = [hit.path for hit in collection.search(top=None, method=arguments.method)]
        paths = [paths[index] for index in rng.permutation(len(paths))]
        if arguments.crops:
            report_region_search(collection, paths[: arguments.crops], arguments.method, rng)
        if arguments.queries:
            report_relevance_feedback(collection, paths[: arguments.queries], arguments.method)
            report_misfiled_images(paths, arguments.method, rng)


if __name__ == "__main__":
    main()
