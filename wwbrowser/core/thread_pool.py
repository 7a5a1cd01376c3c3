"""Data parallelism for kernels that release the GIL, on one shared thread pool.

numba's `parallel=True` aborts when two threads use it concurrently, which the window does.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise, starmap

from wwbrowser.core.errors import InputError


def get_core_count() -> int:
    return os.process_cpu_count() or 1


@cache
def _get_executor(_process_id: int) -> ThreadPoolExecutor:
    """Return the pool of this process; a forked child inherits no threads."""
    return ThreadPoolExecutor(get_core_count(), "kernel")


_get_current_core: Callable[[], int | None] = (
    ctypes.CDLL(None).sched_getcpu if sys.platform == "linux" else lambda: None
)


def _call_on_other_core[T](function: Callable[[slice], T], chunk: slice, caller_core: int | None) -> T:
    # In a virtual machine Linux often wakes a thread on the caller's core, and takes milliseconds to migrate it.
    if caller_core is not None and _get_current_core() == caller_core:
        allowed_cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, allowed_cores - {caller_core} or allowed_cores)
        os.sched_setaffinity(0, allowed_cores)
    return function(chunk)


def map_chunks[T](
    function: Callable[[slice], T], count: int, *, min_chunk_size: int, workers: int | None = None, start: int = 0
) -> list[T]:
    """Apply `function` to consecutive slices of `count` indices from `start`, on at most `workers` threads."""
    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}")
    chunk_count = count // max(min_chunk_size, 1)
    if chunk_count > 1:
        chunk_count = min(chunk_count, workers or get_core_count())
    if chunk_count <= 1:
        return [function(slice(start, start + count))]
    first, *others = starmap(slice, pairwise(start + count * i // chunk_count for i in range(chunk_count + 1)))
    executor = _get_executor(os.getpid())
    futures = [executor.submit(_call_on_other_core, function, chunk, _get_current_core()) for chunk in others]
    try:
        # The caller runs every chunk that no thread has started, so it neither deadlocks nor queues behind others.
        return [function(first)] + [
            function(chunk) if future.cancel() else future.result()
            for chunk, future in zip(others, futures, strict=True)
        ]
    finally:
        wait([future for future in futures if not future.cancel()])


def map_chunks_with_progress[T](
    function: Callable[[slice], T],
    count: int,
    *,
    chunk_size: int,
    on_step: Callable[[int], object],
    min_chunk_size: int | None = None,
) -> list[T]:
    """Run `map_chunks` in steps of `chunk_size` items a thread; `on_step` receives the completed count before each."""
    results: list[T] = []
    min_chunk_size = min_chunk_size or chunk_size // 8
    for start in range(0, count, step := chunk_size * get_core_count()):
        on_step(start)
        results += map_chunks(function, min(step, count - start), min_chunk_size=min_chunk_size, start=start)
    return results
