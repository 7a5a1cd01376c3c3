"""Batching of extraction jobs, and isolation of the file that crashes a worker."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future

from wwbrowser.core.errors import WWBrowserError
from wwbrowser.index.file_records import FailedFile, FileRecord
from wwbrowser.indexing.extractor import BatchExtractor, BatchResult
from wwbrowser.indexing.planner import ExtractionJob
from wwbrowser.indexing.workers.local import CRASH_REASON, Workers, wait_for_any_future

_MAX_BATCH_BYTES = 24_000_000
_REPEATED_CRASH_DELAY_S = 86_400

type PollResult = tuple[list[FileRecord], int]
"""The records that arrived since the previous poll, and the number of jobs that completed."""


def dispatch_jobs(extractor: BatchExtractor, jobs: Sequence[ExtractionJob], workers: Workers) -> Iterator[PollResult]:
    """Run `jobs`, and yield at least every 0.1 s, even without new records, so that the caller can cancel."""
    pending = deque(_split_into_batches(jobs, workers.count, min(item.max_batch_size for item in extractor.extractors)))
    running: dict[Future[BatchResult], list[ExtractionJob]] = {}
    deferred_jobs: list[ExtractionJob] = []
    while pending or running:
        while pending and len(running) < 2 * workers.count:
            batch = pending.popleft()
            running[workers.submit(extractor, batch)] = batch
        records: list[FileRecord] = []
        completed_count = 0
        for future in wait_for_any_future(running, workers):
            batch = running.pop(future)
            try:
                result = future.result()
            except workers.worker_errors:
                result = BatchResult([], batch)
            records += result.records
            deferred_jobs += result.deferred_jobs
            completed_count += len(batch) - len(result.deferred_jobs)
        yield records, completed_count
    for job in deferred_jobs:
        yield from _run_exclusive_job(extractor, job, workers)


def _run_exclusive_job(extractor: BatchExtractor, job: ExtractionJob, workers: Workers) -> Iterator[PollResult]:
    future = workers.submit(extractor, [job], is_exclusive=True)
    while not wait_for_any_future([future], workers):
        yield [], 0
    try:
        yield future.result().records, 1
    except workers.worker_errors:
        # The crash is attributed to the file only if a worker can start and load the models.
        try:
            workers.submit(extractor, []).result()
        except workers.worker_errors as error:
            raise WWBrowserError(f"The worker processes that decode images cannot start: {error}") from error
        # A stalled network share is indistinguishable from a hung decoder, so the next update retries.
        retry_at = int(time.time()) + _REPEATED_CRASH_DELAY_S if job.is_retry else 0
        yield [FailedFile(job.path, job.stat, CRASH_REASON, retry_at)], 1


def _split_into_batches(
    jobs: Sequence[ExtractionJob], worker_count: int, max_batch_size: int
) -> Iterator[list[ExtractionJob]]:
    """Yield batches that are small at the start, for early results, and at the end, to balance the load."""
    start = size_bytes = 0
    for end, job in enumerate(jobs, 1):
        size_bytes += job.stat.size
        max_size = min(max_batch_size, end // 2 + 2, (len(jobs) - end) // worker_count + 1)
        if size_bytes >= _MAX_BATCH_BYTES or end - start >= max_size:
            yield list(jobs[start:end])
            start, size_bytes = end, 0
