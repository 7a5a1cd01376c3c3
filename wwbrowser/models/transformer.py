"""The weights of a pre-norm transformer encoder, in a form that is independent of the checkpoint's architecture."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from wwbrowser.core.typing import Array


class Affine(NamedTuple):
    """The map x @ weight + bias."""

    weight: Array
    """(inputs, outputs), or (inputs,) for the elementwise scale of a layer normalization."""
    bias: Array

    def map_rows(self, rows: Array) -> Array:
        return rows @ self.weight + self.bias


class Block(NamedTuple):
    attention_norm: Affine
    queries_keys_values: list[Affine]
    attention_output: Affine
    mlp_norm: Affine
    mlp_input: Affine
    mlp_output: Affine


class BlockNames(NamedTuple):
    """The names of one layer's tensors, after the layer's prefix."""

    attention_norm: str
    queries_keys_values: tuple[str, str, str]
    attention_output: str
    mlp_norm: str
    layer_scales: tuple[str, str] | None = None


class Encoder(NamedTuple):
    blocks: Iterable[Block]
    output_norm: Affine
    head_count: int
    epsilon: float
    gelu_approximation: Literal["none", "tanh"]


def create_hartley_matrix(size: int) -> Array:
    """Return an orthogonal (size, size) matrix that spreads each coordinate almost evenly over all others."""
    spectrum = np.fft.fft(np.eye(size), norm="ortho")
    # Without the signs, a constant offset would be concentrated in the first coordinate. RandomState is stable.
    signs = np.random.RandomState(0).choice([-1, 1], (size, 1))
    return (signs * (spectrum.real - spectrum.imag)).astype(np.float32)
