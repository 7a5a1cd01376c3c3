"""Nested clusters of a collection, from its k-NN graphs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wwbrowser.core.errors import InputError
from wwbrowser.core.typing import Array, Floats, Integers
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.index.snapshot import IndexSnapshot
from wwbrowser.numerics.embedding.graph_diffusion import build_rank_adjacency
from wwbrowser.search.context import SearchContext, cache_per_context

LEVELS = ("coarse", "medium", "fine")
DEFAULT_LEVEL = "medium"
_MAX_NEIGHBOUR_COUNT, _MIN_NEIGHBOUR_COUNT, _IMAGES_PER_NEIGHBOUR = 20, 2, 10
# Modularity merges the small subjects of a large graph, so the resolution rises between these numbers of images.
_RESOLUTIONS_BY_COUNT = {100: 1.0, 1000: 1.6, 4000: 2.2}
_FINE_RESOLUTION = 0.8
_MAX_EDGE_COUNT = 6_000_000
_COARSE_COUNT_EXPONENT = 0.55
_MAX_CENTROID_SAMPLE_SIZE = 2000
_BATCH_SIZE = 4096


@dataclass(frozen=True)
class Cluster:
    paths: list[Path]
    """The most typical first."""
    label: str | None
    """None without the method `semantic`, or if no word fits."""


@dataclass(frozen=True, eq=False)
class Clustering:
    """The clusters of one level, the largest first."""

    snapshot: IndexSnapshot
    members: list[Integers]
    """The snapshot rows of each cluster, the most typical first."""
    labels: list[str | None]

    def create_clusters(self) -> list[Cluster]:
        paths = (list(map(self.snapshot.get_path, rows.tolist())) for rows in self.members)
        return list(map(Cluster, paths, self.labels, strict=True))


def check_cluster_options(methods: WeightedMethods, level: str) -> None:
    if level not in LEVELS:
        raise InputError(f"level must be one of {', '.join(LEVELS)}, not {level!r}")
    if not methods.has_embeddings:
        raise InputError(
            f"The method {methods.spec} cannot find clusters. Use look, colour, texture, content or semantic"
        )


@cache_per_context
def compute_clustering(context: SearchContext, methods: WeightedMethods, level: str) -> Clustering:
    """Return unnamed clusters. The methods' k-NN graphs must be complete."""
    if not len(candidates := context.get_candidates(methods)):
        return Clustering(context.snapshot, [], [])
    embeddings = candidates.get_embeddings(methods.primary_method)
    origin = embeddings[:_MAX_CENTROID_SAMPLE_SIZE].mean(axis=0, dtype=np.float32)
    groups = list_groups(_find_communities(context, methods, is_fine=level == "fine"))
    if level == "coarse" and len(groups) > 2:
        merged = _merge_centroids(np.array([_compute_direction(embeddings, group, origin) for group in groups]))
        groups = [np.sort(np.concatenate([groups[index] for index in indices])) for indices in list_groups(merged)]
    members = [candidates.rows[_sort_by_typicality(embeddings, group, origin)] for group in groups]
    return Clustering(context.snapshot, sorted(members, key=len, reverse=True), [None] * len(members))


def compute_centrality(candidates: CandidateSet, methods: WeightedMethods, image_ids: Integers) -> Integers:
    """Return how many images have each of `image_ids` as a near neighbour; 0 without a graph."""
    if (graph := candidates.get_graph(methods.primary_method)) is None:
        return np.zeros(len(image_ids), np.int64)
    neighbours = graph.neighbours[:, : _get_neighbour_count(len(candidates))]
    return np.bincount(neighbours[neighbours >= 0], minlength=len(candidates) + 1)[candidates.find_indices(image_ids)]


@cache_per_context
def _find_communities(context: SearchContext, methods: WeightedMethods, *, is_fine: bool) -> Integers:
    from wwbrowser.numerics.neighbours.communities import find_communities

    candidates = context.get_candidates(methods)
    count = _get_neighbour_count(len(candidates))
    adjacency = sum(
        build_rank_adjacency(graph.rank_neighbours(count), weight * np.exp(-np.arange(count) / (count / 2)))
        for method, weight in methods.components
        if (graph := candidates.get_graph(method))
    )
    if is_fine:
        return find_communities(adjacency, _find_communities(context, methods, is_fine=False), _FINE_RESOLUTION)
    resolution = np.interp(len(candidates), list(_RESOLUTIONS_BY_COUNT), list(_RESOLUTIONS_BY_COUNT.values()))
    return find_communities(adjacency, np.zeros(len(candidates), np.int64), resolution)


def _get_neighbour_count(image_count: int) -> int:
    count = min(image_count // _IMAGES_PER_NEIGHBOUR, _MAX_EDGE_COUNT // max(image_count, 1))
    return int(np.clip(count, _MIN_NEIGHBOUR_COUNT, _MAX_NEIGHBOUR_COUNT))


def list_groups(labels: Integers) -> list[Integers]:
    """Return the ascending indices of each distinct value of `labels`, in the order of those values."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []


def _compute_direction(embeddings: Array, indices: Integers, origin: Array) -> Array:
    """Return the unit vector from `origin` to the centroid. The first `indices` are a random sample."""
    offset = embeddings[indices[:_MAX_CENTROID_SAMPLE_SIZE]].mean(axis=0, dtype=np.float32) - origin
    return offset / (np.linalg.norm(offset) or 1)


def _merge_centroids(directions: Floats) -> Integers:
    """Group by Ward's method. Modularity cannot, since the graph often does not join well separated subjects."""
    from scipy.cluster.hierarchy import fcluster, ward

    return fcluster(ward(directions), round(len(directions) ** _COARSE_COUNT_EXPONENT), "maxclust")


def _sort_by_typicality(embeddings: Array, indices: Integers, origin: Array) -> Integers:
    """Sort by descending cosine with the centroid, both seen from the collection's mean, `origin`."""
    direction, cosines = _compute_direction(embeddings, indices, origin), []
    for batch in np.array_split(indices, len(indices) // _BATCH_SIZE + 1):
        vectors = embeddings[batch] - origin
        cosines.append(np.einsum("ij,j->i", vectors, direction) / (np.linalg.norm(vectors, axis=1) + 1e-9))
    return indices[np.argsort(-np.concatenate(cosines), kind="stable")]
