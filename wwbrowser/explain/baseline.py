"""The scores of a collection's unrelated pairs, among which the score of one pair is ranked."""

from typing import NamedTuple

import numpy as np

from wwbrowser.core.tasks import SILENT_TASK
from wwbrowser.core.typing import Floats, Integers
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.protocols import Descriptor
from wwbrowser.descriptors.registry import PALETTE_METHOD
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.search.context import SearchContext, cache_per_context
from wwbrowser.search.pairwise import compute_score_matrix
from wwbrowser.search.query_image import QueryImage

_MAX_IMAGE_COUNT, _MIN_IMAGE_COUNT = 64, 8
# The time of a test grows with the square of the sample's size. This many is the limit for images times points.
_MAX_POINT_COUNT = 4000
_MIN_PAIR_COUNT = 20
_IMAGES_PER_RELATED_IMAGE = 10
_BIN_COUNT = 36


class Standing(NamedTuple):
    """The position of one pair among the unrelated pairs. Positions on the gauge run from 0 to 1."""

    fraction: float
    """The fraction of the unrelated pairs that score lower."""
    bar_heights: Floats
    """The histogram of their scores, relative to its highest bar."""
    position: float

    @property
    def caption(self) -> str:
        if self.fraction == 1:
            return "Closer than all sampled unrelated pairs"
        percentage = np.floor(1000 * self.fraction) / 10
        return f"Closer than {percentage:.{1 if percentage > 95 else 0}f}% of unrelated pairs"


def rank_pair(context: SearchContext, method: SimilarityMethod, score: float) -> Standing | None:
    """Return None if the collection has too few pairs."""
    if len(scores := _score_unrelated_pairs(context, method)) < _MIN_PAIR_COUNT:
        return None
    # The scale is the same for all pairs of the collection, and leaves room for those that are much alike.
    low, span = scores.min(), 1.5 * np.ptp(scores) or 1
    heights = np.sqrt(np.histogram(scores, _BIN_COUNT, (low, low + span))[0])
    position = float(np.clip((score - low) / span, 0, 1))
    return Standing(float((scores < score).mean()), heights / heights.max(), position)


def find_unlike_image(context: SearchContext, method: SimilarityMethod, image: QueryImage) -> QueryImage | None:
    """Return the image of the collection's sample that scores lowest against `image`."""
    image_ids, descriptors = _load_sample(context, method)
    if not descriptors:
        return None
    scores = method.compute_scores(context.get_descriptor(image, method), descriptors)[1]
    return context.load_indexed_image(image_ids[scores.argmin()])


@cache_per_context
def _load_sample(context: SearchContext, method: SimilarityMethod) -> tuple[Integers, list[Descriptor]]:
    """Return random images and their descriptors. For a method that is not indexed, thumbnails are described."""
    candidates = context.get_candidates(parse_methods(method))
    is_stored = bool(method.model_store) or len(candidates) >= min(_MAX_IMAGE_COUNT, len(context.snapshot))
    image_ids = (candidates if is_stored else context.get_candidates(parse_methods(PALETTE_METHOD))).image_ids

    def load_descriptors(count: int) -> list[Descriptor]:
        if is_stored:
            return context.reader.get_descriptors(method, image_ids[:count])
        return [method.extract_descriptor(context.reader.read_thumbnail(i)) for i in image_ids[:count].tolist()]

    point_count = max((len(method.get_sample(descriptor)) for descriptor in load_descriptors(1)), default=1)
    count = int(np.clip(_MAX_POINT_COUNT // point_count, _MIN_IMAGE_COUNT, _MAX_IMAGE_COUNT))
    return image_ids[:count], load_descriptors(count)


@cache_per_context
def _score_unrelated_pairs(context: SearchContext, method: SimilarityMethod) -> Floats:
    """Score all pairs of the sample, except those of which one is a near neighbour of the other."""
    image_ids, descriptors = _load_sample(context, method)
    is_unrelated = np.triu(np.ones((len(image_ids),) * 2, bool), 1)
    candidates = context.get_candidates(parse_methods(method))
    if len(image_ids) and candidates.has_complete_graph(method) and (graph := candidates.get_graph(method)):
        indices = candidates.find_indices(image_ids)
        neighbours = graph.neighbours[indices, : len(candidates) // _IMAGES_PER_RELATED_IMAGE]
        is_neighbour = (neighbours[:, :, None] == indices).any(axis=1)
        is_unrelated &= ~(is_neighbour | is_neighbour.T)
    return compute_score_matrix(method, descriptors, None, SILENT_TASK)[is_unrelated].astype(float)
