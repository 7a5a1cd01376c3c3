"""Cheap fingerprints of images: their tiny images, and the unit vectors by which copies are searched."""

from functools import cache, partial

import numpy as np

from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.thread_pool import map_chunks_with_progress
from wwbrowser.core.typing import Array, Integers
from wwbrowser.descriptors.tiny_image import GRID_SIDE_PX, PLANE_SIDE_PX, TinyImage, get_colour_grids, get_luma_planes
from wwbrowser.index.candidate_set import CandidateSet

FULL_FRAME = np.array([0.5, 0.5, 1, 1])
_CORNER_CROPS = [(x, y, 0.89, 0.89) for x in (0.445, 0.555) for y in (0.445, 0.555)]
VIEWS = np.array([FULL_FRAME, (0.5, 0.5, 0.82, 0.82), *_CORNER_CROPS])
"""The frames (centre x, centre y, width, height) of a query: the full image, a centre crop and four corner crops."""

_LUMA_SIDE, _CHROMA_SIDE = 6, 3
_TO_CB_CR = np.array([[-0.337, 1], [1, -0.163]], np.float32)  # from (red - green) / 2 and (blue - green) / 2


class Fingerprints:
    """Arrays with one row per image of a candidate set. `vectors` are those of the full view."""

    def __init__(self, images: CandidateSet, task: TaskContext) -> None:
        self.planes = np.empty((len(images), PLANE_SIDE_PX, PLANE_SIDE_PX, 1), np.uint8)
        self.grids = np.empty((len(images), GRID_SIDE_PX, GRID_SIDE_PX, 3), np.uint8)
        self.vectors = np.empty((len(images), _LUMA_SIDE**2 + 2 * _CHROMA_SIDE**2), np.float32)
        self.is_blank = np.empty(len(images), bool)
        self.aspects = (images.snapshot.widths / images.snapshot.heights)[images.rows]
        storage_order = np.argsort(images.image_ids)

        def load_chunk(chunk: slice) -> None:
            indices = storage_order[chunk]
            descriptors = images.reader.read_descriptor_stack(TinyImage(), images.image_ids[indices])
            self.planes[indices], self.grids[indices] = get_luma_planes(descriptors), get_colour_grids(descriptors)
            self.is_blank[indices] = np.ptp(get_luma_planes(descriptors), axis=(1, 2, 3)) <= 1
            self.vectors[indices] = self.compute_vectors(indices, 0)

        report_progress = partial(task.report_progress, Stage.FINGERPRINTING, total=len(images))
        map_chunks_with_progress(load_chunk, len(images), chunk_size=1024, on_step=report_progress)

    def compute_vectors(self, indices: Integers, view: int) -> Array:
        """Return float32 unit vectors (n, 54) of `VIEWS[view]`, robust to a slight crop or a change of brightness."""
        to_luma, to_chroma = _build_projections(view)
        luma = self.planes[indices].reshape(len(indices), -1).astype(np.float32) @ to_luma
        chroma = (self.grids[indices].reshape(len(indices), -1) - np.float32(128)) @ to_chroma
        return _normalise_rows(np.hstack([_normalise_rows(luma, 1e-2), 0.8 * _normalise_rows(chroma, 30)]), 1e-6)


@cache
def _build_projections(view: int) -> tuple[Array, Array]:
    # A difference of Gaussians attenuates the coarsest gradient, which many unrelated images share.
    fine, coarse = (_build_sampler(view, PLANE_SIDE_PX, _LUMA_SIDE, sigma) for sigma in (0.07, 0.16))
    luma = fine - 0.7 * coarse
    chroma = np.vstack(
        [np.kron(_build_sampler(view, GRID_SIDE_PX, _CHROMA_SIDE, 0.13), [0, *row]) for row in _TO_CB_CR]
    )
    return (luma - luma.mean(axis=0)).T.astype(np.float32), chroma.T.astype(np.float32)


def _build_sampler(view: int, side_px: int, count: int, sigma: float) -> Array:
    """Return Gaussian weights (count², side_px²) on a grid over the centre of the view, which a crop preserves."""
    x, y, size, _ = VIEWS[view]
    positions, means = (np.arange(side_px) + 0.5) / side_px, 0.7 * ((np.arange(count) + 0.5) / count - 0.5)
    rows, columns = (np.exp(-0.5 * (((positions - centre) / size - means[:, None]) / sigma) ** 2) for centre in (y, x))
    weights = np.kron(rows, columns)
    return weights / weights.sum(axis=1, keepdims=True)


def _normalise_rows(vectors: Array, noise_floor: float) -> Array:
    return vectors / np.sqrt((vectors**2).sum(axis=1, keepdims=True) + noise_floor**2)


def build_orientation_permutations() -> Integers:
    """Return (8, 54): the permutation of a vector's coordinates under each orientation of its image."""
    from wwbrowser.numerics.image.registration import reorient_image

    sides = (_LUMA_SIDE, _CHROMA_SIDE, _CHROMA_SIDE)
    starts = np.cumsum([0, *np.square(sides)])
    grids = [np.arange(*starts[i : i + 2], dtype=np.uint8).reshape(side, side, 1) for i, side in enumerate(sides)]
    return np.array([np.hstack([reorient_image(grid, i).ravel() for grid in grids]) for i in range(8)], np.int64)
