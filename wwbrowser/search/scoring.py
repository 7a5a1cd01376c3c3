"""Exact scores of candidates against one query image, and their reranking over the k-NN graph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.thread_pool import map_chunks_with_progress
from wwbrowser.core.typing import Floats, Integers, Mask
from wwbrowser.descriptors.perceptual.block_features import compute_block_distances
from wwbrowser.descriptors.protocols import Descriptor
from wwbrowser.descriptors.registry import DEFAULT_METHOD
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.numerics.neighbours.graph_reranking import rerank_scores
from wwbrowser.search.candidates import QueryDescriptors, expand_shortlist, get_shortlist_size, select_shortlist
from wwbrowser.search.context import SearchContext
from wwbrowser.search.query_image import QueryImage

_EXPANSION_ROUNDS = 2
_BATCH_SIZE = 512
# A copy gets a W in this range, the closest the highest. No pair of different photographs reaches it.
_DUPLICATE_W_RANGE = (7.0, 11.0)


@dataclass(frozen=True, eq=False)
class SearchRequest:
    """The inputs that all scoring steps of one search share."""

    context: SearchContext
    methods: WeightedMethods
    candidates: CandidateSet
    filter_mask: Mask
    """Whether each candidate may appear in the results."""
    top_k: int | None
    """Enough candidates are scored to find this many results; all of them for None."""
    task: TaskContext

    def get_shortlist_size(self, image_count: int) -> int:
        return get_shortlist_size(self.candidates.config, image_count, self.methods, self.top_k)

    def get_query_descriptors(self, image: QueryImage) -> QueryDescriptors:
        methods = dict.fromkeys(self.methods.methods + self.methods.required_extractors)
        return {method: self.context.get_descriptor(image, method) for method in methods}


@dataclass(frozen=True, eq=False)
class ScoredCandidates:
    indices: Integers
    """The scored candidates, ascending."""
    ranking_scores: Floats
    """The sort key, on the scale of `raw_scores`."""
    pair_scores: Floats
    """On the same scale, but independent of the rest of the collection."""
    raw_scores: Floats
    areas: Floats | None = None
    """(n, 4): for a region query, the matching box in each image."""


def score_shortlist(request: SearchRequest, image: QueryImage) -> ScoredCandidates:
    """Select, score and rerank candidates. The query's own file is one of them, so a copy gets the same result."""
    candidates, methods = request.candidates, request.methods
    if not (size := request.get_shortlist_size(len(candidates))):
        return score_candidates(request, image, np.arange(len(candidates)))
    descriptors = request.get_query_descriptors(image)
    indices = select_shortlist(candidates, methods, image, descriptors, request.filter_mask, size)
    scores, distances = _compute_scores(request, descriptors, indices)
    for _ in range(_EXPANSION_ROUNDS):
        added = expand_shortlist(candidates, methods, indices, methods.weights @ scores[1], request.filter_mask)
        added_scores, added_distances = _compute_scores(request, descriptors, added)
        order = np.argsort(indices := np.r_[indices, added])
        indices, scores = indices[order], np.dstack([scores, added_scores])[..., order]
        distances = np.r_[distances, added_distances][order]
    return _combine_scores(request, indices, scores, distances, rerank=True)


def score_candidates(
    request: SearchRequest, image: QueryImage, indices: Integers, *, rerank: bool = True
) -> ScoredCandidates:
    scores, distances = _compute_scores(request, request.get_query_descriptors(image), indices)
    return _combine_scores(request, indices, scores, distances, rerank=rerank)


def compute_duplicate_distances(
    methods: WeightedMethods, descriptor: Descriptor, others: Sequence[Descriptor]
) -> Floats:
    """Return, from descriptors of the default method, how far each of `others` is from a copy: below 1 it is one."""
    return compute_block_distances(descriptor, others, by_colour=any(method.uses_colour for method in methods.methods))


def boost_duplicates(scores: Floats, distances: Floats) -> Floats:
    """Raise the scores of copies, whose distance is below 1, above those of all other matches."""
    return np.where(distances < 1, np.maximum(scores, np.interp(distances, (0, 1), _DUPLICATE_W_RANGE[::-1])), scores)


def _combine_scores(
    request: SearchRequest, indices: Integers, scores: Floats, distances: Floats, *, rerank: bool
) -> ScoredCandidates:
    methods, pair_scores = request.methods, boost_duplicates(scores[1], distances)
    ranking_scores = [
        rerank_scores(row, indices, request.candidates.get_graph(method)) if rerank and method.embedder else row
        for method, row in zip(methods.methods, pair_scores, strict=True)
    ]
    weights = methods.weights
    return ScoredCandidates(indices, weights @ np.array(ranking_scores), weights @ pair_scores, weights @ scores[0])


def _compute_scores(request: SearchRequest, descriptors: QueryDescriptors, indices: Integers) -> tuple[Floats, Floats]:
    """Return the raw and the ranking scores (2, methods, candidates), and the duplicate distances (candidates,)."""
    candidates, methods = request.candidates, request.methods
    scores, distances = np.empty((2, len(methods.methods), len(indices))), np.full(len(indices), np.inf)

    def score_chunk(chunk: slice) -> None:
        for start in range(chunk.start, chunk.stop, _BATCH_SIZE):
            batch = slice(start, min(start + _BATCH_SIZE, chunk.stop))
            stored = {
                method.key: candidates.get_descriptors(method, indices[batch], evict=len(indices) < len(candidates))
                for method in methods.required_extractors
            }
            for position, method in enumerate(methods.methods):
                scores[:, position, batch] = method.compute_scores(descriptors[method], stored[method.key])
            if methods.has_embeddings:
                others = stored[DEFAULT_METHOD.key]
                distances[batch] = compute_duplicate_distances(methods, descriptors[DEFAULT_METHOD], others)

    on_step = request.task.create_step_callback(Stage.SEARCHING, len(indices))
    chunk_size = candidates.config.scoring_chunk_size
    map_chunks_with_progress(score_chunk, len(indices), chunk_size=chunk_size, min_chunk_size=48, on_step=on_step)
    return scores, distances
