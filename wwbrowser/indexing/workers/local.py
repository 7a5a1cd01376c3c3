"""The worker pool protocol, and a pool of local processes that isolates the caller from decoder crashes."""

import os
import signal
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from typing import Any, Protocol

from wwbrowser.core.errors import WWBrowserError
from wwbrowser.indexing.workers.timeout import initialize_worker

CRASH_REASON = "reading it crashed or hung the decoder"
_POLL_INTERVAL_S = 0.1

# By default loky prints the traceback of a crashed worker, but the parent reports the crash itself.
_ENVIRONMENT = {"PYTHONFAULTHANDLER": "", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# By default glibc returns each batch's pixel buffers to the OS, and the next batch page-faults them in again.
_ENVIRONMENT |= {"MALLOC_MMAP_THRESHOLD_": str(4 << 20), "MALLOC_TRIM_THRESHOLD_": str(32 << 20)}


class Workers(Protocol):
    count: int
    worker_errors: tuple[type[Exception], ...]
    """The exceptions that a future raises if its worker died."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]: ...

    def check_connection(self) -> None:
        """Raise WWBrowserError if submitted work can no longer finish."""

    def close(self) -> None:
        """Stop immediately, without waiting for running jobs."""


def wait_for_any_future(futures: Collection[Future[Any]], workers: Workers) -> set[Future[Any]]:
    """Return the futures that are done within the poll interval."""
    done = wait(futures, _POLL_INTERVAL_S, FIRST_COMPLETED).done
    workers.check_connection()
    if any(future.cancelled() for future in futures):
        raise WWBrowserError("The connection to the scheduler was lost. Completed work is saved")
    return done


class LocalWorkers:
    """A pool of loky processes, which start on first use and need no `__main__` guard in the user's script."""

    worker_errors: tuple[type[Exception], ...] = (BrokenExecutor,)

    def __init__(self, max_count: int) -> None:
        # Unlike `os.process_cpu_count`, joblib respects the CPU quota of a container.
        from joblib import cpu_count

        self.count = max(min(max_count, cpu_count()), 1)
        self._environment = _ENVIRONMENT | {"OMP_NUM_THREADS": str(cpu_count() // self.count)}
        self._executor: Any = None

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        from joblib.externals.loky import ProcessPoolExecutor

        if self._executor is not None:
            try:
                return self._executor.submit(function, *args, **kwargs)
            except BrokenExecutor:
                self.close()
        self._executor = ProcessPoolExecutor(
            self.count, initializer=initialize_worker, initargs=(os.getpid(),), env=self._environment
        )
        with _block_interrupts():
            return self._executor.submit(function, *args, **kwargs)

    def check_connection(self) -> None:
        """Do nothing: the futures of a dead process raise `BrokenExecutor`."""

    def close(self) -> None:
        executor, self._executor = self._executor, None
        if executor is not None:
            executor.shutdown(kill_workers=True)


@contextmanager
def _block_interrupts() -> Iterator[None]:
    """Block SIGINT. Child processes inherit the mask, so Ctrl+C before `initialize_worker` prints no traceback."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)
