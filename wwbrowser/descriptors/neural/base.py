"""The base of the methods that run a vision transformer.

A descriptor has one row for each of 60 blocks: its projected token, then its `look` features. The embedding of the
whole image fills the remaining rows.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.errors import MissingDependencyError
from wwbrowser.core.typing import Array, Floats, Pixels
from wwbrowser.descriptors.base import declare_setting
from wwbrowser.descriptors.block_grid import compute_grid_shape
from wwbrowser.descriptors.indexed_method import IndexedMethod
from wwbrowser.descriptors.perceptual.block_features import BLOCK_COUNT, BlockFeatureMethod
from wwbrowser.descriptors.protocols import Descriptor, PointProvenance
from wwbrowser.models.model_store import ModelStore
from wwbrowser.models.network import ImageFeatures, Network, normalize_rows

TOKEN_COLUMN_COUNT = 16
_TOKEN_WEIGHT = 3.0
# Patch tokens share a large per-image component, which would always separate two samples. This fraction of the image's
# mean token is subtracted.
_CENTRING_FRACTION = 0.7


@dataclass(frozen=True)
class NeuralMethod(IndexedMethod):
    """A weighted mean of the WW statistic of the blocks and the cosine of the whole images' embeddings."""

    column_count = TOKEN_COLUMN_COUNT + BlockFeatureMethod.column_count
    point_types = ("block",)
    is_tiled = True
    bandwidth = 3.5
    network_type: ClassVar[type[Network]]
    embedding_width: ClassVar[int]
    """A narrower model's embedding is padded with zeros."""
    cosine_knots: ClassVar[dict[float, float]]
    """The piecewise linear map from the cosine to the scale of W."""

    model: str = declare_setting("", "Model folder, if not the downloaded one")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model:
            # Workers and stored queries must not depend on the working directory.
            object.__setattr__(self, "model", os.path.realpath(os.path.expanduser(self.model)))  # noqa: PTH111

    @property
    def model_store(self) -> ModelStore[Network]:
        return ModelStore(self.network_type, Path(self.model) if self.model else None)

    @property
    def key(self) -> str:
        return f"{self.name}/{self.version}/model={self.model_store.weights_id}/{BlockFeatureMethod().key}"

    def load_model(self) -> None:
        self.load_network().load_encoder()

    def load_network(self) -> Network:
        self.check_dependencies()
        return self.model_store.load_network()

    def extract_descriptor(self, pixels: Pixels) -> Descriptor:
        return self.extract_batch([pixels])[0]

    def extract_batch(self, images: Sequence[Pixels]) -> list[Descriptor]:
        features = self.load_network().compute_image_features(images)
        return list(map(self._build_descriptor, features, images, strict=True))

    def get_sample(self, descriptor: Descriptor) -> NDArray[np.float32]:
        return super().get_sample(descriptor[..., :BLOCK_COUNT, :])

    def stack_descriptors(self, descriptors: Sequence[Descriptor]) -> NDArray[np.float32]:
        return super().stack_descriptors([descriptor[:BLOCK_COUNT] for descriptor in descriptors])

    def get_image_embeddings(self, descriptors: Sequence[Descriptor]) -> NDArray[np.float32]:
        """Return unit vectors (descriptors, `embedding_width`)."""
        rows = super().get_sample(np.concatenate([descriptor[BLOCK_COUNT:] for descriptor in descriptors]))
        return rows.reshape(len(descriptors), -1)[:, : self.embedding_width]

    def compute_cosine_scores(self, query: Descriptor, others: Sequence[Descriptor]) -> Floats:
        """Return the cosine similarities (n,) of the embeddings, mapped to the scale of W."""
        # einsum avoids BLAS, whose rounding depends on a row's index in the batch.
        cosines = np.einsum("ij,j->i", self.get_image_embeddings(others), self.get_image_embeddings([query])[0])
        return np.interp(cosines, list(self.cosine_knots), list(self.cosine_knots.values()))

    def compute_ranking_scores(self, query: Descriptor, others: Sequence[Descriptor], raw_scores: Floats) -> Floats:
        return (1 - self.cosine_weight) * raw_scores + self.cosine_weight * self.compute_cosine_scores(query, others)

    def drop_position_columns(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        # A window's mean token differs from its image's, so the centring is undone.
        features = BlockFeatureMethod().drop_position_columns(samples).copy()
        tokens = features[..., :TOKEN_COLUMN_COUNT]
        tokens += _CENTRING_FRACTION / (1 - _CENTRING_FRACTION) * tokens.mean(axis=-2, keepdims=True)
        return features

    def trace_points(self, descriptor: Descriptor, thumbnail: Pixels) -> PointProvenance:
        return BlockFeatureMethod().trace_points(descriptor, thumbnail)

    def pad_embedding(self, embedding: Array) -> Array:
        if len(embedding) > self.embedding_width:
            raise MissingDependencyError(
                f"The model in {self.model} has {len(embedding)} dimensions; the limit is {self.embedding_width}."
            )
        return np.pad(embedding, (0, self.embedding_width - len(embedding)))

    def _build_descriptor(self, features: ImageFeatures, pixels: Pixels) -> Descriptor:
        states = features.patch_states
        weights = np.kron(
            *map(_compute_overlaps, states.shape[:2], compute_grid_shape(BLOCK_COUNT, pixels), strict=True)
        )
        tokens = weights @ (
            normalize_rows(states).reshape(-1, states.shape[2]) @ _create_projection_matrix(states.shape[2])
        )
        points = np.hstack(
            [tokens - _CENTRING_FRACTION * tokens.mean(axis=0), BlockFeatureMethod().extract_descriptor(pixels)]
        )
        embedding = np.pad(self.pad_embedding(features.embedding), (0, -self.embedding_width % self.column_count))
        return np.vstack([points, embedding.reshape(-1, self.column_count)]).astype(self.dtype)


def _compute_overlaps(patch_count: int, block_count: int) -> Array:
    """Return (blocks, patches): the fraction of each block that each patch covers, along one axis."""
    edges = np.arange(patch_count + 1) * block_count / patch_count
    return np.diff((edges - np.arange(block_count)[:, None]).clip(0, 1))


@cache
def _create_projection_matrix(width: int) -> NDArray[np.float32]:
    """Return a random orthogonal projection that preserves distances on average. RandomState's stream is stable."""
    axes = np.linalg.qr(np.random.RandomState(0).normal(size=(width, TOKEN_COLUMN_COUNT))).Q
    return (axes * _TOKEN_WEIGHT * (width / TOKEN_COLUMN_COUNT) ** 0.5).astype(np.float32)
