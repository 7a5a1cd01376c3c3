"""Label checking against cleanlab on the same embeddings, and the speed of keywords and tags in a large collection.

Usage: python benchmarks/library.py [labels] [speed]    `labels` needs `wwbrowser download semantic` and cleanlab
"""

import sqlite3
import statistics
import sys
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
from common import REAL_DATA_DIRECTORY, create_temporary_home, ensure_variant_collection, time_call

import wwbrowser as ww
from wwbrowser.catalog.user_data import Kind, UserData
from wwbrowser.descriptors.registry import TEXT_METHOD
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.imaging.metadata.details import FileDetails
from wwbrowser.index.details_store import write_details
from wwbrowser.index.file_records import StoredDetails
from wwbrowser.labels.sources import LabelSource
from wwbrowser.labels.suggestions import suggest_labels

SWAPPED_FRACTION, ROUND_COUNT = 0.05, 5
VOCABULARY_SIZE, KEYWORDS_PER_IMAGE = 2000, 8


def report_labels() -> None:
    """The swapped labels are given as tags in memory, so that no file of the data set moves."""
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict
    from sklearn.preprocessing import StandardScaler

    with ww.Collection(REAL_DATA_DIRECTORY / "things") as collection:
        collection.update("semantic")
        context = collection.service.load_context()
        snapshot, methods = context.snapshot, parse_methods("semantic")
        embeddings = TEXT_METHOD.get_image_embeddings(context.reader.get_descriptors(TEXT_METHOD, snapshot.image_ids))
        names, classes = snapshot.directories
        entry_ids = {path: row for row, path in enumerate(snapshot.roots.list_absolute_paths(snapshot.paths), 1)}

        def rank_by_cleanlab(labels: np.ndarray) -> np.ndarray:
            features = StandardScaler().fit_transform(embeddings)
            probabilities = cross_val_predict(LogisticRegression(), features, labels, method="predict_proba")
            return np.argsort(get_label_quality_scores(labels, probabilities))

        def rank_by_graph(labels: np.ndarray) -> list[int | None]:
            tags = {
                name: dict.fromkeys((np.flatnonzero(labels == index) + 1).tolist(), 1)
                for index, name in enumerate(names)
            }
            tagged = replace(context, user_data=UserData(0, entry_ids, {Kind.TAG: tags}))
            return [snapshot.find_row(item.image.image_id) for item in suggest_labels(tagged, methods, LabelSource(()))]

        for name, rank_images in {"wwbrowser": rank_by_graph, "cleanlab": rank_by_cleanlab}.items():
            precisions, times_s = [], []
            for seed in range(ROUND_COUNT):
                rng, labels = np.random.default_rng(seed), classes.copy()
                swapped = rng.choice(len(labels), round(SWAPPED_FRACTION * len(labels)), replace=False)
                labels[swapped] = (labels[swapped] + rng.integers(1, len(names), len(swapped))) % len(names)
                duration_s, rows = time_call(partial(rank_images, labels))
                precisions.append(np.isin(rows[: len(swapped)], swapped).sum() / len(swapped))
                times_s.append(duration_s)
            print(
                f"{name}: precision {np.mean(precisions):.3f}, at least {min(precisions):.3f};",
                f"{statistics.median(times_s):.3f} s",
            )


def report_speed() -> None:
    """Keywords with Zipf frequencies are written straight into the index."""
    with ww.Collection(ensure_variant_collection(100_000)) as collection:
        print(f"update: {time_call(collection.update)[0]:.1f} s")
        context, rng = collection.service.load_context(), np.random.default_rng(0)
        weights = 1 / np.arange(1, VOCABULARY_SIZE + 1)
        choices = rng.choice(VOCABULARY_SIZE, (len(collection), KEYWORDS_PER_IMAGE), p=weights / weights.sum())
        with closing(sqlite3.connect(context.reader.index.path)) as connection, connection:
            for image_id, numbers in zip(context.snapshot.image_ids.tolist(), choices.tolist(), strict=True):
                details = FileDetails(
                    keywords=tuple(f"wörd{number}" for number in numbers), camera=f"Model {numbers[0] % 20}"
                )
                write_details(connection, image_id, StoredDetails(details, 0))
        collection.update()
        paths = [hit.path for hit in collection.search(top=None)]
        for options in (
            {"keyword": "word0"},
            {"keyword": "word100"},
            {"keyword": "word0 word1"},
            {"camera": "model 3"},
        ):
            duration_s = statistics.median(time_call(partial(collection.search, **options))[0] for _ in range(5))
            print(f"{options}: {len(paths) - collection.search(**options).hidden:,} images, {1000 * duration_s:.0f} ms")
        print(f"tagging 10,000: {time_call(lambda: collection.add_tags(paths[::10], 'benchmark'))[0]:.2f} s")
        for label in ("the first search by that tag", "the next"):
            print(f"{label}: {1000 * time_call(lambda: collection.search(tag='benchmark'))[0]:.0f} ms")
        print(f"rating one: {1000 * time_call(lambda: collection.set_rating(paths[1], 3))[0]:.0f} ms")
        print(f"undoing both: {time_call(lambda: [collection.undo(), collection.undo()])[0]:.2f} s")
        print(f"label suggestions: {time_call(partial(collection.suggest_labels, depth=1))[0]:.1f} s")


def main() -> None:
    with create_temporary_home():
        for name in sys.argv[1:] or ("labels", "speed"):
            globals()[f"report_{name}"]()


if __name__ == "__main__":
    main()
