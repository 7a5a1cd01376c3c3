"""The import of numba and of SciPy's subpackages, one thread at a time.

They and their dependencies have import cycles, so two threads that enter at different modules can deadlock.
"""

import threading
from importlib import import_module

_MODULE_NAMES = (
    "numba",
    *(f"scipy.{name}" for name in ("linalg", "special", "sparse.csgraph", "spatial", "ndimage", "fft")),
)
_LOCK = threading.Lock()


def load_libraries() -> None:
    """Call it before a background task first imports SciPy, or pyqtgraph, which shares dependencies with numba."""
    with _LOCK:
        for name in _MODULE_NAMES:
            import_module(name)
