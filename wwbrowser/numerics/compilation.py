"""Compilation with numba, cached on disk in a writable directory that is named by a hash of the kernel sources."""

import os
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

# numba imports a submodule of it first, which can deadlock with a thread that is importing the package.
import scipy.linalg  # noqa: F401
import xxhash
from platformdirs import user_cache_path

from wwbrowser.core.app_directories import get_data_directory

_CACHE_PREFIX = "kernels-"
_CONFIG_LOCK = threading.Lock()


def compile_kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like `numba.njit(nogil=True, cache=True, **options)`."""

    def compile_function(function: Callable[..., Any]) -> Any:
        directory = _find_cache_directory()
        # numba reads this global at decoration time. It is restored for the kernels of other packages.
        with _CONFIG_LOCK:
            previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(directory or "")
            try:
                return numba.njit(function, nogil=True, cache=directory is not None, **options)
            finally:
                numba.config.CACHE_DIR = previous

    return compile_function


@cache
def _find_cache_directory() -> Path | None:
    """Create the cache directory under the first writable parent, and return it; None if no parent is writable."""
    package_directory = Path(__file__).parent
    # numba checks only the file that defines a kernel, so it would miss an edit to a helper in another file.
    sources = (path.read_bytes() for path in sorted(package_directory.rglob("*.py")))
    name = _CACHE_PREFIX + xxhash.xxh3_64_hexdigest(
        b"".join(source for source in sources if b"numba" in source or b"compile_kernel" in source)
    )
    package_cache = package_directory / "__pycache__"
    configured = [Path(numba.config.CACHE_DIR)] if numba.config.CACHE_DIR else []
    for parent in (*configured, package_cache, user_cache_path("wwbrowser", appauthor=False), get_data_directory()):
        with suppress(OSError):
            (parent / name).mkdir(parents=True, exist_ok=True)
            if os.access(parent / name, os.W_OK):
                for stale_directory in {*package_cache.glob(f"{_CACHE_PREFIX}*")} - {package_cache / name}:
                    shutil.rmtree(stale_directory, ignore_errors=True)
                return parent / name
    return None
