"""The base class of the networks: the NumPy steps before and after their transformer encoders."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from wwbrowser.core.typing import Array, Pixels
from wwbrowser.models.runtime import EncoderSession, Precision, load_parameter
from wwbrowser.models.specs import ModelSpec
from wwbrowser.models.transformer import Affine, Encoder

if TYPE_CHECKING:
    from wwbrowser.models.checkpoint import Checkpoint

IMAGE_ENCODER = "image"


class ImageFeatures(NamedTuple):
    embedding: Array
    """(width,): the unit vector of the whole image."""
    patch_states: Array
    """(rows, columns, width)."""


class Network(ABC):
    """A converted model. Its parameters are `.npy` files, and each of its encoders is an ONNX graph."""

    spec: ClassVar[ModelSpec]
    encoder_names: ClassVar[tuple[str, ...]] = (IMAGE_ENCODER,)

    def __init__(self, directory: Path, precision: Precision | None = None) -> None:
        self.directory = directory
        self.encoders = {name: EncoderSession(directory, name, precision) for name in self.encoder_names}
        self.get_parameter = cache(partial(load_parameter, directory))

    @staticmethod
    @abstractmethod
    def read_encoder(checkpoint: Checkpoint, name: str) -> Encoder: ...

    @staticmethod
    @abstractmethod
    def read_parameters(checkpoint: Checkpoint) -> Iterable[tuple[str, Array | Affine]]: ...

    @abstractmethod
    def compute_image_features(self, images: Iterable[Pixels]) -> list[ImageFeatures]: ...

    def load_encoder(self, name: str = IMAGE_ENCODER) -> None:
        self.encoders[name].get_session()

    def embed_test_inputs(self, encoder_name: str) -> Array:
        """Return the unit vectors (n, width) of fixed inputs to an encoder, by which two precisions are compared."""
        from wwbrowser.sample_data import paint_scene

        images = (paint_scene(kind, 0, 256) for kind in ("balloons", "cities"))
        return np.array([features.embedding for features in self.compute_image_features(images)])

    def apply_affine(self, name: str, rows: Array) -> Array:
        return Affine(*(self.get_parameter(f"{name}.{part}") for part in Affine._fields)).map_rows(rows)


def split_into_patches(planes: Array, side_px: int) -> Array:
    """Convert an image (height, width, 3) to rows (patches, 3 * side_px ** 2), each in (channel, y, x) order."""
    rows, columns = planes.shape[0] // side_px, planes.shape[1] // side_px
    patches = planes.reshape(rows, side_px, columns, side_px, 3).transpose(0, 2, 4, 1, 3)
    return patches.reshape(rows * columns, -1)


def normalize_rows(rows: Array) -> Array:
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)
