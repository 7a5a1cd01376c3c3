"""Indexing speed, memory and error rate of a neural method, against its model's plain cosine and ablations.

Usage: python benchmarks/neural.py METHOD [SET ...]    after `wwbrowser download METHOD`
"""

import statistics
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from common import REAL_DATA_DIRECTORY, create_temporary_home, time_call

import wwbrowser as ww
from wwbrowser.core.typing import Floats
from wwbrowser.descriptors.neural.base import NeuralMethod
from wwbrowser.descriptors.protocols import Descriptor
from wwbrowser.descriptors.registry import get_method

TOP_K = 10


def create_ablation(method: NeuralMethod, name: str, **overrides: Any) -> NeuralMethod:
    """Return a variant that shares the stored descriptors of `method`, but has a separate k-NN graph."""
    return type("Ablation", (type(method),), {"name": name, "key": method.key, **overrides})()


def return_zeros(_method: NeuralMethod, _query: Descriptor, batch: Sequence[Any], workers: int = 1) -> Floats:
    return np.zeros(len(batch))


def measure_peak_memory(function: Callable[[], object]) -> float:
    """Call `function`, and return the peak of the summed resident sizes of this process and its children, in MB."""
    process, sizes, is_finished = psutil.Process(), [0], threading.Event()

    def sample_sizes() -> None:
        while not is_finished.wait(0.25):
            with suppress(psutil.Error):
                sizes.append(sum(item.memory_info().rss for item in (process, *process.children(recursive=True))))

    threading.Thread(target=sample_sizes).start()
    try:
        function()
    finally:
        is_finished.set()
    return max(sizes) / 1e6


def report_precision(
    collection: ww.Collection, method: NeuralMethod, paths: list[Path], descriptors: list[Descriptor]
) -> None:
    """Print the leave-one-out precision. `descriptors` is in the order of `paths`."""

    def print_precision(label: str, rankings: list[list[Path]]) -> None:
        pairs = zip(paths, rankings, strict=True)
        is_correct = np.array([[path.parent == query.parent for path in ranking] for query, ranking in pairs])
        print(f"  {label:20} precision at {TOP_K}: {is_correct.mean():.4f}, {(~is_correct).sum()} errors", flush=True)

    embeddings = method.get_image_embeddings(descriptors)
    # Subtracting 2 on the diagonal ranks each query last in its own results.
    cosines = embeddings @ embeddings.T - 2 * np.eye(len(paths))
    print_precision("cosine", [[paths[i] for i in row] for row in np.argsort(-cosines)[:, :TOP_K]])
    variants = (
        create_ablation(method, "cosine, reranked", cosine_weight=1, compute_raw_scores=return_zeros),
        create_ablation(method, "W, reranked", cosine_weight=0),
        method,
    )
    for variant in variants:
        print_precision(
            variant.name, [[hit.path for hit in collection.search(path, TOP_K, method=variant)] for path in paths]
        )


def benchmark_data_set(method: NeuralMethod, data_set_name: str) -> None:
    with ww.Collection(REAL_DATA_DIRECTORY / data_set_name) as collection:
        duration_s, memory_mb = time_call(lambda: measure_peak_memory(partial(collection.update, method)))
        context = collection.service.load_context()
        paths = [collection.folder / path for path in context.snapshot.paths]
        descriptors = context.reader.get_descriptors(method, context.snapshot.image_ids)
        print(f"{data_set_name}: {len(paths)} images, {descriptors[0].nbytes} bytes each")
        print(f"  indexing: {len(paths) / duration_s:.1f} a second, {memory_mb:.0f} MB over all processes")
        search_times_s = [time_call(partial(collection.search, path, method=method))[0] for path in paths[::20]]
        print(f"  search: {1000 * statistics.median(search_times_s):.0f} ms")
        report_precision(collection, method, paths, descriptors)


def main() -> None:
    with create_temporary_home():
        for data_set_name in sys.argv[2:] or ("things", "corel20", "corel1k"):
            benchmark_data_set(get_method(sys.argv[1]), data_set_name)


if __name__ == "__main__":
    main()
