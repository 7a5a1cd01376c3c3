"""Search by words: recall and throughput against the float32 model, the match threshold, the heat map and latency.

Usage: python benchmarks/text_search.py [recall] [threshold] [heat_map] [throughput] [latency]
Without arguments, all run. It needs `wwbrowser download semantic`.
"""

import csv
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import batched
from pathlib import Path

import numpy as np
from common import REAL_DATA_DIRECTORY, create_temporary_home, ensure_variant_collection, measure_median_time, time_call

import wwbrowser as ww
from wwbrowser.core.tasks import SILENT_TASK
from wwbrowser.core.thread_pool import get_core_count
from wwbrowser.descriptors.registry import TEXT_METHOD
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.explain.heat_map import compute_heat_map
from wwbrowser.imaging import resize_pixels
from wwbrowser.imaging.preprocessing import read_working_image
from wwbrowser.models.checkpoint import Checkpoint
from wwbrowser.models.download import download_files
from wwbrowser.models.graph_builder import write_graph
from wwbrowser.models.runtime import get_graph_path
from wwbrowser.models.siglip2 import TEXT_ENCODER, Siglip2Network
from wwbrowser.search.query import TextQuery
from wwbrowser.search.query_image import load_external_image
from wwbrowser.search.score_scale import GOOD_SCORE_LIMIT

LARGE_IMAGE_COUNT = 100_000


