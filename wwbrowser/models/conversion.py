"""The one-time conversion of a checkpoint to the files that a `Network` runs."""

import shutil
from pathlib import Path

import numpy as np

from wwbrowser.models.checkpoint import Checkpoint
from wwbrowser.models.graph_builder import write_graph
from wwbrowser.models.network import IMAGE_ENCODER, Network
from wwbrowser.models.runtime import Precision, get_graph_path
from wwbrowser.models.specs import TOKENIZER_FILE_NAME
from wwbrowser.models.transformer import Affine

_PRECISIONS: tuple[Precision, ...] = ("float32", "int8")
_MIN_COSINE = 0.98


def convert_checkpoint(network_type: type[Network], source_directory: Path, directory: Path) -> None:
    """Write the model into the empty `directory`. An int8 graph is kept only if it is accurate on this processor."""
    checkpoint = Checkpoint(source_directory)
    for name, value in network_type.read_parameters(checkpoint):
        for suffix, array in (
            zip((".weight", ".bias"), value, strict=True) if isinstance(value, Affine) else [("", value)]
        ):
            np.save(directory / f"{name}{suffix}.npy", np.ascontiguousarray(array))
    if TOKENIZER_FILE_NAME in network_type.spec.checksums:
        shutil.copyfile(source_directory / TOKENIZER_FILE_NAME, directory / TOKENIZER_FILE_NAME)
    for name in network_type.encoder_names:
        embeddings = []
        for precision in _PRECISIONS:
            path = get_graph_path(directory, name, precision)
            write_graph(network_type.read_encoder(checkpoint, name), path, quantize=precision == "int8")
            embeddings.append(network_type(directory, precision).embed_test_inputs(name))
        if not np.isfinite(embeddings[0]).all():
            raise ValueError(f"its {name} encoder returns NaN")
        if not np.vecdot(*embeddings).min() > _MIN_COSINE:
            _remove_graph(get_graph_path(directory, name, "int8"))
        # Only images are encoded in bulk, and so gain from a GPU, which runs float32.
        elif name != IMAGE_ENCODER:
            _remove_graph(get_graph_path(directory, name, "float32"))


def _remove_graph(path: Path) -> None:
    path.unlink()
    path.with_suffix(".data").unlink()
