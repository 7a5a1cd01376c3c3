"""The comparison of two images: directly, or as a query and one of its results."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from wwbrowser.core.typing import Box
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.protocols import Descriptor
from wwbrowser.descriptors.registry import DEFAULT_METHOD
from wwbrowser.descriptors.weighted_methods import MethodSpec, WeightedMethods, parse_methods
from wwbrowser.explain.explanation import Explanation, explain_pair
from wwbrowser.imaging.preprocessing import ImageInput
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.numerics.wald_wolfowitz.statistic import compute_pvalue
from wwbrowser.search.context import SearchContext
from wwbrowser.search.outliers import find_nearest_neighbour
from wwbrowser.search.palette_search import build_palette_descriptor
from wwbrowser.search.palettes import render_palette
from wwbrowser.search.query import ListQuery, OutlierQuery, PaletteQuery, Query, RegionQuery
from wwbrowser.search.query_image import QueryImage, load_external_image
from wwbrowser.search.region.search import crop_query_image, load_region, locate_region
from wwbrowser.search.score_scale import get_score_label, scale_scores
from wwbrowser.search.scoring import boost_duplicates, compute_duplicate_distances

_MAX_SCANNED_COUNT = 500
type DescriptorGetter = Callable[[QueryImage, SimilarityMethod], Descriptor]


@dataclass(frozen=True, eq=False)
class Comparison:
    images: tuple[QueryImage, QueryImage]
    methods: WeightedMethods
    score: float
    """The score of a search: 0..100 for methods with embeddings, else W or the baseline's own score."""
    w: float | None
    """The weighted mean W of the methods; None for the histogram baselines."""
    explanations: tuple[Explanation, ...]
    """One for each method that has a spanning tree, by descending weight."""
    area: Box | None = None
    """For a region, the box in the match from which the second image was cropped."""
    is_whole: bool = True
    """Whether both images are whole pictures, and not crops or a rendered palette."""

    @property
    def pvalue(self) -> float | None:
        return None if self.w is None else compute_pvalue(self.w)

    @property
    def label(self) -> str | None:
        """The label of the score, if that is on the scale 0..100."""
        return get_score_label(self.score) if self.methods.has_embeddings else None


def compare(a: ImageInput, b: ImageInput, method: MethodSpec = None) -> Comparison:
    """Compare two images, given as paths or arrays."""
    images = load_external_image(a), load_external_image(b)
    return compare_images(
        images, parse_methods(method), lambda image, extractor: extractor.extract_descriptor(image.pixels)
    )


def compare_match(context: SearchContext, query: Query, match: QueryImage) -> Comparison | None:
    """Explain why `match` is a result of `query`, or return None if there is nothing to compare it with.

    A region and its matching area are cropped, and a palette is rendered as bars. Of several examples the closest is
    used. An outlier, or an image of a listing, is compared with its nearest neighbour.
    """
    methods = query.scoring_methods
    candidates = context.get_candidates(methods)
    index = int(candidates.find_indices(np.array([match.image_id or 0]))[0])
    examples, comparisons = list(query.positive_examples), []
    match query:
        case OutlierQuery() if index >= 0:
            if (neighbour := find_nearest_neighbour(context, methods, query.within, index)) is not None:
                examples = [context.load_indexed_image(candidates.image_ids[neighbour])]
        case ListQuery() if index >= 0:
            if (neighbour := _find_closest(candidates, methods.primary_method, index)) is not None:
                examples, match = [match], context.load_indexed_image(candidates.image_ids[neighbour])
        case PaletteQuery(palette=palette):
            palette_image = replace(load_external_image(render_palette(palette)), label="Colours")

            def get_descriptor(image: QueryImage, method: SimilarityMethod) -> Descriptor:
                is_palette = image is palette_image and method in methods.methods
                return build_palette_descriptor(palette) if is_palette else context.get_descriptor(image, method)

            comparisons.append(replace(compare_images((palette_image, match), methods, get_descriptor), is_whole=False))
        case RegionQuery():
            examples[0] = load_region(context.reader.read_image, query.image, query.region)
            if index >= 0:
                area = locate_region(context, methods, examples[0], index)
                crops = examples.pop(0), crop_query_image(match, match.pixels, area)
                comparisons.append(
                    replace(compare_images(crops, methods, context.get_descriptor), area=area, is_whole=False)
                )
    comparisons += [compare_images((example, match), methods, context.get_descriptor) for example in examples]
    return max(comparisons, key=lambda comparison: comparison.score, default=None)


def compare_images(
    images: tuple[QueryImage, QueryImage], methods: WeightedMethods, get_descriptor: DescriptorGetter
) -> Comparison:
    distances = np.full(1, np.inf)
    if methods.has_embeddings:
        query, match = (get_descriptor(image, DEFAULT_METHOD) for image in images)
        distances = compute_duplicate_distances(methods, query, [match])
    raw_score, pair_score, explanations = 0.0, 0.0, []
    for method, weight in sorted(methods.components, key=lambda part: -part[1]):
        query, match = (get_descriptor(image, method) for image in images)
        raw_scores, ranking_scores = method.compute_scores(query, [match])
        raw_score += weight * float(raw_scores[0])
        pair_score += weight * float(boost_duplicates(ranking_scores, distances)[0])
        if method.explainer:
            explanations.append(
                explain_pair(method, (query, match), (images[0].pixels, images[1].pixels), float(ranking_scores[0]))
            )
    score = float(scale_scores(pair_score, methods.score_thresholds)) if methods.has_embeddings else pair_score
    return Comparison(images, methods, score, raw_score if methods.has_ww_statistic else None, tuple(explanations))


def _find_closest(candidates: CandidateSet, method: SimilarityMethod, index: int) -> int | None:
    """Return the first graph neighbour of candidate `index`; without one, the best of a sample of the others."""
    if (graph := candidates.get_graph(method)) and graph.neighbours[index, 0] >= 0:
        return int(graph.neighbours[index, 0])
    if not len(others := np.setdiff1d(np.arange(min(len(candidates), _MAX_SCANNED_COUNT)), index)):
        return None
    descriptor, *descriptors = candidates.get_descriptors(method, np.r_[index, others])
    return int(others[method.compute_scores(descriptor, descriptors)[1].argmax()])
