"""Relevance feedback: the combination of scores against several positive and negative examples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wwbrowser.core.typing import Floats, Integers
from wwbrowser.search.candidates import select_shortlist
from wwbrowser.search.query import SimilarityQuery
from wwbrowser.search.query_image import QueryImage
from wwbrowser.search.scoring import ScoredCandidates, SearchRequest, score_candidates

_MIN_CANDIDATES_PER_EXAMPLE = 150
# The weight of each example, relative to the one that is next closer to the candidate.
_WEIGHT_DECAY = 0.8
# A candidate loses this fraction of the W by which it matches the negative examples better than the median does.
_NEGATIVE_PENALTY = 0.5


def select_feedback_candidates(request: SearchRequest, examples: Sequence[QueryImage]) -> Integers:
    """Return the union of one shortlist for each example."""
    candidates, methods = request.candidates, request.methods
    if not (total_size := request.get_shortlist_size(len(candidates))):
        return np.arange(len(candidates))
    size = max(total_size // len(examples), _MIN_CANDIDATES_PER_EXAMPLE, request.top_k or 0)
    shortlists = [
        select_shortlist(candidates, methods, image, request.get_query_descriptors(image), request.filter_mask, size)
        for image in examples
    ]
    return np.unique(np.concatenate(shortlists))


def apply_feedback(
    request: SearchRequest, query: SimilarityQuery, scored: ScoredCandidates, *, rerank: bool
) -> ScoredCandidates:
    """Combine `scored` with the scores against `query.more` and `query.less`. Raw scores are the best positive's."""
    more, negative = (
        [score_candidates(request, image, scored.indices, rerank=rerank) for image in images]
        for images in (query.more, query.less)
    )
    positive = [scored, *more]
    return replace(
        scored,
        ranking_scores=_combine_examples([s.ranking_scores for s in positive], [s.ranking_scores for s in negative]),
        pair_scores=_combine_examples([s.pair_scores for s in positive], [s.pair_scores for s in negative]),
        raw_scores=np.stack([s.raw_scores for s in positive]).max(axis=0),
    )


def _combine_examples(positive: Sequence[Floats], negative: Sequence[Floats]) -> Floats:
    if not negative:
        return aggregate_scores(positive)
    negative_scores = aggregate_scores(negative)
    return aggregate_scores(positive) - _NEGATIVE_PENALTY * np.maximum(negative_scores - np.median(negative_scores), 0)


def aggregate_scores(scores: Sequence[Floats]) -> Floats:
    """Return an ordered weighted average over (examples, candidates), so that dissimilar examples do not cancel."""
    weights = _WEIGHT_DECAY ** np.arange(len(scores))[::-1]
    return weights @ np.sort(scores, axis=0) / weights.sum()
