"""Scores of images against a region of the query image, with the matching area in each."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from wwbrowser.core.errors import PictureError
from wwbrowser.core.tasks import SILENT_TASK
from wwbrowser.core.thread_pool import map_chunks
from wwbrowser.core.typing import Box, Floats, Integers, Pixels
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.registry import DEFAULT_METHOD
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods
from wwbrowser.imaging.preprocessing import WORKING_SIZE_PX, ImageReader
from wwbrowser.search.candidates import QueryDescriptors, compute_approximate_scores
from wwbrowser.search.context import SearchContext
from wwbrowser.search.query_image import QueryImage, load_external_image
from wwbrowser.search.region.sliding_window import find_best_windows
from wwbrowser.search.region.template_matching import find_source_images
from wwbrowser.search.scoring import ScoredCandidates, SearchRequest, boost_duplicates

_MAX_READ_SIZE_PX = 2048


@lru_cache(1)
def load_region(image_reader: ImageReader, image: QueryImage, box: Box) -> QueryImage:
    """Return the region as a query image, cropped from the file if that is readable, else from `image.pixels`."""
    pixels = image.pixels
    if image.path:
        max_side_px = WORKING_SIZE_PX / min(box[2] - box[0], box[3] - box[1])
        with suppress(PictureError):
            pixels = image_reader(image.path, int(min(max_side_px, _MAX_READ_SIZE_PX))).pixels
    return crop_query_image(image, pixels, box)


def crop_query_image(image: QueryImage, pixels: Pixels, box: Box) -> QueryImage:
    width, height = max(round(image.width * (box[2] - box[0])), 1), max(round(image.height * (box[3] - box[1])), 1)
    return replace(load_external_image(_crop_pixels(pixels, box)), path=image.path, width=width, height=height)


def score_region(request: SearchRequest, region: QueryImage) -> ScoredCandidates:
    """Give each candidate an area and a score by sliding windows, then rescore the best areas as thumbnail crops."""
    from wwbrowser.numerics.neighbours.top_k import find_top_k

    candidates, indices = request.candidates, np.flatnonzero(request.filter_mask)
    if not len(indices):
        return ScoredCandidates(indices, np.empty(0), np.empty(0), np.empty(0), np.empty((0, 4)))
    method, descriptors = _select_window_method(request.methods), request.get_query_descriptors(region)
    source_indices, source_distances, source_areas = find_source_images(request, region.pixels)
    if size := request.get_shortlist_size(len(indices)):
        approximate_scores = compute_approximate_scores(candidates, parse_methods(method), descriptors)
        indices = np.union1d(indices[find_top_k(approximate_scores[indices], size)], source_indices)
    scores, raw_scores, areas = find_best_windows(request, method, region.pixels, descriptors[method], indices)
    scores = method.compute_ranking_scores(descriptors[method], candidates.get_descriptors(method, indices), scores)
    source_positions = np.searchsorted(indices, source_indices)
    areas[source_positions] = source_areas
    crop_count = min(part.max_region_crops for part in request.methods.methods)
    cropped = np.union1d(np.argsort(-scores, kind="stable")[:crop_count], source_positions)
    raw_scores[cropped], crop_scores = _score_crops(request, descriptors, indices[cropped], areas[cropped])
    scores[cropped] = crop_scores
    scores[source_positions] = boost_duplicates(scores[source_positions], source_distances)
    pair_scores, uncropped = scores.copy(), np.delete(np.arange(len(scores)), cropped)
    # Window scores and crop scores are not quite comparable, so all window scores are shifted below the crop scores.
    scores[uncropped] -= max(scores[uncropped].max(initial=-np.inf) - crop_scores.min() + 1e-6, 0)
    return ScoredCandidates(indices, scores, pair_scores, raw_scores, areas)


def locate_region(context: SearchContext, methods: WeightedMethods, region: QueryImage, index: int) -> Box:
    """Return the area that `score_region` assigns to candidate `index`."""
    candidates, method = context.get_candidates(methods), _select_window_method(methods)
    request = SearchRequest(context, methods, candidates, np.arange(len(candidates)) == index, None, SILENT_TASK)
    if not len(areas := find_source_images(request, region.pixels)[2]):
        descriptor = context.get_descriptor(region, method)
        areas = find_best_windows(request, method, region.pixels, descriptor, np.array([index]))[2]
    return tuple(areas[0].tolist())


def _select_window_method(methods: WeightedMethods) -> SimilarityMethod:
    """Return the highest-weighted method that supports sliding windows, or else the default method."""
    parts = sorted(methods.components, key=lambda part: -part[1])
    return next((method for method, _ in parts if method.region_matcher), DEFAULT_METHOD)


def _score_crops(request: SearchRequest, descriptors: QueryDescriptors, indices: Integers, areas: Floats) -> Floats:
    """Return the raw and the ranking scores (2, indices) of the `areas`, each cropped from its thumbnail."""
    candidates, methods = request.candidates, request.methods
    scores = np.empty((2, len(methods.methods), len(indices)))

    def score_chunk(chunk: slice) -> None:
        thumbnails = map(candidates.reader.read_thumbnail, candidates.image_ids[indices[chunk]].tolist())
        crops = [_crop_pixels(pixels, box) for pixels, box in zip(thumbnails, areas[chunk].tolist(), strict=True)]
        for position, method in enumerate(methods.methods):
            scores[:, position, chunk] = method.compute_scores(descriptors[method], method.extract_batch(crops))

    map_chunks(score_chunk, len(indices), min_chunk_size=8)
    return methods.weights @ scores


def _crop_pixels(pixels: Pixels, box: Box) -> Pixels:
    """Return a contiguous crop of at least one pixel."""
    height, width = pixels.shape[:2]
    left, top = min(round(box[0] * width), width - 1), min(round(box[1] * height), height - 1)
    right, bottom = max(round(box[2] * width), left + 1), max(round(box[3] * height), top + 1)
    return np.ascontiguousarray(pixels[top:bottom, left:right])
