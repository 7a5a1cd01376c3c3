"""Decoding of single files in worker processes, so that a malformed file cannot crash or hang the window."""

import os
import queue
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from wwbrowser.core.errors import CancelledError, PictureError
from wwbrowser.core.typing import Pixels
from wwbrowser.imaging import DecodedImage, estimate_decoding_bytes, read_image
from wwbrowser.indexing.workers.local import CRASH_REASON, LocalWorkers
from wwbrowser.indexing.workers.timeout import DECODE_TIMEOUT_S, enforce_timeout

_STRIP_BYTES = 4_000_000


class IsolatedReader:
    """A thread-safe decoder. Each call has a dedicated process, so a crash is attributed to the right file."""

    def __init__(self) -> None:
        self._all_workers: list[LocalWorkers] = []
        self._idle_workers: queue.LifoQueue[LocalWorkers] = queue.LifoQueue()
        self._is_closed = False

    def read_image(self, path: str | os.PathLike[str], max_side_px: int) -> DecodedImage:
        image, strips = self.call_in_worker(path, _read_with_deadline, Path(path).absolute(), max_side_px)
        return replace(image, pixels=np.concatenate(strips))

    def call_in_worker[T](self, path: str | os.PathLike[str], function: Callable[..., T], *arguments: object) -> T:
        """Call `function`, which decodes the file at `path`, in a worker."""
        if self._is_closed:
            raise CancelledError
        try:
            workers = self._idle_workers.get_nowait()
        except queue.Empty:
            self._all_workers.append(workers := LocalWorkers(1))
        try:
            return workers.submit(function, *arguments).result()
        except workers.worker_errors as error:
            raise PictureError(path, CRASH_REASON) from error
        finally:
            self._idle_workers.put(workers)
            # The process may have started after `close` was called.
            if self._is_closed:
                workers.close()

    def close(self) -> None:
        self._is_closed = True
        for workers in self._all_workers:
            workers.close()


def _read_with_deadline(path: Path, max_side_px: int) -> tuple[DecodedImage, list[Pixels]]:
    """Return the pixels apart and in strips, between which the unpickling thread can release the GIL."""
    with enforce_timeout(DECODE_TIMEOUT_S):
        memory_bytes = estimate_decoding_bytes(path, max_side_px)
    with enforce_timeout(DECODE_TIMEOUT_S * (1 + memory_bytes / 100e6)):
        image = read_image(path, max_side_px)
    return replace(image, pixels=image.pixels[:0]), np.array_split(
        image.pixels, image.pixels.nbytes // _STRIP_BYTES + 1
    )
