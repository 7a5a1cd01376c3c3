"""Samples drawn at random: pixels (journal paper, 3.1), and their neighbourhoods (conference paper, 5)."""

from dataclasses import dataclass, replace

import numpy as np

from wwbrowser.core.typing import Integers, Pixels
from wwbrowser.descriptors.base import SimilarityMethod, declare_setting
from wwbrowser.descriptors.papers.point_sampling import PointSamplingMethod
from wwbrowser.imaging.pixel_hash import compute_pixel_hash

_DRAW_COUNT = 1000


@dataclass(frozen=True)
class RandomSamplingMethod(PointSamplingMethod):
    """A method that draws with replacement, so that its points are independent, as the WW test assumes."""

    is_calibrated = True

    draw: int = declare_setting(0, "Which random draw", bounds=(0, _DRAW_COUNT - 1))

    def advance_draw(self, offset: int) -> SimilarityMethod:
        return replace(self, draw=(self.draw + offset) % _DRAW_COUNT)

    def select_pixel_indices(self, pixels: Pixels) -> Integers:
        return self._draw_indices(pixels.shape[0] * pixels.shape[1], compute_pixel_hash(pixels))

    def _draw_indices(self, population_size: int, pixel_hash: int) -> Integers:
        """Return `count` indices below `population_size`, seeded by `pixel_hash` and `draw`."""
        return np.random.default_rng([pixel_hash, self.draw]).integers(population_size, size=self.count)


@dataclass(frozen=True)
class RandomPixels(RandomSamplingMethod):
    name = "pixels"
    title = "Random pixels"
    summary = "The colours of pixels drawn at random."
    point_types = ("pixel",)


@dataclass(frozen=True)
class RandomPatches(RandomSamplingMethod):
    name = "patches"
    title = "Random patches"
    summary = "Random pixels, each with its eight neighbours, as points in 27 dimensions."
    point_types = ("3 × 3 patch",)
    patch_radius_px = 1

    @property
    def axis_names(self) -> tuple[str, ...]:
        return tuple(f"{axis} at the centre" for axis in super().axis_names)
