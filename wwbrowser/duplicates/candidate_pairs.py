"""Candidate pairs of duplicates: nearest neighbours by fingerprint whose tiny images can be aligned."""

from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.thread_pool import map_chunks_with_progress
from wwbrowser.core.typing import Array, Integers
from wwbrowser.descriptors.tiny_image import convert_from_opponent
from wwbrowser.duplicates.fingerprints import VIEWS, Fingerprints, build_orientation_permutations
from wwbrowser.numerics.image.patch_residuals import compute_chroma_distances
from wwbrowser.numerics.image.registration import MIN_CROP_FRACTION, align_pairs
from wwbrowser.numerics.neighbours.inverted_file import InvertedFile

MAX_RESIDUAL = 0.12  # of a tiny image's variance, after alignment with a copy
_MAX_NEIGHBOUR_COUNT, _MAX_CANDIDATE_COUNT = 12, 4  # per image, before and after alignment
_MAX_CHROMA_DISTANCE = 3.5  # in levels of 255; a larger one means that the image was recoloured
_INVERSE_ORIENTATIONS = np.array([0, 1, 2, 3, 4, 6, 5, 7])  # only the two 90° rotations are not self-inverse


class CandidateSearchParameters(NamedTuple):
    min_similarity: float
    probe_counts: tuple[int, ...]
    """The number of inverted-file cells to probe for each of the first `VIEWS`."""


FAST_PASS = CandidateSearchParameters(0.98, (1,))  # finds most copies in 5% of the time of the full pass
FULL_PASS = CandidateSearchParameters(0.5, (32, 8, 8, 8, 8, 8))


def find_candidate_pairs(
    images: Fingerprints, queries: Integers, targets: Integers, parameters: CandidateSearchParameters, task: TaskContext
) -> Integers:
    """Return index pairs (n, 2) of one of `queries` and another of `targets` whose tiny images can be aligned."""
    # A blank image has no feature to match but its exact colour.
    targets = targets[~images.is_blank[targets]]
    queries = np.flatnonzero(np.isin(targets, queries))
    if not len(queries):
        return np.empty((0, 2), np.int64)
    with threadpool_limits(1, "blas"):
        pairs = _find_neighbours(images, queries, targets, parameters, task)
    residuals = np.empty(pairs.shape[1])

    def align_chunk(chunk: slice) -> None:
        residuals[chunk] = _compute_residuals(images, pairs[:, chunk])

    report_progress = partial(task.report_progress, Stage.ALIGNING_PAIRS, total=len(residuals))
    map_chunks_with_progress(align_chunk, len(residuals), chunk_size=8192, on_step=report_progress)
    # All pages of one layout align, so only the best candidates of each image are returned.
    is_aligned = residuals < MAX_RESIDUAL
    both_directions = np.hstack([pairs[:2, is_aligned], pairs[1::-1, is_aligned]])
    return both_directions.T[_select_best(both_directions[0], np.tile(residuals[is_aligned], 2), _MAX_CANDIDATE_COUNT)]


def _find_neighbours(
    images: Fingerprints, queries: Integers, targets: Integers, parameters: CandidateSearchParameters, task: TaskContext
) -> Integers:
    """Return (4, n): first, second, orientation and view, where the reoriented second resembles that view of the first.

    `queries` are indices into `targets`.
    """
    report_progress = partial(task.report_progress, Stage.FINDING_PAIRS, total=len(queries))
    # Building the index compares every vector with every centroid, so many cells pay off only for many queries.
    cell_count = int(np.sqrt(len(queries)))
    index = InvertedFile(images.vectors[targets], build_orientation_permutations(), cell_count, report_progress)
    queries = queries[np.argsort(index.positions[queries])]

    def search_chunk(chunk: slice) -> Array:
        batch, blocks = queries[chunk], []
        for view, probe_count in enumerate(parameters.probe_counts):
            count = _MAX_CANDIDATE_COUNT if view else _MAX_NEIGHBOUR_COUNT
            query, target, orientation, similarity = index.find_neighbours(
                images.compute_vectors(targets[batch], view), batch, count, parameters.min_similarity, probe_count
            )
            blocks.append([targets[batch[query]], targets[target], orientation, np.full(len(query), view), -similarity])
        pairs = np.hstack(blocks)
        pairs = pairs[:, _select_best(_pack_keys(*pairs[:3].astype(np.int64)), pairs[4], 1)]
        return pairs[:, _select_best(pairs[0], pairs[4], _MAX_NEIGHBOUR_COUNT)]

    pairs = np.hstack(map_chunks_with_progress(search_chunk, len(queries), chunk_size=4096, on_step=report_progress))
    # Mutual neighbours need to be aligned only once.
    first, second, orientation = pairs[:3].astype(np.int64)
    reverse_keys = _pack_keys(second, first, _INVERSE_ORIENTATIONS[orientation])
    symmetric_keys = np.minimum(_pack_keys(first, second, orientation), reverse_keys)
    return pairs[:4, _select_best(symmetric_keys, pairs[4], 1)].astype(np.int64)


def _pack_keys(firsts: Integers, seconds: Integers, orientations: Integers) -> Integers:
    return firsts << 33 | seconds << 3 | orientations


def _select_best(keys: Array, costs: Array, count: int) -> Integers:
    """Return the indices of the `count` lowest `costs` of each distinct key."""
    order = np.lexsort((costs, keys))
    return order[np.arange(len(order)) - np.searchsorted(keys[order], keys[order]) < count]


def _compute_residuals(images: Fingerprints, pairs: Integers) -> Array:
    """Return the unexplained fraction of variance (n,) for `pairs` (4, n), or 1 for a panned or recoloured pair."""
    firsts, seconds, orientations, views = map(np.ascontiguousarray, pairs)
    residuals, frames = align_pairs(images.planes, images.aspects, firsts, seconds, orientations, VIEWS[views])
    residuals[~is_nested(frames, 0.02)] = 1
    aligned = np.flatnonzero(residuals < MAX_RESIDUAL)
    colours = (convert_from_opponent(images.grids[indices[aligned]]) for indices in (firsts, seconds))
    distances = compute_chroma_distances(*colours, orientations[aligned], frames[aligned])
    residuals[aligned[distances > _MAX_CHROMA_DISTANCE]] = 1
    return residuals


def is_nested(frames: Array, tolerance: float) -> Array:
    """Return, for `frames` (..., 4), whether one image is a moderate crop of the other. A pan is not nested."""
    shift, size = np.abs(frames[..., :2] - 0.5), frames[..., 2:]
    is_inside, is_enclosing = shift + (size - 1) / 2 < tolerance, shift - (size - 1) / 2 < tolerance
    is_moderate = (size > MIN_CROP_FRACTION) & (size < 1 / MIN_CROP_FRACTION)
    return (is_inside.all(axis=-1) | is_enclosing.all(axis=-1)) & is_moderate.all(axis=-1)
