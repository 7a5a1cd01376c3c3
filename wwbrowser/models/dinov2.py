"""DINOv2 (Oquab et al. 2023), on images of 6 x 10 or 10 x 6 patches."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from wwbrowser.core.typing import Array, Pixels
from wwbrowser.models.network import IMAGE_ENCODER, ImageFeatures, Network, normalize_rows, split_into_patches
from wwbrowser.models.specs import DINOV2
from wwbrowser.models.transformer import Affine, BlockNames, Encoder

if TYPE_CHECKING:
    from wwbrowser.models.checkpoint import Checkpoint

_GRID_SHAPES = {"landscape": (6, 10), "portrait": (10, 6)}
# The channel statistics by which the model's training images were standardized.
_MEAN, _STANDARD_DEVIATION = 255 * np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_BLOCK_NAMES = BlockNames(
    "norm1",
    ("attention.attention.query", "attention.attention.key", "attention.attention.value"),
    "attention.output.dense",
    "norm2",
    ("layer_scale1.lambda1", "layer_scale2.lambda1"),
)


class Dinov2Network(Network):
    spec = DINOV2

    @staticmethod
    def read_encoder(checkpoint: Checkpoint, name: str) -> Encoder:
        config = checkpoint.config
        blocks = checkpoint.read_blocks("encoder.layer", config["num_hidden_layers"], _BLOCK_NAMES)
        output = checkpoint.read_norm("layernorm")
        return Encoder(blocks, output, config["num_attention_heads"], config["layer_norm_eps"], "none")

    @staticmethod
    def read_parameters(checkpoint: Checkpoint) -> Iterator[tuple[str, Array | Affine]]:
        (positions,) = checkpoint.read_tensor("embeddings.position_embeddings")
        yield "patches", checkpoint.read_affine("embeddings.patch_embeddings.projection")
        yield "class_token", checkpoint.read_tensor("embeddings.cls_token")[0] + positions[0]
        side = round((len(positions) - 1) ** 0.5)
        for orientation, grid_shape in _GRID_SHAPES.items():
            weights = np.kron(*(_compute_bicubic_weights(side, size) for size in grid_shape))
            yield f"{orientation}_positions", weights @ positions[1:]

    def compute_image_features(self, images: Iterable[Pixels]) -> list[ImageFeatures]:
        from wwbrowser.numerics.image.resampling import resample_image

        side_px, tokens, grid_shapes = round((len(self.get_parameter("patches.weight")) / 3) ** 0.5), [], []
        for pixels in images:
            orientation = "portrait" if pixels.shape[0] > pixels.shape[1] else "landscape"
            rows, columns = _GRID_SHAPES[orientation]
            planes = (resample_image(pixels, rows * side_px, columns * side_px, "cubic") - _MEAN) / _STANDARD_DEVIATION
            patches = self.apply_affine("patches", split_into_patches(planes, side_px))
            patches += self.get_parameter(f"{orientation}_positions")
            tokens.append(np.vstack([self.get_parameter("class_token"), patches]))
            grid_shapes.append((rows, columns))
        return [
            ImageFeatures(normalize_rows(states[0]), states[1:].reshape(*shape, -1))
            for states, shape in zip(
                self.encoders[IMAGE_ENCODER].encode_tokens(np.array(tokens)), grid_shapes, strict=True
            )
        ]


def _compute_bicubic_weights(old_size: int, new_size: int) -> Array:
    """Return (new_size, old_size) for Keys's kernel with a = -0.75 and no antialiasing, as the model was published."""
    centres = (np.arange(new_size)[:, None] + 0.5) * old_size / new_size - 0.5
    indices = np.floor(centres).astype(int) + np.arange(-1, 3)
    t = np.abs(indices - centres)
    taps = np.where(t < 1, (1.25 * t - 2.25) * t * t + 1, -0.75 * (((t - 5) * t + 8) * t - 4))
    return np.einsum("nt,nto->no", taps, np.eye(old_size)[indices.clip(0, old_size - 1)]).astype(np.float32)
