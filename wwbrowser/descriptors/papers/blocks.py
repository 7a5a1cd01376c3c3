"""The journal paper's descriptor (3.2): an average vector (AV) and a principal vector (PV) from each block."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wwbrowser.core.typing import Array, Floats, Pixels
from wwbrowser.descriptors.base import declare_setting
from wwbrowser.descriptors.block_grid import compute_block_bounds, compute_block_boxes, compute_grid_shape
from wwbrowser.descriptors.papers.colour_spaces import COLOUR_SPACES, ColourSampleMethod
from wwbrowser.descriptors.protocols import Descriptor, PointProvenance

_AVERAGE_VECTOR, _PRINCIPAL_VECTOR = "average vector", "principal vector"


def compute_block_vectors(blocks: Iterable[Array], space: str = "rgb") -> tuple[Floats, Floats]:
    """Return the average (AV) and principal (PV) vectors, each (blocks, 3), of `blocks` (..., 3) in `space`."""
    means, axes = zip(*(_compute_grid_vectors(block.reshape(1, -1, 3), 1, 1, space) for block in blocks), strict=True)
    return np.vstack(means), np.vstack(axes)


def _compute_grid_vectors(image: Array, rows: int, columns: int, space: str) -> tuple[Floats, Floats]:
    """Return each block's mean, and its first principal axis scaled by the standard deviation along it."""
    from wwbrowser.numerics.features.block_moments import compute_block_moments

    means, covariances = compute_block_moments(image, compute_block_bounds(image, rows, columns))
    eigenvalues, eigenvectors = np.linalg.eigh(covariances)
    axes = eigenvectors[:, :, -1] * np.sqrt(np.maximum(eigenvalues[:, -1:], 0))
    # An eigenvector's sign is arbitrary. Orienting it towards black separates the PVs from the AVs of dark blocks,
    # which gives better retrieval than orienting it towards white.
    return means, np.where((axes @ COLOUR_SPACES[space].lightness_direction)[:, None] > 0, -axes, axes)


@dataclass(frozen=True)
class BlockVectorMethod(ColourSampleMethod):
    """A method that takes from every block one vector of each of its `point_types`."""

    column_count = 3  # Of the descriptor: one for each colour channel.
    is_tiled = True

    count: int = declare_setting(30, "Number of blocks", bounds=(1, 500))

    @property
    def block_colour_space(self) -> str:
        return self.space

    def extract_descriptor(self, pixels: Pixels) -> Descriptor:
        means, axes = _compute_grid_vectors(
            self.convert_pixels(pixels), *compute_grid_shape(self.count, pixels), self.space
        )
        return np.vstack([means if name == _AVERAGE_VECTOR else axes for name in self.point_types]).astype(self.dtype)

    def trace_points(self, descriptor: Descriptor, thumbnail: Pixels) -> PointProvenance:
        boxes = np.tile(compute_block_boxes(*compute_grid_shape(self.count, thumbnail)), (len(self.point_types), 1))
        return PointProvenance(descriptor, boxes, np.arange(len(descriptor)) // self.count)


@dataclass(frozen=True)
class BlockMeansAndAxes(BlockVectorMethod):
    name = "blocks"
    title = "Blocks (AV and PV)"
    summary = "The average colour and the main colour change of each block: the journal paper's best."
    point_types = (_AVERAGE_VECTOR, _PRINCIPAL_VECTOR)


@dataclass(frozen=True)
class BlockMeans(BlockVectorMethod):
    name = "block-means"
    title = "Block averages (AV)"
    summary = "The average colour of each block alone."
    point_types = (_AVERAGE_VECTOR,)


@dataclass(frozen=True)
class BlockAxes(BlockVectorMethod):
    name = "block-axes"
    title = "Block axes (PV)"
    summary = "The main colour change of each block alone."
    point_types = (_PRINCIPAL_VECTOR,)
