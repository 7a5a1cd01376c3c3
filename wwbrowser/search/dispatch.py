"""The dispatch of each query type to the module that scores it."""

import numpy as np

from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.search.outliers import score_outliers
from wwbrowser.search.palette_search import score_palette
from wwbrowser.search.query import ImageQuery, OutlierQuery, PaletteQuery, Query, RegionQuery, TextQuery
from wwbrowser.search.region.search import load_region, score_region
from wwbrowser.search.relevance_feedback import apply_feedback, select_feedback_candidates
from wwbrowser.search.scoring import ScoredCandidates, SearchRequest, score_candidates, score_shortlist
from wwbrowser.search.text_search import score_text


def score_query(request: SearchRequest, query: Query) -> ScoredCandidates:
    match query:
        case OutlierQuery():
            return score_outliers(request, query.within)
        case TextQuery():
            return score_text(request, query)
        case PaletteQuery():
            scored = score_palette(request, query.palette)
        case RegionQuery():
            scored = score_region(request, load_region(request.context.reader.read_image, query.image, query.region))
        case ImageQuery() if query.more or query.less:
            indices = select_feedback_candidates(request, query.positive_examples)
            scored = score_candidates(request, query.image, indices)
        case ImageQuery():
            scored = score_shortlist(request, query.image)
        case _:
            raise TypeError(f"query of type {type(query).__name__} has no scores")
    if (query.more or query.less) and len(scored.indices):
        # A palette query does not wait for the k-NN graph, so its result must not depend on one.
        scored = apply_feedback(request, query, scored, rerank=not isinstance(query, PaletteQuery))
    return _equalise_identical_images(request.candidates, scored)


def _equalise_identical_images(candidates: CandidateSet, scored: ScoredCandidates) -> ScoredCandidates:
    """Give images with the same pixels the scores of the best of them, so that they rank adjacently."""
    hashes = candidates.pixel_hashes[scored.indices]
    if np.diff(hashes).all():
        return scored
    # The indices ascend with the hashes, so each run of equal hashes keeps its range in this order.
    best = np.lexsort((-scored.ranking_scores, hashes))[np.searchsorted(hashes, hashes)]
    scores = scored.ranking_scores[best], scored.pair_scores[best], scored.raw_scores[best]
    return ScoredCandidates(scored.indices, *scores, None if scored.areas is None else scored.areas[best])
