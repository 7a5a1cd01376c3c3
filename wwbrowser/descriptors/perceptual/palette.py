"""The method `colour`: an image's palette as 64 points, independent of pixel positions."""

from dataclasses import dataclass

import numpy as np

from wwbrowser.core.typing import Array, Pixels
from wwbrowser.descriptors.indexed_method import IndexedMethod
from wwbrowser.descriptors.perceptual.block_statistics import compute_chroma_compression
from wwbrowser.descriptors.protocols import Descriptor, PointProvenance
from wwbrowser.imaging import downscale_pixels

_POINT_COUNT = 64
# A flat colour would be one repeated point, which the slightest shift separates from its copy. So each point is
# offset by one node of a fixed 4 x 4 x 4 lattice, whose step is about one just-noticeable difference.
_LATTICE_OFFSETS = np.indices((4, 4, 4)).reshape(3, -1).T - 1.5


@dataclass(frozen=True)
class PaletteMethod(IndexedMethod):
    name = "colour"
    title = "Colour"
    summary = "The palette alone, however the picture is turned or mirrored."
    column_count = 3
    point_types = ("palette colour",)
    bandwidth = 12.0
    score_thresholds = (-7.0, -2.4, 2.3)
    same_scene_w = -1.5

    def extract_descriptor(self, pixels: Pixels) -> Descriptor:
        from wwbrowser.numerics.features.colour_conversion import compute_colour_bins

        colours, counts = compute_colour_bins(pixels)
        # The exponent weights small accents slightly above their area.
        return create_palette_descriptor(colours, counts**0.75)

    def trace_points(self, descriptor: Descriptor, thumbnail: Pixels) -> PointProvenance:
        """Map each point to the pixel of the nearest colour. Ties go to the pixel nearest the centre."""
        downscaled = downscale_pixels(thumbnail, 80)
        pixels, points = downscaled.reshape(-1, 3), self.get_sample(descriptor) - _LATTICE_OFFSETS
        candidates = convert_to_palette_space(pixels)
        height, width = downscaled.shape[:2]
        centre_distances = np.hypot(*(np.indices((height, width)).reshape(2, -1) - [[height / 2], [width / 2]]))
        costs = np.square(candidates).sum(axis=1) - 2 * points @ candidates.T + centre_distances / 100
        row, column = np.divmod(nearest := costs.argmin(axis=1), width)
        boxes = np.column_stack([column, row, column + 1, row + 1]) / [width, height, width, height]
        return PointProvenance(pixels[nearest].astype(float), boxes, np.zeros(_POINT_COUNT, np.intp))


def create_palette_descriptor(colours: Array, weights: Array) -> Descriptor:
    """Reduce sRGB `colours` (k, 3) with positive `weights` (k,) to a descriptor (64, 3), by median cut."""
    from wwbrowser.numerics.features.median_cut import compute_median_cut

    points = compute_median_cut(convert_to_palette_space(colours), weights, _POINT_COUNT)
    return (points + _LATTICE_OFFSETS).astype(PaletteMethod.dtype)


def convert_to_palette_space(colours: Array) -> Array:
    """Convert sRGB `colours` (k, 3) to CIELAB with down-weighted lightness and compressed chroma."""
    from wwbrowser.numerics.features.colour_conversion import compute_lab_planes

    lightness, a, b = compute_lab_planes(np.round(colours).astype(np.uint8))
    compression = compute_chroma_compression(a, b)
    return np.column_stack([0.4 * lightness, a * compression, b * compression])
