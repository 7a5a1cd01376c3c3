"""The method `semantic`, on SigLIP 2, which also matches texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, cast

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.tasks import TaskContext
from wwbrowser.core.typing import Array, Floats, Pixels
from wwbrowser.descriptors.neural.base import NeuralMethod
from wwbrowser.descriptors.protocols import Descriptor, TextMatcher
from wwbrowser.models.siglip2 import Siglip2Network
from wwbrowser.models.transformer import create_hartley_matrix

# 127 levels are then 4.6 standard deviations of a rotated unit vector's components.
_QUANTIZATION_SCALE = 768


@dataclass(frozen=True)
class Siglip2Method(NeuralMethod):
    name = "semantic"
    title = "Subject"
    summary = "What the picture shows, by a model that also searches by words. The most precise, and slowest to index."
    network_type = Siglip2Network
    embedding_width = 768
    # Unrelated photographs have about 0.55, and only near duplicates exceed 0.97.
    cosine_knots: ClassVar = {0.0: -28.4, 0.96: 2.3, 1.0: 11.0}
    cosine_weight = 0.7
    score_thresholds = (-9.5, -6.3, -3.8)
    same_scene_w = -5.0
    max_region_crops = 8
    max_workers = 3
    max_batch_size = 6

    @property
    def text_matcher(self) -> TextMatcher:
        return self

    def load_network(self) -> Siglip2Network:
        return cast(Siglip2Network, super().load_network())

    def embed_descriptors(self, descriptors: Sequence[Descriptor]) -> NDArray[np.int8]:
        return _quantize_vectors(self.get_image_embeddings(descriptors))

    def compute_text_logits(self, text: str, embeddings: NDArray[np.int8]) -> Floats:
        from wwbrowser.numerics.neighbours.top_k import compute_dot_products

        network = self.load_network()
        products = compute_dot_products(embeddings, _quantize_vectors(self.pad_embedding(network.embed_text(text))))
        return network.convert_to_logits(products / _QUANTIZATION_SCALE**2)

    def compute_vocabulary_logits(
        self, texts: tuple[str, ...], embeddings: NDArray[np.int8], task: TaskContext
    ) -> Floats:
        network = self.load_network()
        vectors = network.embed_vocabulary(texts, task)
        images = embeddings @ _get_rotation(self.embedding_width).T / np.float32(_QUANTIZATION_SCALE)
        return network.convert_to_logits(images[:, : vectors.shape[1]] @ vectors.T)

    def locate_text(self, text: str, pixels: Pixels) -> Floats:
        network = self.load_network()
        (features,) = network.compute_image_features([pixels])
        return network.convert_to_logits(network.embed_patches(features.patch_states) @ network.embed_text(text))


_get_rotation = cache(create_hartley_matrix)


def _quantize_vectors(vectors: Array) -> NDArray[np.int8]:
    """Rotate unit vectors, a few of whose components are very large, and round them. Dot products are preserved."""
    return np.round(vectors @ _get_rotation(vectors.shape[-1]) * _QUANTIZATION_SCALE).clip(-127, 127).astype(np.int8)