def read_first_captions() -> dict[Path, str]:
    with (REAL_DATA_DIRECTORY / "captions" / "captions.csv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    return {(REAL_DATA_DIRECTORY / "captions" / "images" / name).resolve(): text for name, text in reversed(rows)}


def list_classes(data_set_name: str) -> dict[Path, str]:
    return {
        path.resolve(): path.name.replace("_", " ") for path in sorted((REAL_DATA_DIRECTORY / data_set_name).iterdir())
    }


def report_recall() -> None:
    captions = read_first_captions()
    with ww.Collection(REAL_DATA_DIRECTORY / "captions") as collection:
        is_found = [
            [hit.path for hit in collection.search(text=text, top=1)] == [path] for path, text in captions.items()
        ]
    with tempfile.TemporaryDirectory() as name:
        # An installed model has no float32 text encoder, so it is built from a new download.
        download_files(Siglip2Network.spec, directory := Path(name), SILENT_TASK)
        for path in TEXT_METHOD.model_store.converted_directory.iterdir():
            if not (directory / path.name).exists() and "int8" not in path.name:
                (directory / path.name).write_bytes(path.read_bytes())
        encoder = Siglip2Network.read_encoder(Checkpoint(directory), TEXT_ENCODER)
        write_graph(encoder, get_graph_path(directory, TEXT_ENCODER, "float32"), quantize=False)
        network = Siglip2Network(directory, "float32")
        images = [network.compute_image_features([read_working_image(path).pixels])[0].embedding for path in captions]
        cosines = np.array([network.embed_text(text) for text in captions.values()]) @ np.transpose(images)
    print(
        f"recall at 1: {np.mean(is_found):.4f}; float32 {np.mean(cosines.argmax(axis=1) == range(len(captions))):.4f}"
    )


def report_threshold() -> None:
    """Print how well the hits for a class name are that class, and how often words that are absent give hits."""
    for data_set_name in ("things", "corel20"):
        classes = list_classes(data_set_name)
        with ww.Collection(REAL_DATA_DIRECTORY / data_set_name) as collection:
            hits = [
                (path, hit)
                for path, text in classes.items()
                for hit in collection.search(text=text, top=None)
                if not hit.named
            ]
            correct_count = sum(hit.path.parent == path for path, hit in hits)
            print(
                f"{data_set_name} by class name: precision {correct_count / len(hits):.2f}, "
                f"recall {correct_count / len(collection):.2f}"
            )
    for data_set_name, texts in {"things": read_first_captions(), "captions": list_classes("things")}.items():
        with ww.Collection(REAL_DATA_DIRECTORY / data_set_name) as collection:
            scores = np.array(
                [max((hit.score for hit in collection.search(text=text, top=1)), default=0) for text in texts.values()]
            )
        print(
            f"{data_set_name} by the other set's words: no hit {np.mean(scores == 0):.2f}, "
            f"no good hit {np.mean(scores < GOOD_SCORE_LIMIT):.2f}"
        )


def report_heat_map(collage_count: int = 100) -> None:
    """Print how often the hottest patch is in the named one of four images of different classes."""
    classes, rng, correct_count = list_classes("things"), np.random.default_rng(0), 0
    for index in range(collage_count):
        directories = rng.choice(list(classes), 4, replace=False)
        tiles = [resize_pixels(ww.load_image(rng.choice(sorted(path.iterdir()))), 160, 160) for path in directories]
        image = load_external_image(np.vstack([np.hstack(row) for row in batched(tiles, 2, strict=True)]))
        heat = compute_heat_map(
            TextQuery(methods=parse_methods(None), text=classes[directories[index % 4]]), image
        ).heat
        row, column = np.array(np.unravel_index(heat.argmax(), heat.shape)) * 2 // heat.shape
        correct_count += 2 * row + column == index % 4
    print(f"heat map: the hottest patch is in the right quarter in {correct_count} of {collage_count}")


def report_throughput() -> None:
    """Each precision is timed with all cores on one image, and with one image on each core, as indexing runs it."""
    images = [read_working_image(path).pixels for path in list(read_first_captions())[: 3 * get_core_count()]]
    for thread_count in (get_core_count(), 1):
        os.environ["OMP_NUM_THREADS"] = str(thread_count)
        networks = [Siglip2Network(TEXT_METHOD.load_network().directory, name) for name in ("int8", "float32")]
        with ThreadPoolExecutor(get_core_count() // thread_count) as pool:

            def embed_images(network: Siglip2Network) -> None:
                list(pool.map(network.compute_image_features, ([image] for image in images)))

            times_s = [[time_call(partial(embed_images, network))[0] for network in networks] for _ in range(5)]
        int8_rate, float_rate = len(images) / np.median(times_s, axis=0)
        rates = f"{int8_rate:.1f}; float32 {float_rate:.1f}; ratio {int8_rate / float_rate:.2f}"
        print(f"images embedded a second, {thread_count} threads each: {rates}")
    del os.environ["OMP_NUM_THREADS"]


def report_latency() -> None:
    """Time the command on corel1k, and a search of a large collection whose descriptors are copies of corel1k's."""
    directory, texts = REAL_DATA_DIRECTORY / "corel1k", list(read_first_captions().values())
    command = [sys.executable, "-m", "wwbrowser", "search", directory, "--text", "a horse in a field"]
    duration_s = measure_median_time(partial(subprocess.run, command, capture_output=True, check=True))
    print(f"wwbrowser search --text, 1,000 images: {duration_s:.2f} s")
    with ww.Collection(directory) as source, ww.Collection(ensure_variant_collection(LARGE_IMAGE_COUNT)) as collection:
        context = source.service.load_context()
        blobs = list(
            context.reader.index.descriptors.read_descriptors(
                TEXT_METHOD.key, context.snapshot.image_ids.tolist()
            ).values()
        )
        collection.update(neighbours=False)
        context = collection.service.load_context()
        if not context.count_described(TEXT_METHOD):
            with closing(sqlite3.connect(context.reader.index.path)) as connection, connection:
                rows = (
                    (image_id, TEXT_METHOD.key, blobs[image_id % len(blobs)])
                    for image_id in context.snapshot.image_ids.tolist()
                )
                connection.executemany("INSERT INTO descriptors VALUES (?, ?, ?)", rows)
    with ww.Collection(ensure_variant_collection(LARGE_IMAGE_COUNT)) as collection:
        texts = ["a horse in a field", *texts[:20], *list_classes("corel1k").values()]
        cold_s, *times_s = (time_call(partial(collection.search, text=text))[0] for text in texts)
        print(
            f"search by new words, {len(collection):,} images: median {1000 * statistics.median(times_s):.0f} ms, "
            f"slowest {1000 * max(times_s):.0f} ms; first {cold_s:.1f} s"
        )


def main() -> None:
    with create_temporary_home():
        for name in sys.argv[1:] or ("recall", "threshold", "heat_map", "throughput", "latency"):
            globals()[f"report_{name}"]()


if __name__ == "__main__":
    main()
