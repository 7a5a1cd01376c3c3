"""Candidate retrieval: the selection, by embeddings, of the images whose exact scores are worth computing."""

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.config import Config
from wwbrowser.core.typing import Array, Floats, Integers, Mask
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.protocols import Descriptor
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.search.query_image import QueryImage

type QueryDescriptors = dict[SimilarityMethod, Descriptor]


def get_shortlist_size(config: Config, image_count: int, methods: WeightedMethods, top_k: int | None) -> int:
    """Return how many of `image_count` images to select for `top_k` results, or 0 if all are to be scored."""
    size = image_count if top_k is None else max(config.min_shortlist_size, top_k * config.candidates_per_result)
    return size if methods.has_embeddings and image_count > max(config.max_exhaustive_count, 2 * size) else 0


def compute_approximate_scores(
    candidates: CandidateSet, methods: WeightedMethods, descriptors: QueryDescriptors
) -> NDArray[np.float32]:
    """Return the weighted dot product of the query's embeddings with each candidate's."""
    from wwbrowser.numerics.neighbours.top_k import compute_dot_products

    scores = np.zeros(len(candidates), np.float32)
    for method, weight in methods.components:
        assert method.embedder
        embedding = method.embedder.embed_descriptors([descriptors[method]])[0]
        products = compute_dot_products(candidates.get_embeddings(method), embedding).astype(np.float32)
        scores += products * (weight / (products.std() + 1)) if len(methods.components) > 1 else products
    return scores


def select_shortlist(
    candidates: CandidateSet,
    methods: WeightedMethods,
    image: QueryImage,
    descriptors: QueryDescriptors,
    filter_mask: Mask,
    size: int,
) -> Integers:
    """Return the ascending indices of a shortlist of at least `size` candidates."""
    from wwbrowser.numerics.neighbours.top_k import find_top_k

    scores = compute_approximate_scores(candidates, methods, descriptors)
    # Reranking walks over the overall best, so they are included even if the filters hide them.
    selections = [find_top_k(scores, size)]
    if not filter_mask[selections[0]].sum() > 0.9 * size:
        passing = np.flatnonzero(filter_mask)
        selections.append(passing[find_top_k(scores[passing], size)])
    # A very small copy has a different embedding, but the same mean colour.
    same_colour = candidates.find_nearest_in_colour(image.mean_colour, candidates.config.mean_colour_candidate_count)
    identical = np.arange(*np.searchsorted(candidates.pixel_hashes, [image.pixel_hash - 1, image.pixel_hash], "right"))
    return candidates.add_identical_images(np.concatenate([*selections, same_colour, identical]))


def expand_shortlist(
    candidates: CandidateSet, methods: WeightedMethods, indices: Integers, scores: Floats, filter_mask: Mask
) -> Integers:
    """Return the graph neighbours of the best of `indices` that are not among them: the likeliest misses."""
    neighbours: list[Array] = [indices[:0]]
    for graph in filter(None, map(candidates.get_graph, methods.methods)):
        discounted = np.where(filter_mask[indices], graph.discount_hubs(scores, indices), -np.inf)
        seeds = indices[np.argsort(-discounted, kind="stable")[: candidates.config.expansion_seed_count]]
        neighbours.append(graph.neighbours[seeds].ravel())
    return candidates.add_identical_images(np.setdiff1d(np.concatenate(neighbours), np.r_[indices, -1]))
