"""The conference paper's descriptor (3.2): random pixels, excluding those on edges between colours."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from wwbrowser.core.typing import Integers, Mask, Pixels
from wwbrowser.descriptors.base import declare_setting
from wwbrowser.descriptors.papers.random_pixels import RandomSamplingMethod
from wwbrowser.descriptors.protocols import Descriptor, PointProvenance
from wwbrowser.imaging.pixel_hash import compute_pixel_hash


def compute_low_potential_mask(pixels: Pixels, bandwidth: float, fraction: float) -> Mask:
    """Mark the `fraction` of the pixels least similar to their neighbours. Ties at the threshold are not marked."""
    from wwbrowser.numerics.features.local_density import compute_potentials

    potentials = compute_potentials(pixels, bandwidth)
    excluded_count = int(fraction * potentials.size)
    return potentials < np.partition(potentials, excluded_count, axis=None)[excluded_count]


@dataclass(frozen=True)
class _HashableImage:
    pixel_hash: int
    pixels: Pixels = field(compare=False)


# An evaluation takes many consecutive draws from one image, and the potentials cost far more than a draw.
@lru_cache(maxsize=1)
def _find_dense_indices(image: _HashableImage, bandwidth: float, fraction: float) -> Integers:
    return np.flatnonzero(~compute_low_potential_mask(image.pixels, bandwidth, fraction))


@dataclass(frozen=True)
class DensePixels(RandomSamplingMethod):
    name = "dense-pixels"
    title = "Random pixels of even regions"
    summary = "Random pixels, leaving out those on edges: the conference paper's method."
    point_types = ("pixel",)

    bandwidth: float = declare_setting(20.0, "Width of the Gaussian, in RGB levels", bounds=(1, 255))
    share: float = declare_setting(0.2, "Share of the pixels to drop", bounds=(0, 0.95))

    def select_pixel_indices(self, pixels: Pixels) -> Integers:
        pixel_hash = compute_pixel_hash(pixels)
        dense_indices = _find_dense_indices(_HashableImage(pixel_hash, pixels), self.bandwidth, self.share)
        return dense_indices[self._draw_indices(len(dense_indices), pixel_hash)]

    def trace_points(self, descriptor: Descriptor, thumbnail: Pixels) -> PointProvenance:
        """Recompute the excluded mask on `thumbnail`, which only approximates the one used at extraction."""
        excluded_mask = compute_low_potential_mask(thumbnail, self.bandwidth, self.share)
        x, y = (descriptor[:, -2:] * thumbnail.shape[1::-1]).astype(int).T
        excluded_mask[y, x] = False
        return replace(super().trace_points(descriptor, thumbnail), excluded_mask=excluded_mask)
