"""A Dask cluster as the worker pool. Every worker must have the roots mounted at the same paths."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from socket import gethostname
from typing import Any

from wwbrowser.core.errors import DirectoryError, WWBrowserError

_CHECK_INTERVAL_S = 1.0


class ClusterWorkers:
    def __init__(self, address: str, directories: Iterable[Path], timeout_s: float) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            raise WWBrowserError('A cluster needs Dask. Run in the checkout: pip install ".[cluster]"') from None
        self.worker_errors: tuple[type[Exception], ...] = (KilledWorker,)
        self._address, self._timeout_s = address, timeout_s
        # An offline root has no entries, and no jobs.
        self._entries = {root: names for root in directories if root.is_dir() and (names := os.listdir(root)[:50])}  # noqa: PTH208
        try:
            self._client = Client(address, timeout=timeout_s, set_as_default=False)
        except (OSError, ValueError) as error:
            raise WWBrowserError(f"No Dask scheduler answers at {address}: {error}") from error
        try:
            self._check_workers()
        except BaseException:
            self._client.close()
            raise
        self.count = sum(self._client.nthreads().values())
        self._executor = self._client.get_executor(pure=False)
        self._workers_seen_at = time.monotonic()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        # The mount is checked for every batch, since workers may join later.
        with self._translate_client_errors():
            return self._executor.submit(_call_if_mounted, self._entries, partial(function, *args, **kwargs))

    def check_connection(self) -> None:
        absence_s = time.monotonic() - self._workers_seen_at
        if absence_s < _CHECK_INTERVAL_S:
            return
        with self._translate_client_errors():
            has_workers = bool(self._client.nthreads(callback_timeout=self._timeout_s))
        if has_workers:
            self._workers_seen_at = time.monotonic()
        elif absence_s > self._timeout_s:
            raise WWBrowserError(f"The scheduler at {self._address} has lost all workers. Completed work is saved")

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()

    @contextmanager
    def _translate_client_errors(self) -> Iterator[None]:
        try:
            yield
        # The exception type that a closed client raises depends on the stage of its shutdown.
        except Exception as error:
            raise WWBrowserError(f"The scheduler at {self._address} was lost. Completed work is saved") from error

    def _check_workers(self) -> None:
        from importlib.metadata import version

        try:
            self._client.wait_for_workers(1, self._timeout_s)
        except TimeoutError:
            raise WWBrowserError(f"The scheduler at {self._address} has no workers") from None
        for worker, worker_version in self._client.run(version, "wwbrowser", on_error="return").items():
            if worker_version != version("wwbrowser"):
                raise WWBrowserError(f"The worker {worker} needs wwbrowser {version('wwbrowser')} installed")
        self._client.run(_call_if_mounted, self._entries, int)


def _call_if_mounted(entry_names: dict[Path, list[str]], function: Callable[[], Any]) -> Any:
    for root, names in entry_names.items():
        if not any(os.path.lexists(root / name) for name in names):
            raise DirectoryError(
                f"A worker on {gethostname()} cannot see {root}. Mount it at that path on every worker"
            )
    return function()
