"""The optional capabilities of a similarity method. Callers ask for these, never for a method's class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.tasks import TaskContext
from wwbrowser.core.typing import Array, Floats, Mask, Pixels

Descriptor = Array
"""The stored features of one image, with shape (rows, columns)."""
FeatureGroups = tuple[tuple[str, slice], ...]


@dataclass(frozen=True, eq=False)
class PointProvenance:
    """The origin in the image of each of the n points of a sample, and how to plot them."""

    coordinates: Array
    """(n, axes): the plot coordinates."""
    boxes: Floats
    """(n, 4): each point's `Box` in the image."""
    point_types: NDArray[np.intp]
    """(n,): indices into the explainer's `point_types`."""
    excluded_mask: Mask | None = None
    """(height, width): the pixels that were excluded from sampling."""


class Embedder(Protocol):
    """A mapping of descriptors to vectors, which gives a method a shortlist, a k-NN graph and scores from 0 to 100."""

    score_thresholds: ClassVar[tuple[float, float, float]]
    """The pair scores, on the scale of W, that 25%, 1% and 0.01% of unrelated photographs exceed."""
    same_scene_w: ClassVar[float]
    """The W above which two images may show one scene."""

    def embed_descriptors(self, descriptors: Sequence[Descriptor]) -> NDArray[np.int8]:
        """Return (descriptors, dimensions); the dot product of two rows predicts their score."""


class RegionMatcher(Protocol):
    """Access to a sample whose points are the blocks of a grid, over which a window can slide."""

    bandwidth: ClassVar[float]
    """The kernel bandwidth: the distance within which two points count as close."""

    def drop_position_columns(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return (..., points, features) without the features that encode a block's position."""

    def extract_on_grid(self, pixels: Pixels, descriptor: Descriptor, rows: int, columns: int) -> NDArray[np.float32]:
        """Return the position-free sample of an image on a coarser grid, (rows * columns, features)."""


class TextMatcher(Protocol):
    """A model that scores texts against images, by the log-odds that a text is the image's caption."""

    def compute_text_logits(self, text: str, embeddings: NDArray[np.int8]) -> Floats:
        """Return the logits (n,) of the images whose `embeddings` (n, dimensions) the method's `Embedder` returned."""

    def compute_vocabulary_logits(
        self, texts: tuple[str, ...], embeddings: NDArray[np.int8], task: TaskContext
    ) -> Floats:
        """Return the logits (n, texts) for a fixed list, whose own embeddings are computed once and stored."""

    def locate_text(self, text: str, pixels: Pixels) -> Floats:
        """Return the logit (rows, columns) of each patch of a grid over the image."""


class Explainer(Protocol):
    """The metadata needed to draw the spanning tree of a method whose raw score is the WW statistic."""

    point_types: ClassVar[tuple[str, ...]]
    """One or two names, for the legend."""
    is_tiled: ClassVar[bool]
    """Whether the points' boxes tile the image."""
    is_calibrated: ClassVar[bool]
    """Whether the points are independent draws, without which p is only nominal."""
    feature_groups: ClassVar[FeatureGroups]
    """Named column ranges whose contributions to a match are reported."""
    cosine_weight: ClassVar[float]
    """The fraction of the score that comes from embeddings of the whole images, and so is not in the tree."""

    @property
    def axis_names(self) -> tuple[str, ...]: ...

    @property
    def block_colour_space(self) -> str | None:
        """The colour space in which the points are statistics of each block's pixels, if they are."""

    def trace_points(self, descriptor: Descriptor, thumbnail: Pixels) -> PointProvenance:
        """Return the provenance from indexed data alone, so that it also works offline."""
