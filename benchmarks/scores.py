"""Score percentiles of unrelated image pairs, which set each method's `score_thresholds`, and the resulting labels.

Usage: python benchmarks/scores.py
"""

import csv
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import REAL_DATA_DIRECTORY, create_temporary_home

import wwbrowser as ww
from wwbrowser.core.tasks import SILENT_TASK
from wwbrowser.core.typing import Floats
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.search.pairwise import compute_score_matrix

METHOD_NAMES = ("look", "colour", "texture", "content", "semantic")
PERCENTILES = (75, 99, 99.99)
MAX_QUERY_COUNT = 200
TOP_K = 10


def report_unrelated_percentiles() -> None:
    """Print the score percentiles of pairs from different classes, averaged over three data sets."""
    percentiles_by_method: dict[str, list[Floats]] = {name: [] for name in METHOD_NAMES}
    for data_set_name in ("corel20", "things", "captions"):
        with ww.Collection(REAL_DATA_DIRECTORY / data_set_name) as collection:
            collection.update("+".join(METHOD_NAMES), neighbours=False)
            context = collection.service.load_context()
            # `captions` has no classes, so all its pairs count as unrelated.
            paths = context.snapshot.paths
            classes = np.array([path if data_set_name == "captions" else path.split("/")[0] for path in paths])
            for name in METHOD_NAMES:
                method = parse_methods(name).primary_method
                descriptors = context.reader.get_descriptors(method, context.snapshot.image_ids)
                scores = compute_score_matrix(method, descriptors, None, SILENT_TASK)
                percentiles_by_method[name].append(np.percentile(scores[classes[:, None] != classes], PERCENTILES))
    for name, percentiles in percentiles_by_method.items():
        print(
            f"{name}: percentiles {PERCENTILES} are {np.mean(percentiles, axis=0).round(2)}; "
            f"thresholds {parse_methods(name).score_thresholds}"
        )


def report_score_labels(data_set_name: str, get_class: Callable[[Path], object]) -> None:
    """Print the label distribution of same-class top results. An image with a falsy class is not used as a query."""
    with ww.Collection(REAL_DATA_DIRECTORY / data_set_name) as collection:
        query_paths = [path for path in sorted(collection.folder.rglob("*.jpg")) if get_class(path)]
        for method_name in ("look", "content", "semantic"):
            label_counts = Counter(
                hit.label
                for query_path in query_paths[:: len(query_paths) // MAX_QUERY_COUNT + 1]
                for hit in collection.search(query_path, TOP_K, method=method_name)
                if get_class(hit.path) == get_class(query_path)
            )
            percentages = {label: f"{count / label_counts.total():.0%}" for label, count in label_counts.most_common()}
            print(data_set_name, method_name, label_counts.total(), percentages)


def find_captioned_files(word: str) -> set[str]:
    """Return the names of the files in the `captions` data set that have a caption containing `word`."""
    with (REAL_DATA_DIRECTORY / "captions" / "captions.csv").open(encoding="utf-8") as file:
        return {file_name for file_name, *captions in csv.reader(file) if word in " ".join(captions).lower()}


def main() -> None:
    with create_temporary_home():
        report_unrelated_percentiles()
        report_score_labels("corel1k", lambda path: path.parent.name)
        dog_on_beach_names = find_captioned_files("dog") & find_captioned_files("beach")
        report_score_labels("captions", lambda path: path.name in dog_on_beach_names)


if __name__ == "__main__":
    main()
