"""Asynchronous thumbnails for painting. The latest request loads first, into a cache bounded in bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cachetools import LRUCache
from PySide6.QtCore import QObject, QRectF, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from wwbrowser.core.errors import PictureError
from wwbrowser.core.thread_pool import map_chunks
from wwbrowser.core.typing import ImageId, Integers
from wwbrowser.gui.models.task_runner import LatestTaskRunner, TaskGroup
from wwbrowser.gui.widgets.qimage_conversion import convert_to_qimage, draw_rounded_image
from wwbrowser.imaging.preprocessing import THUMBNAIL_SIZE_PX
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.indexes import ImageRecord

# JPEG decodes fastest at these fractions. The last size is read from the file, for large cells on HiDPI screens.
_SIZES_PX = (*(THUMBNAIL_SIZE_PX // divisor for divisor in (8, 4, 2, 1)), 2 * THUMBNAIL_SIZE_PX)
_CACHE_BYTES = 96_000_000
_OVERHEAD_BYTES = 500  # Per cache entry.
type CacheKey = tuple[ImageId, int]
"""An image id and an element of `_SIZES_PX`."""


def _choose_size(max_side_px: float) -> int:
    sufficient_sizes = (size for size in _SIZES_PX if size * (1.25 if size == THUMBNAIL_SIZE_PX else 1) >= max_side_px)
    return next(sufficient_sizes, _SIZES_PX[-1])


class ThumbnailLoader(QObject):
    loaded = Signal()

    def __init__(self, parent: QObject, service: CollectionService, tasks: TaskGroup) -> None:
        super().__init__(parent)
        self._service, self._lock = service, threading.Lock()
        self._cache = LRUCache[CacheKey, QImage](_CACHE_BYTES, lambda image: image.sizeInBytes() + _OVERHEAD_BYTES)
        self.prefetch_count, self.prefetch_side_px = 0, 0.0
        """The number of cells that the grid shows, and their longer side in device pixels."""
        self._miss_count, self._waiting_callbacks = 0, set[Callable[[], object]]()
        self.loaded.connect(self._notify_waiting)
        self._index_queue = _RequestStack(self, tasks.create_runner(), max_length=1500, batch_size=32)
        self._file_queue = _RequestStack(self, tasks.create_runner(), max_length=40, batch_size=1)

    @contextmanager
    def track_misses(self, on_loaded: Callable[[], object]) -> Iterator[None]:
        """If the block asks for a thumbnail that is not cached, call `on_loaded` once, after the next batch."""
        miss_count = self._miss_count
        yield
        if miss_count != self._miss_count:
            self._waiting_callbacks.add(on_loaded)

    def is_awaited_by(self, on_loaded: Callable[[], object]) -> bool:
        return on_loaded in self._waiting_callbacks

    def get_thumbnail(self, image: ImageRecord, max_side_px: float) -> QImage | None:
        """Return the best cached thumbnail. If a better one for this size exists, it is loaded and `loaded` follows."""
        image_id, size = image.image_id, _choose_size(max_side_px)
        if (thumbnail := self._find_cached(image_id, (size, 2 * size))) is not None:
            return thumbnail
        self._miss_count += 1
        if size > THUMBNAIL_SIZE_PX:
            self._file_queue.push_request((image_id, size), image.path)
            return self.get_thumbnail(image, THUMBNAIL_SIZE_PX)
        self._index_queue.push_request((image_id, size), None)
        return self._find_cached(image_id, _SIZES_PX[::-1])

    def draw_thumbnail(self, painter: QPainter, image: ImageRecord, rect: QRectF, radius: float = 4) -> None:
        """Draw the thumbnail, or its mean colour until it has loaded."""
        thumbnail = self.get_thumbnail(image, max(rect.width(), rect.height()) * painter.device().devicePixelRatioF())
        if thumbnail is None or thumbnail.isNull():
            painter.fillRect(rect, QColor(image.mean_colour))
        elif radius:
            draw_rounded_image(painter, thumbnail, rect, radius)
        else:
            painter.drawImage(rect, thumbnail)

    def draw_cropped(self, painter: QPainter, image: ImageRecord, rect: QRectF) -> None:
        """Fill `rect` with the centre of the thumbnail, or with its mean colour until it has loaded."""
        width, height = max(rect.width(), 1), max(rect.height(), 1)
        scale = max(width / image.width, height / image.height) * painter.device().devicePixelRatioF()
        thumbnail = self.get_thumbnail(image, min(scale * max(image.width, image.height), THUMBNAIL_SIZE_PX))
        if thumbnail is None or thumbnail.isNull():
            painter.fillRect(rect, QColor(image.mean_colour))
        else:
            full_width, full_height = thumbnail.width(), thumbnail.height()
            reduction = min(full_width / width, full_height / height)
            width, height = width * reduction, height * reduction
            # More is cut from the bottom, since heads are near the top.
            painter.drawImage(
                rect, thumbnail, QRectF((full_width - width) / 2, (full_height - height) / 4, width, height)
            )

    def prefetch_thumbnails(self, image_ids: Integers) -> None:
        """Load the first screenful, so that results are painted once and complete. Call it off the main thread."""
        size = min(_choose_size(self.prefetch_side_px), THUMBNAIL_SIZE_PX)
        keys = [(i, size) for i in image_ids[: self.prefetch_count].tolist() if self._find_cached(i, (size,)) is None]
        map_chunks(lambda chunk: self.load_thumbnails(dict.fromkeys(keys[chunk])), len(keys), min_chunk_size=4)

    def load_thumbnails(self, requests: dict[CacheKey, Path | None]) -> None:
        """Decode each requested thumbnail into the cache: from its path if that is readable, else from the index."""
        for key, path in requests.items():
            pixels = None
            with suppress(PictureError):
                pixels = self._service.read_image(path, key[1]).pixels if path else None
            if pixels is None:
                pixels = self._service.read_thumbnail(*key)
            thumbnail = QImage() if pixels is None else convert_to_qimage(pixels)
            with self._lock:
                self._cache[key] = thumbnail

    def _notify_waiting(self) -> None:
        while self._waiting_callbacks:
            self._waiting_callbacks.pop()()

    def _find_cached(self, image_id: ImageId, sizes: tuple[int, ...]) -> QImage | None:
        with self._lock:
            for size in sizes:
                if (image_id, size) in self._cache:
                    return self._cache[image_id, size]
        return None


class _RequestStack:
    """A bounded LIFO of load requests, run in batches."""

    def __init__(self, loader: ThumbnailLoader, runner: LatestTaskRunner, *, max_length: int, batch_size: int) -> None:
        self.pending: OrderedDict[CacheKey, Path | None] = OrderedDict()
        self.runner, self._loader, self._max_length, self._batch_size = runner, loader, max_length, batch_size
        self._running: dict[CacheKey, Path | None] = {}
        # It fires after the current paint event, so that the batch contains every visible thumbnail.
        self._start_timer = QTimer(loader, singleShot=True, interval=0)
        self._start_timer.timeout.connect(self._start_batch)

    def push_request(self, key: CacheKey, path: Path | None) -> None:
        if key not in self._running:
            self.pending[key] = path
            self.pending.move_to_end(key)
            if len(self.pending) > self._max_length:
                self.pending.popitem(last=False)
            if not self.runner.is_busy:
                self._start_timer.start()

    def _start_batch(self) -> None:
        batch = self._running = dict(self.pending.popitem() for _ in range(min(self._batch_size, len(self.pending))))
        if batch:
            self.runner.submit(lambda _: self._loader.load_thumbnails(batch), self._on_loaded)

    def _on_loaded(self, _result: object) -> None:
        self._start_batch()
        self._loader.loaded.emit()
