"""The method `content`, on DINOv2, whose embedding is its class token."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from wwbrowser.descriptors.neural.base import NeuralMethod
from wwbrowser.descriptors.protocols import Descriptor
from wwbrowser.models.dinov2 import Dinov2Network

_QUANTIZATION_SCALE = 400


@dataclass(frozen=True)
class Dinov2Method(NeuralMethod):
    name = "content"
    title = "Content"
    summary = "What the picture shows, by a small model that knows no words. Far quicker to index than Subject."
    network_type = Dinov2Network
    embedding_width = 384
    # Only near duplicates exceed 0.9.
    cosine_knots: ClassVar = {0.0: -11.0, 0.8: -3.0, 1.0: 11.0}
    cosine_weight = 0.4
    score_thresholds = (-10.1, -8.8, -7.0)
    same_scene_w = -7.2
    max_region_crops = 16
    max_workers = 4

    def embed_descriptors(self, descriptors: Sequence[Descriptor]) -> NDArray[np.int8]:
        return np.round(self.get_image_embeddings(descriptors) * _QUANTIZATION_SCALE).clip(-127, 127).astype(np.int8)
