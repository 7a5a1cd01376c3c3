"""The sharpness of the shots of bursts. It needs more pixels than the other descriptors, so only those get one."""

import struct
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing, suppress
from itertools import batched

import numpy as np

from wwbrowser.core.errors import PictureError
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.typing import ImageId, Pixels
from wwbrowser.imaging.reader import read_image
from wwbrowser.index.index import Index
from wwbrowser.index.snapshot import ImageRecord
from wwbrowser.indexing.workers.local import LocalWorkers, wait_for_any_future
from wwbrowser.indexing.workers.timeout import DECODE_TIMEOUT_S, enforce_timeout

SHARPNESS_KEY, SHARPNESS_FORMAT = "sharpness/1", "<f"
_MAX_SIDE_PX, _BLOCK_SIDE_PX = 1500, 32
_SHARPEST_FRACTION = 0.2
_BATCH_SIZE = 8


def compute_sharpness(pixels: Pixels) -> float:
    """Return the Laplacian energy of the sharpest blocks, relative to the variance, which exposure also scales."""
    luma = pixels.sum(axis=2, dtype=np.float32)
    energy = np.square(4 * luma[1:-1, 1:-1] - luma[:-2, 1:-1] - luma[2:, 1:-1] - luma[1:-1, :-2] - luma[1:-1, 2:])
    if not energy.size:
        return 0
    for axis in (0, 1):
        energy = np.add.reduceat(energy, np.arange(0, energy.shape[axis], _BLOCK_SIDE_PX), axis)
    return float(np.sort(energy, None)[-max(int(energy.size * _SHARPEST_FRACTION), 1) :].mean() / (luma.var() + 1))


def measure_sharpness(index: Index, images: Sequence[ImageRecord], task: TaskContext) -> None:
    """Store the sharpness of those of `images` that lack one and are readable."""
    measured_ids = set(index.descriptors.list_image_ids(SHARPNESS_KEY).tolist())
    missing = [image for image in images if image.image_id not in measured_ids and image.path.exists()]
    pending, done_count = deque(batched(missing, _BATCH_SIZE, strict=False)), 0
    running: dict[Future[dict[ImageId, bytes]], int] = {}
    if not pending:
        return
    with closing(LocalWorkers(len(pending))) as workers:
        while pending or running:
            task.report_progress(Stage.MEASURING_SHARPNESS, done_count, len(missing))
            while pending and len(running) < 2 * workers.count:
                batch = pending.popleft()
                running[workers.submit(_measure_files, batch)] = len(batch)
            for future in wait_for_any_future(running, workers):
                done_count += running.pop(future)
                with suppress(*workers.worker_errors):
                    index.descriptors.write_descriptors(SHARPNESS_KEY, future.result())


def _measure_files(images: Sequence[ImageRecord]) -> dict[ImageId, bytes]:
    values = {}
    for image in images:
        with suppress(PictureError), enforce_timeout(DECODE_TIMEOUT_S * (1 + image.width * image.height / 2e7)):
            values[image.image_id] = struct.pack(
                SHARPNESS_FORMAT, compute_sharpness(read_image(image.path, _MAX_SIDE_PX).pixels)
            )
    return values
