"""The decoded images of a viewer, at a few sizes each, with prefetching."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from PySide6.QtGui import QImage

from wwbrowser.core.errors import PictureError
from wwbrowser.core.tasks import TaskContext
from wwbrowser.core.typing import Floats
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.gui.widgets.qimage_conversion import wrap_large_image
from wwbrowser.imaging.preprocessing import ImageReader
from wwbrowser.search.query_image import QueryImage
from wwbrowser.services.indexes import ImageRecord

type ViewedImage = ImageRecord | QueryImage

_CACHE_BYTES = 600_000_000
# Painting aliases if it reduces by more than 2, hence the ladder. Qt cannot paint an image above the last size.
_SIDES_PX = (750, 1500, 3000, 6000, 12_000, 16_000)
_MAX_PIXEL_COUNT = 120_000_000
_HISTOGRAM_BIN_COUNT, _HISTOGRAM_SIDE_PX = 64, 300


class Request(NamedTuple):
    path: Path | None
    pixel_hash: int
    side_px: int
    size_bytes: int


class LoadedImage(NamedTuple):
    image: QImage
    """Null if the file cannot be read."""
    histogram: Floats | None = None
    """(3, bins), from 0 to 1."""
    error: str = ""


def create_request(record: ViewedImage, min_side_px: float) -> Request:
    """Ask for the smallest size whose longer side reaches `min_side_px`, in device pixels."""
    side_px = next((side for side in _SIDES_PX if side >= min_side_px), _SIDES_PX[-1])
    max_scale = min((_MAX_PIXEL_COUNT / (record.width * record.height)) ** 0.5, 1)
    short_px, long_px = sorted((record.width, record.height))
    side_px = min(side_px, round(long_px * max_scale))
    return Request(record.path, record.pixel_hash, side_px, 4 * side_px * (side_px * short_px // long_px + 2))


class ImageCache:
    def __init__(self, read_image: ImageReader, tasks: TaskGroup, on_loaded: Callable[[], object]) -> None:
        self._read_image, self._on_loaded = read_image, on_loaded
        self._images = LRUCache[Request, LoadedImage](_CACHE_BYTES, lambda item: item.image.sizeInBytes())
        # Two, so that an image that is awaited can start while a prefetch is running.
        self._runners = [tasks.create_runner() for _ in range(2)]
        self._running: list[Request | None] = [None] * len(self._runners)
        self._pending: list[Request] = []

    def find_image(self, request: Request) -> LoadedImage | None:
        """Return the requested size, or else the nearest that is loaded."""
        loaded = [other for other in self._images if other[:2] == request[:2]]
        nearest = min(
            loaded,
            key=lambda other: (other.side_px < request.side_px, abs(other.side_px - request.side_px)),
            default=None,
        )
        return None if nearest is None else self._images[nearest]

    def request_images(self, requests: list[Request]) -> None:
        """Load `requests` in order, in place of those that have not started."""
        # More than the cache holds would evict each other for ever.
        total_bytes = accumulate(request.size_bytes for request in requests)
        fitting = (request for request, size in zip(requests, total_bytes, strict=True) if size <= _CACHE_BYTES)
        self._pending = [request for request in dict.fromkeys(fitting) if self._images.get(request) is None]
        self._start_loads()

    def forget_errors(self) -> None:
        for request in [request for request, image in self._images.items() if image.error]:
            del self._images[request]

    def clear(self) -> None:
        self._images.clear()
        self._pending, self._running = [], [None] * len(self._runners)
        for runner in self._runners:
            runner.cancel()

    def _start_loads(self) -> None:
        for index, runner in enumerate(self._runners):
            self._pending = [request for request in self._pending if request not in self._running]
            if self._pending and not runner.is_busy:
                request = self._running[index] = self._pending.pop(0)
                runner.submit(partial(self._load_image, request), partial(self._store_image, index, request))

    def _load_image(self, request: Request, _task: TaskContext) -> LoadedImage:
        try:
            assert request.path
            pixels = self._read_image(request.path, request.side_px).pixels
        except PictureError as error:
            return LoadedImage(QImage(), None, error.reason)
        step = max(pixels.shape) // _HISTOGRAM_SIDE_PX + 1
        bins = pixels[::step, ::step].reshape(-1, 3).T // (256 // _HISTOGRAM_BIN_COUNT)
        counts = np.array([np.bincount(channel, minlength=_HISTOGRAM_BIN_COUNT) for channel in bins])
        # The end bins, which hold the clipped pixels, would flatten the rest.
        return LoadedImage(wrap_large_image(pixels), (counts / (counts[:, 1:-1].max() or 1)).clip(max=1))

    def _store_image(self, index: int, request: Request, image: LoadedImage) -> None:
        self._images[request], self._running[index] = image, None
        self._start_loads()
        self._on_loaded()
