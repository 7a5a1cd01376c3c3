"""Scores of images against a palette of weighted colours."""

from functools import partial

import numpy as np

from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.thread_pool import map_chunks_with_progress
from wwbrowser.core.typing import Array, Floats, Integers
from wwbrowser.descriptors.perceptual.palette import convert_to_palette_space, create_palette_descriptor
from wwbrowser.descriptors.protocols import Descriptor
from wwbrowser.descriptors.registry import PALETTE_METHOD
from wwbrowser.index.artifact_store import ArtifactKey
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.search.palettes import Palette, unpack_palette
from wwbrowser.search.scoring import ScoredCandidates, SearchRequest

COARSE_SAMPLES_KEY = ArtifactKey("coarse samples", (PALETTE_METHOD.key,))
_COARSE_POINT_COUNT = 16
_BATCH_SIZE = 2048
# Photographs have no uniform colours, so a palette colour is spread in relative brightness and in 8-bit channel levels.
_BRIGHTNESS_SPREAD, _CHANNEL_SPREAD = 0.16, 7.0
_DISTANCE_TOLERANCE = 5.0  # In the descriptor's colour space. A closer point counts as the palette colour itself.
_EXTRA_COLOUR_WEIGHT = 0.25  # The cost of an image's other colours, relative to that of missing palette colours.
_SCORE_SCALE, _SCORE_OFFSET = 0.2, 2.5  # Map W minus the distance to the scale of the method's score thresholds.


def build_palette_descriptor(palette: Palette) -> Descriptor:
    """Return the descriptor that a photograph of objects in these colours would have."""
    colours, weights = unpack_palette(palette)
    steps = np.indices((5, 3, 3, 3)).reshape(4, -1).T - [2, 1, 1, 1]
    shades = colours[:, None] * (1 + _BRIGHTNESS_SPREAD * steps[:, :1] / 2**0.5) + _CHANNEL_SPREAD * steps[:, 1:]
    return create_palette_descriptor(shades.reshape(-1, 3).clip(0, 255), np.repeat(weights, len(steps)))


def score_palette(request: SearchRequest, palette: Palette) -> ScoredCandidates:
    """Score by W minus a colour distance. W alone saturates as soon as the colours differ slightly."""
    from wwbrowser.numerics.neighbours.top_k import find_top_k

    descriptor, indices, task = build_palette_descriptor(palette), np.flatnonzero(request.filter_mask), request.task
    if size := request.get_shortlist_size(len(indices)):
        samples = _get_coarse_samples(request.candidates, task)[indices]
        coarse_distances = map_chunks_with_progress(
            lambda chunk: _compute_distances(palette, samples[chunk]),
            len(indices),
            chunk_size=2 * _BATCH_SIZE,
            on_step=lambda _: task.token.raise_if_cancelled(),
        )
        indices = indices[find_top_k(-np.concatenate(coarse_distances), size)]
    w, distances = np.empty((2, len(indices)))

    def score_chunk(chunk: slice) -> None:
        batch = PALETTE_METHOD.stack_descriptors(request.candidates.get_descriptors(PALETTE_METHOD, indices[chunk]))
        w[chunk] = PALETTE_METHOD.compute_raw_scores(descriptor, batch, workers=1)
        distances[chunk] = _compute_distances(palette, batch)

    on_step = task.create_step_callback(Stage.SEARCHING, len(indices))
    map_chunks_with_progress(score_chunk, len(indices), chunk_size=_BATCH_SIZE, on_step=on_step)
    scores = _SCORE_OFFSET + _SCORE_SCALE * (w - distances)
    return ScoredCandidates(indices, scores, scores, w)


def _get_coarse_samples(candidates: CandidateSet, task: TaskContext) -> Array:
    """Return int8 (candidates, 16, 3) for the shortlist. The embeddings cannot order distant palettes."""

    def compute_samples(image_ids: Integers) -> Array:
        samples = PALETTE_METHOD.get_sample(candidates.reader.read_descriptor_stack(PALETTE_METHOD, image_ids))
        # Consecutive points are siblings in the median cut.
        return samples.reshape(len(image_ids), _COARSE_POINT_COUNT, -1, 3).mean(axis=2).round().astype(np.int8)

    on_step = partial(task.report_progress, Stage.EMBEDDING)
    return candidates.reader.get_vectors(COARSE_SAMPLES_KEY, candidates.image_ids, compute_samples, on_step)


def _compute_distances(palette: Palette, samples: Array) -> Floats:
    """Return the distance (n,) of `samples` (n, points, 3). Each colour claims its weight's fraction of the points."""
    colours, weights = unpack_palette(palette)
    centres = convert_to_palette_space(colours).astype(np.float32)
    size, points = samples.shape[1], samples.reshape(-1, 3).astype(np.float32)
    squares = (points * points) @ np.ones(3, np.float32) - 2 * centres @ points.T + (centres**2).sum(axis=1)[:, None]
    distances = np.sqrt(np.maximum(squares, _DISTANCE_TOLERANCE**2)).reshape(len(centres), -1, size)
    distances -= _DISTANCE_TOLERANCE
    rank_weights = np.clip(weights[:, None] * size - np.arange(size), 0, 1)
    means = np.einsum("knp,kp->kn", np.sort(distances, axis=2), rank_weights / rank_weights.sum(axis=1, keepdims=True))
    # The RMS is unweighted and emphasises the worst colour, because even a small accent colour must be present.
    return np.sqrt(np.mean(means**2, axis=0)) + _EXTRA_COLOUR_WEIGHT * distances.min(axis=0).mean(axis=1)
