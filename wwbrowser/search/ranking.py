"""The search pipeline: filter, score, sort, collapse bursts."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from wwbrowser.core.tasks import SILENT_TASK, TaskContext
from wwbrowser.core.typing import Floats, Integers
from wwbrowser.descriptors.registry import PALETTE_METHOD
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.search.bursts import find_first_occurrences, get_burst_labels
from wwbrowser.search.context import SearchContext
from wwbrowser.search.dispatch import score_query
from wwbrowser.search.filtering import apply_filters, count_undated
from wwbrowser.search.listing import list_images
from wwbrowser.search.outliers import get_comparable_mask
from wwbrowser.search.query import OutlierQuery, Query, TextQuery
from wwbrowser.search.results import Ranking
from wwbrowser.search.scoring import ScoredCandidates, SearchRequest
from wwbrowser.search.text_search import match_text


def rank_images(
    context: SearchContext, query: Query, top_k: int | None = None, task: TaskContext = SILENT_TASK
) -> Ranking:
    """Rank the images that have the query's descriptors, except the examples' own files.

    With `top_k`, a large collection is shortlisted, and only that many results are returned.
    """
    query.check_methods()
    if not query.is_ranked:
        return list_images(context, query)
    methods, snapshot = query.scoring_methods, context.snapshot
    described_count = len(candidates := context.get_candidates(methods))
    if isinstance(query, TextQuery) and not query.all_examples:
        # A name or a keyword also finds an image that the model has not reached.
        candidates = context.get_candidates(parse_methods(PALETTE_METHOD))
    is_eligible = ~np.isin(
        candidates.rows, [row for row in map(context.find_row, query.all_examples) if row is not None]
    )
    filter_mask = is_eligible & apply_filters(context, query)[candidates.rows]
    significance, weak_count = query.significance, 0
    text_matches = match_text(context, query, candidates.rows) if isinstance(query, TextQuery) else None
    if isinstance(query, TextQuery) and text_matches:
        is_scored = np.isfinite(text_matches.logits)
        is_eligible &= text_matches.select_matches(filter_mask) | (is_scored & query.include_weak)
        weak_count = int(np.count_nonzero(filter_mask & is_scored & ~is_eligible))
        filter_mask &= is_eligible
    if isinstance(query, OutlierQuery):
        filter_mask &= get_comparable_mask(candidates, query.within)
        significance = None
    burst_labels = get_burst_labels(context, methods)[candidates.rows] if query.fold_bursts else None
    # Counting the images that the significance level hides needs all scores.
    is_exhaustive = query.exact or significance
    request = SearchRequest(context, methods, candidates, filter_mask, None if is_exhaustive else top_k, task)
    while True:
        scored = score_query(request, query)
        if significance:
            filter_mask[scored.indices[scored.raw_scores < NormalDist().inv_cdf(significance)]] = False
        order, ranking_scores = _sort_results(request, query, scored)
        total_count = int(filter_mask.sum())
        if burst_labels is not None:
            order = order[find_first_occurrences(burst_labels[scored.indices[order]])]
            total_count = len(np.unique(burst_labels[filter_mask]))
        if request.top_k is None or request.top_k > len(candidates) or len(order) >= min(top_k or 0, total_count):
            break
        # Long bursts have collapsed the shortlist into too few results.
        request = replace(request, top_k=4 * request.top_k)
    if filter_mask[scored.indices].sum() < filter_mask.sum():
        order = order[:top_k]
    indices, scores = scored.indices[order], scored.pair_scores[order]
    return Ranking(
        query,
        context.annotations,
        candidates.rows[indices],
        query.scale_scores(scores),
        ranking_scores[order],
        scored.raw_scores[order],
        hidden_count=int(is_eligible.sum() - filter_mask.sum()),
        undated_count=count_undated(snapshot, query, candidates.rows[filter_mask]),
        remaining_count=total_count - len(order),
        weak_count=weak_count,
        pending_count=len(snapshot) - described_count,
        is_named=text_matches.is_named[indices] if text_matches else None,
        has_keyword=text_matches.has_keyword[indices] if text_matches else None,
        areas=None if scored.areas is None else scored.areas[order],
        folded_counts=None
        if burst_labels is None
        else np.bincount(burst_labels[filter_mask])[burst_labels[indices]] - 1,
    )


def _sort_results(request: SearchRequest, query: Query, scored: ScoredCandidates) -> tuple[Integers, Floats]:
    """Return the positions in `scored` that pass the filters, in rank order, and the sort key of all positions."""
    passing = np.flatnonzero(request.filter_mask[scored.indices])
    # Different images, such as a mirrored pair, can have equal descriptors, so copies are identified by pixel hash.
    example_hashes = [image.pixel_hash for image in query.positive_examples]
    is_copy = np.isin(request.candidates.pixel_hashes[scored.indices], example_hashes)
    scores = np.where(is_copy, scored.ranking_scores[passing].max(initial=-np.inf), scored.ranking_scores)
    return passing[np.lexsort((~is_copy[passing], -scores[passing]))], scores
