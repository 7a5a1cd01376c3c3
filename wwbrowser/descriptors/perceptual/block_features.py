"""The methods `look` and `texture`, which share one descriptor: the colour, texture and position of 60 blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.typing import Array, Floats, Pixels
from wwbrowser.descriptors.block_grid import compute_block_boxes, compute_grid_shape
from wwbrowser.descriptors.indexed_method import IndexedMethod
from wwbrowser.descriptors.perceptual.block_statistics import measure_blocks
from wwbrowser.descriptors.protocols import Descriptor, FeatureGroups, PointProvenance
from wwbrowser.imaging import resize_pixels

BLOCK_COUNT = 60
# Each weight scales its column's spread over many photographs to between 0.7 and 1.5, and is higher for a column
# that discriminates subjects better.
_CHROMA_WEIGHTS = {"a": 0.1, "b": 0.09, "a_spread": 0.8, "b_spread": 0.7}
_COLOUR_WEIGHTS = _CHROMA_WEIGHTS | {"la_correlation": 1.5, "lb_correlation": 1.5, "ab_correlation": 1.5}
_TONE_WEIGHTS = {"lightness": 0.05, "min_lightness": 0.5}
_GRADIENT_WEIGHTS = {"contrast": 1.25, "uniformity": 7.0, "fine_energy": 1.75, "coarse_energy": 2.0}
_TEXTURE_WEIGHTS = _GRADIENT_WEIGHTS | {"verticality": 3.0, "obliquity": 5.0, "axis_alignment": 6.0, "coherence": 4.5}
_POSITION_WEIGHTS = {"y": 5.0, "centre_distance": 7.0}
COLUMN_WEIGHTS = _COLOUR_WEIGHTS | _TONE_WEIGHTS | _TEXTURE_WEIGHTS | _POSITION_WEIGHTS
"""The weight of each statistic of `measure_blocks`, in the order of the descriptor's columns."""
_POSITION_START = len(COLUMN_WEIGHTS) - len(_POSITION_WEIGHTS)
_TEXTURE_START = _POSITION_START - len(_TEXTURE_WEIGHTS)
_A_COLUMN, _B_COLUMN, _L_COLUMN = map(list(COLUMN_WEIGHTS).index, ("a", "b", "lightness"))


@dataclass(frozen=True)
class BlockFeatureMethod(IndexedMethod):
    name = "look"
    title = "Look"
    summary = "Colour, texture and where they lie. It needs no model, and does not know subjects."
    column_count = len(COLUMN_WEIGHTS)
    point_types = ("block",)
    is_tiled = True
    bandwidth = 2.5
    score_thresholds = (-10.1, -7.8, -4.4)
    same_scene_w = -7.0
    feature_groups: ClassVar[FeatureGroups] = (
        ("colour", slice(0, _TEXTURE_START)),
        ("texture", slice(_TEXTURE_START, _POSITION_START)),
    )

    @property
    def key(self) -> str:
        return f"look/{self.version}"

    def extract_descriptor(self, pixels: Pixels) -> Descriptor:
        return self._compute_features(pixels, *compute_grid_shape(BLOCK_COUNT, pixels))

    def drop_position_columns(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        return samples[..., : -len(_POSITION_WEIGHTS)]

    def extract_on_grid(self, pixels: Pixels, descriptor: Descriptor, rows: int, columns: int) -> NDArray[np.float32]:
        # Recomputed from `pixels`, since texture depends on the scale.
        return self.drop_position_columns(self.get_sample(self._compute_features(pixels, rows, columns)))

    def _compute_features(self, pixels: Pixels, rows: int, columns: int) -> Descriptor:
        statistics = measure_blocks(pixels, rows, columns)
        features = [weight * statistics[name].ravel() for name, weight in COLUMN_WEIGHTS.items()]
        return np.stack(features, axis=1).astype(self.dtype)

    def trace_points(self, descriptor: Descriptor, thumbnail: Pixels) -> PointProvenance:
        rows, columns = compute_grid_shape(BLOCK_COUNT, thumbnail)
        colours = resize_pixels(thumbnail, columns, rows).reshape(-1, 3).astype(np.float32)
        return PointProvenance(colours, compute_block_boxes(rows, columns), np.zeros(BLOCK_COUNT, np.intp))


@dataclass(frozen=True)
class TextureMethod(BlockFeatureMethod):
    name = "texture"
    title = "Texture"
    summary = "Light, shade and surface, blind to colour."
    bandwidth = 2.0
    score_thresholds = (-8.4, -5.5, -2.2)
    same_scene_w = -4.8
    feature_groups = ()
    uses_colour = False

    def get_sample(self, descriptor: Descriptor) -> NDArray[np.float32]:
        return super().get_sample(descriptor)[..., len(_COLOUR_WEIGHTS) :]


def compute_block_distances(query: Descriptor, others: Sequence[Descriptor], *, by_colour: bool) -> Floats:
    """Return the distances (n,) between block means; below 1, an image is a resized or recompressed copy of `query`.

    W alone cannot rank copies first: it saturates near 6 once the blocks pair up, for a copy as for the next frame
    of a burst, and a very small copy has lost its texture. A copy does preserve each block's mean.
    """
    from wwbrowser.numerics.float16 import convert_to_float32

    def compute_relative_errors(features: Array, columns: list[int]) -> Floats:
        """Return the RMS errors, relative to the query's standard deviation over its blocks."""
        query_features = query[:, columns].astype(np.float32)
        errors = np.square(features - query_features).sum(axis=(1, 2)) / BLOCK_COUNT
        return np.sqrt(errors / (query_features.var(axis=0).sum() + 0.01))

    stack = np.concatenate(others).reshape(-1, *query.shape)
    # No pair among 2,060 different photographs has a lightness error below 0.13.
    distances = compute_relative_errors(convert_to_float32(stack[:, :, [_L_COLUMN]]), [_L_COLUMN]) / 0.1
    if by_colour:
        is_close, columns = distances < 1, [_A_COLUMN, _B_COLUMN, _L_COLUMN]
        colour_distances = compute_relative_errors(stack[is_close][:, :, columns], columns) / 0.4
        distances[is_close] = np.maximum(distances[is_close], colour_distances)
    return distances
