"""The base of the methods that have embeddings and a k-NN graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.typing import Pixels
from wwbrowser.descriptors.base import MethodFamily, PointSetMethod
from wwbrowser.descriptors.block_grid import compute_grid_shape
from wwbrowser.descriptors.protocols import Descriptor, Embedder, RegionMatcher
from wwbrowser.numerics.neighbours.sample_embedding import embed_samples


@dataclass(frozen=True)
class IndexedMethod(PointSetMethod):
    """A method that implements `Embedder`, and also `RegionMatcher` if its points tile the image."""

    family = MethodFamily.INDEXED
    dtype = np.float16
    score_thresholds: ClassVar[tuple[float, float, float]]
    """Measured by `benchmarks/scores.py`."""
    same_scene_w: ClassVar[float]
    bandwidth: ClassVar[float]

    @property
    def embedder(self) -> Embedder:
        return self

    @property
    def region_matcher(self) -> RegionMatcher | None:
        return self if self.is_tiled else None

    def get_sample(self, descriptor: Descriptor) -> NDArray[np.float32]:
        from wwbrowser.numerics.float16 import convert_to_float32

        return convert_to_float32(descriptor)

    def drop_position_columns(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        return samples

    def extract_on_grid(self, pixels: Pixels, descriptor: Descriptor, rows: int, columns: int) -> NDArray[np.float32]:
        points = self.drop_position_columns(self.get_sample(descriptor))
        source = points.reshape(*compute_grid_shape(len(points), pixels), -1)
        # Nearest-neighbour resampling: each new block takes the stored block under its centre.
        source_rows = (2 * np.arange(rows) + 1) * source.shape[0] // (2 * rows)
        source_columns = (2 * np.arange(columns) + 1) * source.shape[1] // (2 * columns)
        return source[source_rows][:, source_columns].reshape(rows * columns, -1)

    def embed_descriptors(self, descriptors: Sequence[Descriptor]) -> NDArray[np.int8]:
        return embed_samples(self.stack_descriptors(descriptors), self.bandwidth)
