"""Leave-one-out precision at 10 after each reranking step.

Usage: python benchmarks/precision.py
"""

from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import REAL_DATA_DIRECTORY, create_temporary_home

import wwbrowser as ww
from wwbrowser.core.typing import Array, Floats
from wwbrowser.numerics.neighbours import graph_reranking
from wwbrowser.numerics.neighbours.graph_reranking import KnnGraph, rerank_scores

TOP_K = 10
NEIGHBOUR_COUNT = 30
SELF_SCORE = 11.0
"""The upper end of the range of W. It fills the diagonal, since a search omits its query."""


def find_top_neighbours(scores: Floats, count: int) -> Array:
    """Return the columns (n, count) of the highest scores in each row of `scores` (n, n), excluding the diagonal."""
    return np.argsort(-np.where(np.eye(len(scores)), -np.inf, scores), axis=1, kind="stable")[:, :count]


def compute_precision(scores: Floats, classes: Array) -> float:
    return (classes[find_top_neighbours(scores, TOP_K)] == classes[:, None]).mean()


def rerank_matrix(w: Floats) -> Floats:
    """Apply `rerank_scores` to each row of `w` (n, n), on the exact k-NN graph of `w`."""
    neighbours = find_top_neighbours(w, NEIGHBOUR_COUNT)
    graph = KnnGraph(neighbours, np.take_along_axis(w, neighbours, 1), np.ones(len(w), bool))
    return np.array([rerank_scores(row, np.arange(len(w)), graph) for row in w])


def collect_scores(collection: ww.Collection, paths: list[Path], method: str) -> tuple[Floats, Floats]:
    """Search by every image. Return the raw scores (n, n) and the negated ranks (n, n), in the order of `paths`."""
    index_by_path = {path.resolve(): index for index, path in enumerate(paths)}
    raw_scores, final_scores = np.full((2, len(paths), len(paths)), SELF_SCORE)
    for query_index, path in enumerate(paths):
        for rank, hit in enumerate(collection.search(path, top=None, method=method)):
            raw_scores[query_index, index_by_path[hit.path]] = hit.score if hit.w is None else hit.w
            final_scores[query_index, index_by_path[hit.path]] = -rank
    return raw_scores, final_scores


def report_precision(collection: ww.Collection, paths: list[Path]) -> None:
    classes = np.array([path.parent.name for path in paths])
    for method in ("look", "colour", "texture", "colour+texture", "hist-intersection"):
        raw_scores, final_scores = collect_scores(collection, paths, method)
        if method == "look":
            sorted_look_w = np.sort(raw_scores.ravel())
        elif method == "hist-intersection":
            # Reranking expects the scale of W, so the histogram scores are quantile-mapped to those of `look`.
            raw_scores = sorted_look_w[np.searchsorted(np.sort(raw_scores.ravel()), raw_scores)]
            final_scores = rerank_matrix(raw_scores)
        with patch.object(graph_reranking, "_WALK_WEIGHT", 0):
            hub_corrected_scores = rerank_matrix(raw_scores)
        precisions = (compute_precision(scores, classes) for scores in (raw_scores, hub_corrected_scores, final_scores))
        print(f"  {method:18}", *(f"{precision:.3f}" for precision in precisions))


def main() -> None:
    with create_temporary_home():
        for data_set_name in ("corel1k", "corel20"):
            paths = sorted((REAL_DATA_DIRECTORY / data_set_name).glob("*/*"))
            # Shuffle, so that ties favour no class.
            np.random.default_rng(0).shuffle(paths)
            print(f"{data_set_name}: raw score, hubness-corrected, through Collection")
            with ww.Collection(REAL_DATA_DIRECTORY / data_set_name) as collection:
                report_precision(collection, paths)


if __name__ == "__main__":
    main()
