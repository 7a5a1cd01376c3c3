"""The ranking of each query: that of a search, but with ties ordered by pixel hash instead of by name."""

from collections.abc import Callable, Iterator

import numpy as np

from wwbrowser.core.tasks import Progress, TaskContext
from wwbrowser.core.typing import Integers
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.evaluation.split import Split
from wwbrowser.search.context import SearchContext
from wwbrowser.search.pairwise import compute_score_matrix
from wwbrowser.search.query import ImageQuery
from wwbrowser.search.ranking import rank_images

FractionCallback = Callable[[float], None]
"""Receives the completed fraction of the work, and may raise to abort it."""


def iterate_rankings(
    context: SearchContext, methods: WeightedMethods, split: Split, on_fraction: FractionCallback
) -> Iterator[Integers]:
    """Yield, for each of `split.query_rows`, the database rows other than the query, best match first."""
    needs_search = len(methods.components) > 1 or methods.has_embeddings
    return (rank_by_search if needs_search else rank_by_score_matrix)(context, methods, split, on_fraction)


def rank_by_search(
    context: SearchContext, methods: WeightedMethods, split: Split, on_fraction: FractionCallback
) -> Iterator[Integers]:
    snapshot = split.snapshot
    for query_index, query_row in enumerate(split.query_rows.tolist()):
        on_fraction(query_index / len(split.query_rows))
        image = context.load_indexed_image(snapshot.image_ids[query_row])
        ranking = rank_images(context, ImageQuery(methods=methods, image=image))
        scores, is_identical = ranking.ranking_scores, ranking.images.pixel_hashes == snapshot.pixel_hashes[query_row]
        is_new_rank = (scores[1:] != scores[:-1]) | (is_identical[1:] != is_identical[:-1])
        dense_ranks = np.full(len(snapshot), len(snapshot))
        dense_ranks[snapshot.find_rows(ranking.image_ids)] = np.concatenate([[0], is_new_rank.cumsum()])
        ranked_rows = split.database_rows[np.argsort(dense_ranks[split.database_rows], kind="stable")]
        yield ranked_rows[ranked_rows != query_row]


def rank_by_score_matrix(
    context: SearchContext,
    methods: WeightedMethods,
    split: Split,
    on_fraction: FractionCallback,
    max_matrix_size: int = 4_000_000,
) -> Iterator[Integers]:
    """Rank queries in batches, for a single method without embeddings, whose scores a search leaves unchanged."""
    method, image_ids, pixel_hashes = methods.primary_method, split.snapshot.image_ids, split.snapshot.pixel_hashes
    database_descriptors = context.reader.get_descriptors(method, image_ids[split.database_rows])
    database_hashes = pixel_hashes[split.database_rows]
    batch_size = max(max_matrix_size // len(database_descriptors), 1)
    for start in range(0, len(split.query_rows), batch_size):
        query_rows = split.query_rows[start : start + batch_size]

        def report_progress(progress: Progress, start: int = start, query_count: int = len(query_rows)) -> None:
            on_fraction((start + query_count * progress.done / progress.total) / len(split.query_rows))

        query_descriptors = context.reader.get_descriptors(method, image_ids[query_rows])
        columns = None if np.array_equal(query_rows, split.database_rows) else database_descriptors
        matrix = compute_score_matrix(method, query_descriptors, columns, TaskContext(report_progress))
        for query_row, scores in zip(query_rows, matrix, strict=True):
            scores[database_hashes == pixel_hashes[query_row]] = np.inf
            ranked_rows = split.database_rows[np.argsort(-scores, kind="stable")]
            yield ranked_rows[ranked_rows != query_row]
