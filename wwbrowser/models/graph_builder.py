"""The ONNX graph of a transformer encoder, in float32 or with 8-bit matrix products.

A few channels and a few tokens of a transformer are far larger than the rest, which ruins 8-bit quantization. So each
token has its own scale, and the input of each product is first rotated in groups of channels, with the inverse folded
into the weights (as in Ashkboos et al. 2024, QuaRot). This needs no calibration images.
"""

import math
import os
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from wwbrowser.core.typing import Array
from wwbrowser.models.transformer import Affine, Block, Encoder, create_hartley_matrix

_OPSET_VERSION, _IR_VERSION, _CONTRIB_DOMAIN = 23, 11, "com.microsoft"
_PAGE_SIZE = 1 << 16
_ROTATION_SIZE = 32
_MAX_LEVEL, _ZERO_POINT = 127, np.uint8(128)


def write_graph(encoder: Encoder, path: Path, *, quantize: bool) -> None:
    """Write a graph from `tokens` to `states`, both (batch, length, width). With `quantize`, the batch size is 1.

    The matrices are stored beside `path`, with the suffix `.data`.
    """
    width = len(encoder.output_norm.weight)
    with path.with_suffix(".data").open("wb") as data_file:
        graph, stream = _GraphBuilder(encoder, data_file, quantize=quantize), "tokens"
        for block in encoder.blocks:
            stream = graph.add_block(stream, block)
        output = graph.add_norm(stream, encoder.output_norm)
    graph.nodes.append(helper.make_node("Identity", [output], ["states"]))
    tokens, states = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [1 if quantize else "batch", "length", width])
        for name in ("tokens", "states")
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, path.stem, [tokens], [states], graph.initializers),
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET_VERSION), helper.make_opsetid(_CONTRIB_DOMAIN, 1)],
    )
    path.write_bytes(model.SerializeToString())


class _GraphBuilder:
    """Each `add_` method appends nodes, and returns the name of their output."""

    def __init__(self, encoder: Encoder, data_file: BinaryIO, *, quantize: bool) -> None:
        self.nodes: list[Any] = []
        self.initializers: list[TensorProto] = []
        self._encoder, self._data_file, self._quantize = encoder, data_file, quantize

    def add_node(self, operator: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._add_constant(np.asarray(value)) for value in inputs]
        self.nodes.append(helper.make_node(operator, names, [output := f"node{len(self.nodes)}"], **attributes))
        return output

    def add_norm(self, stream: str, norm: Affine) -> str:
        return self.add_node("LayerNormalization", stream, *norm, epsilon=self._encoder.epsilon)

    def add_block(self, stream: str, block: Block) -> str:
        head_count = self._encoder.head_count
        inputs = self._add_affines(self.add_norm(stream, block.attention_norm), *block.queries_keys_values)
        attended = self.add_node("Attention", *inputs, q_num_heads=head_count, kv_num_heads=head_count)
        stream = self.add_node("Add", stream, *self._add_affines(attended, block.attention_output))
        hidden = self._add_affines(self.add_norm(stream, block.mlp_norm), block.mlp_input)
        activations = self.add_node("Gelu", *hidden, approximate=self._encoder.gelu_approximation)
        return self.add_node("Add", stream, *self._add_affines(activations, block.mlp_output))

    def _add_affines(self, rows: str, *maps: Affine) -> list[str]:
        """Apply each of `maps` to `rows`."""
        if not self._quantize:
            return [self.add_node("Add", self.add_node("MatMul", rows, weight), bias) for weight, bias in maps]
        width, outputs = len(maps[0].weight), []
        rotation = create_hartley_matrix(size := math.gcd(width, _ROTATION_SIZE))
        groups = self.add_node("MatMul", self.add_node("Reshape", rows, np.array([-1, size])), rotation)
        levels, row_scales = self._add_quantization(self.add_node("Reshape", groups, np.array([1, -1, width])))
        for weight, bias in maps:
            rotated = (rotation.T @ weight.reshape(width // size, size, -1)).reshape(width, -1)
            weight_levels, column_scales = quantize_columns(rotated)
            inputs = levels, weight_levels, np.float32(1), column_scales, _ZERO_POINT
            product = self.add_node("MatMulIntegerToFloat", *inputs, domain=_CONTRIB_DOMAIN)
            outputs.append(self.add_node("Add", self.add_node("Mul", product, row_scales), bias))
        return outputs

    def _add_quantization(self, rows: str) -> tuple[str, str]:
        """Return the uint8 levels of `rows` (1, length, width), and their scales (1, length, 1)."""
        last_axis = np.array([-1])
        maxima, minima = (self.add_node(operator, rows, last_axis) for operator in ("ReduceMax", "ReduceMin"))
        magnitudes = self.add_node("Max", maxima, self.add_node("Neg", minima), np.float32(1e-9))
        scales = self.add_node("Div", magnitudes, np.float32(_MAX_LEVEL))
        flat_scales = self.add_node("Reshape", scales, last_axis)
        zero_points = self.add_node("Expand", _ZERO_POINT, self.add_node("Shape", flat_scales))
        return self.add_node("QuantizeLinear", rows, flat_scales, zero_points, axis=1), scales

    def _add_constant(self, value: Array) -> str:
        name = f"constant{len(self.initializers)}"
        if value.ndim < 2:
            self.initializers.append(numpy_helper.from_array(value, name))
            return name
        # A matrix is streamed to the data file, at an offset that the runtime can memory-map.
        offset = self._data_file.seek(-self._data_file.tell() % _PAGE_SIZE, os.SEEK_CUR)
        location = {"location": Path(self._data_file.name).name, "offset": offset}
        location["length"] = self._data_file.write(value.tobytes())
        data_type = helper.np_dtype_to_tensor_dtype(value.dtype)
        tensor = TensorProto(name=name, dims=value.shape, data_type=data_type, data_location=TensorProto.EXTERNAL)
        for key, entry in location.items():
            tensor.external_data.add(key=key, value=str(entry))
        self.initializers.append(tensor)
        return name


def quantize_columns(weight: Array) -> tuple[Array, Array]:
    """Return the int8 levels of `weight` (inputs, outputs), and the scale of each column.

    Without VNNI, x86 adds the products of two adjacent rows in 16 bits. Limiting their sum too prevents saturation.
    """
    scales = np.abs(np.vstack([weight, weight[::2] + weight[1::2]])).max(axis=0).clip(1e-12) / _MAX_LEVEL
    return np.rint(weight / scales).astype(np.int8), scales
