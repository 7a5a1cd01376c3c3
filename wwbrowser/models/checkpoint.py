"""Reading of a Hugging Face checkpoint: `config.json` and `model.safetensors`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from wwbrowser.core.typing import Array
from wwbrowser.models.specs import CONFIG_FILE_NAME, WEIGHTS_FILE_NAME
from wwbrowser.models.transformer import Affine, Block, BlockNames

_CHUNK_ROWS = 16384


class Checkpoint:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.config: dict[str, Any] = json.loads((directory / CONFIG_FILE_NAME).read_bytes())

    def read_tensor(self, name: str, rows: slice = np.s_[:]) -> Array:
        # Reopened for each tensor, so that the mapped pages of the whole file do not accumulate in memory.
        with safe_open(self.directory / WEIGHTS_FILE_NAME, "numpy") as file:
            tensor = file.get_slice(name)
            return tensor[slice(*rows.indices(tensor.get_shape()[0]))].astype(np.float32)

    def read_half_precision(self, name: str) -> Array:
        """Read a large matrix as float16, without ever holding all of it as float32."""
        with safe_open(self.directory / WEIGHTS_FILE_NAME, "numpy") as file:
            matrix = np.empty(file.get_slice(name).get_shape(), np.float16)
        for rows in (slice(start, start + _CHUNK_ROWS) for start in range(0, len(matrix), _CHUNK_ROWS)):
            matrix[rows] = self.read_tensor(name, rows)
        return matrix

    def read_affine(self, name: str) -> Affine:
        """Read a linear layer, or a convolution whose stride is its size; its inputs are (channel, row, column)."""
        weight = self.read_tensor(f"{name}.weight")
        return Affine(weight.reshape(len(weight), -1).T, self.read_tensor(f"{name}.bias"))

    def read_norm(self, name: str) -> Affine:
        return Affine(self.read_tensor(f"{name}.weight"), self.read_tensor(f"{name}.bias"))

    def read_blocks(self, prefix: str, count: int, names: BlockNames) -> Iterator[Block]:
        for layer in (f"{prefix}.{index}." for index in range(count)):
            outputs = [self.read_affine(layer + name) for name in (names.attention_output, "mlp.fc2")]
            for index, name in enumerate(names.layer_scales or ()):
                outputs[index] = Affine(*(part * self.read_tensor(layer + name) for part in outputs[index]))
            yield Block(
                self.read_norm(layer + names.attention_norm),
                [self.read_affine(layer + name) for name in names.queries_keys_values],
                outputs[0],
                self.read_norm(layer + names.mlp_norm),
                self.read_affine(f"{layer}mlp.fc1"),
                outputs[1],
            )
