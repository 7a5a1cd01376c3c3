"""Chunking, ordering, nesting and error handling of the shared thread pool."""

import threading
import time

import pytest

from wwbrowser.core.errors import CancelledError, InputError
from wwbrowser.core.thread_pool import get_core_count, map_chunks, map_chunks_with_progress

TIMEOUT_S = 20


def list_indices(chunk):
    return list(range(chunk.start, chunk.stop))


@pytest.mark.parametrize(
    ("count", "min_chunk_size", "workers", "expected_sizes"),
    [(0, 1, 4, [0]), (7, 4, 4, [7]), (10, 1, 1, [10]), (10, 1, 3, [3, 3, 4]), (10, 5, 4, [5, 5]), (2, 0, 4, [1, 1])],
)
@pytest.mark.parametrize("start", [0, 100])
def test_map_chunks_partitions_range(count, min_chunk_size, workers, expected_sizes, start):
    chunks = map_chunks(list_indices, count, min_chunk_size=min_chunk_size, workers=workers, start=start)
    assert [len(chunk) for chunk in chunks] == expected_sizes
    assert [i for chunk in chunks for i in chunk] == list(range(start, start + count))


def test_map_chunks_returns_results_in_chunk_order():
    last_chunk_done = threading.Event()

    def finish_in_reverse_order(chunk):
        if chunk.start == 0:
            assert last_chunk_done.wait(TIMEOUT_S)
        last_chunk_done.set()
        return chunk.start

    assert map_chunks(finish_in_reverse_order, 2, min_chunk_size=1, workers=2) == [0, 1]


def test_nested_map_chunks_does_not_deadlock():
    # The barrier occupies the caller and every pool thread, so no thread is free for the inner chunks.
    chunk_count = get_core_count() + 1
    barrier, results = threading.Barrier(chunk_count, timeout=TIMEOUT_S), []

    def map_inner_chunks(_chunk):
        barrier.wait()
        inner_results = map_chunks(list_indices, 2, min_chunk_size=1, workers=2)
        barrier.wait()
        return inner_results

    def map_outer_chunks():
        results.extend(map_chunks(map_inner_chunks, chunk_count, min_chunk_size=1, workers=chunk_count))

    caller = threading.Thread(target=map_outer_chunks, daemon=True)
    caller.start()
    caller.join(TIMEOUT_S)
    assert results == [[[0], [1]]] * chunk_count


@pytest.mark.parametrize("failing_index", [0, 1], ids=["calling thread", "pool thread"])
def test_map_chunks_propagates_exception_after_running_chunks_finish(failing_index):
    barrier, finished = threading.Barrier(2, timeout=TIMEOUT_S), []

    def fail_or_finish(chunk):
        barrier.wait()
        if chunk.start == failing_index:
            raise ValueError(f"chunk {chunk.start} failed")
        time.sleep(0.05)
        finished.append(chunk.start)

    with pytest.raises(ValueError, match=f"chunk {failing_index} failed"):
        map_chunks(fail_or_finish, 2, min_chunk_size=1, workers=2)
    assert finished == [1 - failing_index]


@pytest.mark.parametrize("workers", [0, -1])
def test_map_chunks_rejects_non_positive_worker_count(workers):
    with pytest.raises(InputError, match=f"workers must be at least 1, not {workers}"):
        map_chunks(list_indices, 10, min_chunk_size=1, workers=workers)


def test_map_chunks_with_progress_reports_before_each_step():
    step_size, done_counts = 8 * get_core_count(), []
    chunks = map_chunks_with_progress(list_indices, 2 * step_size + 3, chunk_size=8, on_step=done_counts.append)
    assert done_counts == [0, step_size, 2 * step_size]
    assert [i for chunk in chunks for i in chunk] == list(range(2 * step_size + 3))


def test_map_chunks_with_progress_stops_when_callback_raises():
    step_size, processed = 8 * get_core_count(), []

    def cancel_after_first_step(done):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        map_chunks_with_progress(
            lambda chunk: processed.extend(list_indices(chunk)),
            3 * step_size,
            chunk_size=8,
            on_step=cancel_after_first_step,
        )
    assert sorted(processed) == list(range(step_size))
