"""Top-k selection by dot product, and fixed-size min-heaps that retain the highest-scoring candidates."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from wwbrowser.core.thread_pool import map_chunks
from wwbrowser.core.typing import Array
from wwbrowser.numerics.compilation import compile_kernel

_kernel = compile_kernel()
# A block of products of this size fits in the CPU cache.
_BLOCK_ROWS, _BLOCK_COLUMNS = 1024, 1024
_SCAN_BATCH_SIZE = 128


def compute_dot_products(vectors: NDArray[np.int8], query: NDArray[np.int8]) -> NDArray[np.int32]:
    result = np.empty(len(vectors), np.int32)
    map_chunks(
        lambda chunk: _write_dot_products(vectors[chunk], query, result[chunk]), len(vectors), min_chunk_size=20_000
    )
    return result


def find_top_k(values: Array, count: int) -> NDArray[np.intp]:
    """Return the indices of the `count` largest `values`, in ascending index order."""
    if count >= len(values):
        return np.arange(len(values))
    return np.sort(np.argpartition(values, -count)[-count:])


def find_nearest_vectors(vectors: Array, rows: Array, count: int) -> NDArray[np.int32]:
    """Return, for each of `rows`, the `count` other vectors of largest dot product, unsorted. Low indices win ties."""
    count = min(count, len(vectors) - 1)
    neighbours, products = create_heaps(len(rows), count)
    for row_start in range(0, len(rows) if count else 0, _BLOCK_ROWS):
        chunk = slice(row_start, row_start + _BLOCK_ROWS)
        queries, heap_rows = vectors[rows[chunk]].astype(np.float32), np.arange(len(rows))[chunk]
        for start in range(0, len(vectors), _BLOCK_COLUMNS):
            block = queries @ vectors[start : start + _BLOCK_COLUMNS].astype(np.float32).T
            push_block(block, heap_rows, np.full(len(heap_rows), start), rows[chunk] - start, neighbours, products)
    return neighbours


def create_heaps(heap_count: int, heap_size: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Return the ids and values of empty min-heaps, one per row, with the root in column 0. The id -1 is empty."""
    return np.full((heap_count, heap_size), -1, np.int32), np.full((heap_count, heap_size), -np.inf, np.float32)


@_kernel
def push_candidates(ids: Array, values: Array, heap_rows: Array, candidates: Array, scores: Array) -> None:
    """Push `candidates[i]` onto heap `heap_rows[i]` unless it is present. The final set is independent of the order."""
    for i in range(len(heap_rows)):
        heap_ids, heap_values = ids[heap_rows[i]], values[heap_rows[i]]
        if _is_worse(heap_values[0], heap_ids[0], scores[i], candidates[i]):
            is_present = False
            for item in heap_ids:
                is_present |= item == candidates[i]
            if not is_present:
                _replace_root(heap_ids, heap_values, candidates[i], scores[i])


@_kernel
def is_in_rows(table: Array, rows: Array, ids: Array) -> Array:
    """Return, for each i, whether `ids[i]` is in `table[rows[i]]`."""
    mask = np.empty(len(rows), np.bool_)
    for i in range(len(rows)):
        row, item, match_count = table[rows[i]], np.int32(ids[i]), 0
        for j in range(len(row)):
            match_count += row[j] == item
        mask[i] = match_count > 0
    return mask


@njit(_nrt=False, forceinline=True)
def _is_worse(value: Any, item: Any, other_value: Any, other_item: Any) -> Any:
    return value < other_value or (value == other_value and item > other_item)


@njit(_nrt=False, forceinline=True)
def _replace_root(ids: Array, values: Array, item: Any, value: Any) -> None:
    node = 0
    while 2 * node + 1 < len(ids):
        child = 2 * node + 1
        if child + 1 < len(ids) and _is_worse(values[child + 1], ids[child + 1], values[child], ids[child]):
            child += 1
        if not _is_worse(values[child], ids[child], value, item):
            break
        ids[node], values[node], node = ids[child], values[child], child
    ids[node], values[node] = item, value


@_kernel
def push_block(block: Array, heap_rows: Array, id_offsets: Array, excluded: Array, ids: Array, values: Array) -> None:
    """Push `block[i, j]` onto heap `heap_rows[i]` with the id `id_offsets[i] + j`, unless j is `excluded[i]`."""
    for i in range(len(block)):
        products, heap_ids, heap_values = block[i], ids[heap_rows[i]], values[heap_rows[i]]
        worst = heap_values[0]
        for start in range(0, len(products), _SCAN_BATCH_SIZE):
            # Most batches have no value above the root, and this counting loop vectorises.
            batch, better_count = products[start : start + _SCAN_BATCH_SIZE], 0
            for j in range(len(batch)):
                better_count += batch[j] > worst
            for j in range(len(batch) if better_count else 0):
                if batch[j] > worst and start + j != excluded[i]:
                    _replace_root(heap_ids, heap_values, id_offsets[i] + start + j, batch[j])
                    worst = heap_values[0]


@_kernel
def _write_dot_products(vectors: Array, query: Array, result: Array) -> None:
    for i in range(len(vectors)):
        vector, total = vectors[i], np.int32(0)
        for j in range(len(query)):
            total = np.int32(total + np.int32(vector[j]) * np.int32(query[j]))
        result[i] = total
