"""Inference with the files of a converted model. Only this module imports ONNX Runtime."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np

from wwbrowser.core.errors import MissingDependencyError
from wwbrowser.core.thread_pool import get_core_count
from wwbrowser.core.typing import Array

type Precision = Literal["int8", "float32"]

_GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")
_CPU_PROVIDER = "CPUExecutionProvider"
_FATAL_LOG_LEVEL = 4


def get_graph_path(directory: Path, encoder_name: str, precision: Precision) -> Path:
    return directory / f"{encoder_name}-{precision}.onnx"


def load_parameter(directory: Path, name: str) -> Array:
    """Memory-map an array, so that all processes share it and only the rows in use are read."""
    try:
        return np.asarray(np.load(directory / f"{name}.npy", mmap_mode="r"))
    except (OSError, ValueError, EOFError) as error:
        raise create_load_error(directory, error) from error


def create_load_error(directory: Path, cause: Exception) -> MissingDependencyError:
    reason = str(cause).partition("\n")[0]
    return MissingDependencyError(
        f"The model in {directory} cannot be loaded ({reason}). Delete that folder, and get the model again."
    )


class EncoderSession:
    """A thread-safe transformer encoder, which is loaded on first use.

    Without a `precision`, it runs in float32 on a GPU if the runtime has one, and otherwise in int8 on the CPU.
    """

    def __init__(self, directory: Path, name: str, precision: Precision | None = None) -> None:
        self._directory, self._name, self._precision = directory, name, precision
        self._session: Any = None
        self._lock = threading.Lock()

    def encode_tokens(self, tokens: Array) -> Array:
        """Return the normalized output states of `tokens`, both float32 (batch, length, width)."""
        # On a CPU, one item at a time is as fast as a batch, and needs the least memory.
        batches = tokens[:, None] if (session := self.get_session()).get_providers() == [_CPU_PROVIDER] else [tokens]
        return np.concatenate([session.run(None, {"tokens": batch})[0] for batch in batches])

    def get_session(self) -> Any:
        with self._lock:
            self._session = self._session or self._load_session()
            return self._session

    def _load_session(self) -> Any:
        # The runtime sends telemetry unless this is set before it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        onnxruntime.set_default_logger_severity(_FATAL_LOG_LEVEL)
        options = onnxruntime.SessionOptions()
        # Worker pools give each process its share of the cores in this variable.
        thread_count = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(thread_count) if thread_count.isdecimal() else get_core_count()
        options.add_session_config_entry("session.force_spinning_stop", "1")

        def create_session(precision: Precision, *providers: str) -> Any:
            path = get_graph_path(self._directory, self._name, precision)
            return onnxruntime.InferenceSession(path, options, [*providers, _CPU_PROVIDER], enable_fallback=False)

        gpu_providers = [name for name in _GPU_PROVIDERS if name in onnxruntime.get_available_providers()]
        if gpu_providers and not self._precision and self._has_graph("float32"):
            # A GPU build may lack its driver or the memory.
            with suppress(Exception):
                if (session := create_session("float32", gpu_providers[0])).get_providers() != [_CPU_PROVIDER]:
                    return session
        try:
            return create_session(self._precision or ("int8" if self._has_graph("int8") else "float32"))
        # The runtime's exceptions have no common base class.
        except Exception as error:
            raise create_load_error(self._directory, error) from error

    def _has_graph(self, precision: Precision) -> bool:
        return get_graph_path(self._directory, self._name, precision).exists()
