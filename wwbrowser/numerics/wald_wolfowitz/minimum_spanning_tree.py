"""Minimum spanning trees of one sample pooled with each of many others, by Prim's algorithm.

Each SIMD lane builds the tree of a different pair, so no step waits for a horizontal reduction.

Ties: among edges of equal length, the order of the points decides which minimum tree Prim finds. That order
must be independent of the sample labels, or the test is biased, and of the input order. So each sample is sorted
by the hashes of its points, and the two are shuffled together with a seed derived from both. No jitter is added.

Precision: squared lengths are float32. A float64 coordinate is stored as the sum of two float32 parts, so that
differences stay accurate far from the origin.
"""

import math
from typing import Any

import numpy as np
from numba import njit, uint32, uint64

from wwbrowser.core.typing import Array
from wwbrowser.numerics.compilation import compile_kernel
from wwbrowser.numerics.wald_wolfowitz.simd import (
    DEPTH,
    LANES,
    WIDTH,
    add_square,
    add_vectors,
    bitcast_to_int32,
    count_float32_parts,
    load_lanes,
    load_vector,
    select_if_less,
    select_lane_minima,
    splat_scalar,
    store_vector,
    subtract_floats,
)

# The table of pending nodes has these rows, one vector each, for each group of DEPTH slots: the squared distance
# to the tree, the step that added the nearest tree node, the node index, and the coordinates.
_KEY, _PARENT, _NODE, _POINT = range(4)
_MAX_KEY = 0x7FFFFFFF
_FLOAT32_INF_BITS = 0x7F800000
_FLOAT64_INF_BITS = 0x7FF0000000000000
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
# Coordinates are scaled by a power of two up to 2**40, where float32 squares neither overflow nor underflow.
_MAX_EXPONENT = 40

_inline = njit(nogil=True, _nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@_inline
def _mix_bits(value: Any) -> Any:
    value = (value ^ (value >> uint64(32))) * _GOLDEN_RATIO
    return value ^ (value >> uint64(29))


@_inline
def _sort_by_hash(points: Array, dims: int, order: Array, hashes: Array, scratch: Array) -> tuple[Any, Any]:
    """Write the argsort of the point hashes to `order`. Return their sum, and the bits of the largest magnitude."""
    count, salts = len(points), hashes[1]
    prefixes, ranks = scratch[0], scratch[1]
    hash_sum, max_bits = uint64(0), uint64(0)
    for i in range(count):
        value = _GOLDEN_RATIO
        for c in range(dims):
            # Adding zero turns -0.0 into 0.0.
            bits = np.float64(np.float64(points[i, c]) + 0.0).view(np.uint64)
            max_bits = max(max_bits, bits << uint64(1))
            value += (bits ^ (bits >> uint64(32))) * salts[c]
        value = _mix_bits(value) * _GOLDEN_RATIO
        hashes[0, i] = value
        hash_sum += value
        prefixes[i] = np.int64(value >> uint64(49) << uint64(16)) | i
    # Ranking by hash prefix is branch-free, and leaves an almost sorted order for the insertion sort.
    zero, one = splat_scalar(np.int32(0)), splat_scalar(np.int32(1))
    for start in range(0, count, WIDTH):
        block, rank = load_vector(prefixes, start), zero
        for i in range(count):
            rank = add_vectors(rank, select_if_less(splat_scalar(prefixes[i]), block, one, zero))
        store_vector(ranks, start, rank)
    for i in range(count):
        order[uint32(ranks[i])] = i
    for i in range(1, count):
        inserted, j = order[i], i
        while j > 0 and hashes[0, order[uint32(j - 1)]] > hashes[0, inserted]:
            order[uint32(j)] = order[uint32(j - 1)]
            j -= 1
        order[uint32(j)] = inserted
    return hash_sum, max_bits >> uint64(1)


@_inline
def _shuffle_slots(slots: Array, seed: Any) -> None:
    for i in range(len(slots)):
        seed = seed * uint64(6364136223846793005) + uint64(1442695040888963407)
        j = (seed >> uint64(32)) * uint64(i + 1) >> uint64(32)
        slots[i] = slots[j]
        slots[j] = i


@_inline
def _get_slot_offset(slot: Any, row_count: int) -> Any:
    """Return the table offset of the first row of `slot`; its other rows follow with a stride of WIDTH."""
    return uint64(slot) // uint64(DEPTH) * uint64(row_count * WIDTH) + uint64(slot) % uint64(DEPTH) * uint64(LANES)


@_inline
def _scatter_points(
    sample: Array, dims: int, part_count: int, order: Array, slots: Array, first_node: int, scale: float, table: Array
) -> None:
    """Write the scaled points of `sample` to their shuffled `slots`, in the lane at which `table` starts."""
    for i in range(len(sample)):
        offset = _get_slot_offset(slots[i], _POINT + part_count * dims)
        table[offset + uint64(_NODE * WIDTH)] = first_node + order[i]
        for c in range(dims):
            value = sample[order[i], c] * scale
            for part in range(part_count):
                table[offset + uint64((_POINT + part * dims + c) * WIDTH)] = np.float32(value).view(np.int32)
                value -= np.float32(value)


@_inline
def _run_prim(node_count: int, dims: int, part_count: int, table: Array, newest: Array, tree: Array) -> None:
    """Build the tree of every lane: step t attaches node `tree[0, t]` to the node added at step `tree[1, t]`."""
    row_count = _POINT + part_count * dims
    nodes, parents, selected = tree[0], tree[1], tree[2]
    zero, max_key = splat_scalar(np.int32(0)), splat_scalar(np.int32(_MAX_KEY))
    for group in range((node_count + DEPTH - 1) // DEPTH):
        store_vector(table, (group * row_count + _KEY) * WIDTH, max_key)
        store_vector(table, (group * row_count + _PARENT) * WIDTH, zero)
    store_vector(selected, 0, zero)
    for step in range(node_count):
        last_slot = node_count - 1 - step
        # The last pending node replaces the selected one, which keeps the pending nodes contiguous.
        last_offset = _get_slot_offset(last_slot, row_count)
        for row in range(row_count):
            for lane in range(LANES):
                selected_offset = uint64(uint32(selected[lane])) + uint64(row * WIDTH + lane)
                newest[uint64(row * LANES + lane)] = table[selected_offset]
                table[selected_offset] = table[last_offset + uint64(row * WIDTH + lane)]
        for lane in range(LANES):
            table[last_offset + uint64(_KEY * WIDTH + lane)] = _MAX_KEY
            table[last_offset + uint64(_POINT * WIDTH + lane)] = _FLOAT32_INF_BITS

        current_step = splat_scalar(np.int32(step))
        min_key, min_offset, offset = max_key, zero, zero
        for group in range((last_slot + DEPTH - 1) // DEPTH):
            start = group * row_count * WIDTH
            squared = splat_scalar(np.float32(0))
            for row in range(_POINT, _POINT + dims):
                delta = subtract_floats(load_lanes(newest, row * LANES), load_vector(table, start + row * WIDTH))
                if part_count == 2:
                    low_part = load_vector(table, start + (row + dims) * WIDTH)
                    delta = add_vectors(delta, subtract_floats(load_lanes(newest, (row + dims) * LANES), low_part))
                squared = add_square(squared, delta)
            length, key = bitcast_to_int32(squared), load_vector(table, start + _KEY * WIDTH)
            # On a tie the newest node wins, so equal points form a chain, as in the univariate runs test.
            # Written as a maximum, because LLVM turns a plain select into a masked store, which is slow on AMD.
            parent = load_vector(table, start + _PARENT * WIDTH)
            candidate = select_if_less(key, length, zero, current_step)
            store_vector(table, start + _PARENT * WIDTH, select_if_less(parent, candidate, candidate, parent))
            key = select_if_less(key, length, key, length)
            store_vector(table, start + _KEY * WIDTH, key)
            min_offset = select_if_less(key, min_key, offset, min_offset)
            min_key = select_if_less(key, min_key, key, min_key)
            offset = add_vectors(offset, splat_scalar(np.int32(row_count * WIDTH)))
        store_vector(selected, 0, select_lane_minima(min_key, min_offset))
        store_vector(nodes, step * LANES, load_lanes(newest, _NODE * LANES))
        store_vector(parents, step * LANES, load_lanes(newest, _PARENT * LANES))


@_inline
def _interleave_samples(nodes: Array, lane: int, m: int, node_count: int, scratch: Array) -> None:
    """Relabel the nodes of one lane so that the two samples alternate among equal points.

    For samples with the same points in the same proportions, this selects the minimum tree with the most runs,
    so a sample matches itself deterministically. It relies on equal points being added at consecutive steps.
    """
    x_end, y_end = 0, m
    for step in range(node_count):
        node = nodes[step * LANES + lane]
        scratch[x_end if node < m else y_end] = node
        x_end, y_end = (x_end + 1, y_end) if node < m else (x_end, y_end + 1)
    minor_size = min(m, node_count - m)
    minor, major = (0, m) if m == minor_size else (m, 0)
    for step in range(node_count):
        minor_quota = ((2 * step + 2) * minor_size + node_count) // (2 * node_count)
        if minor_quota > (2 * step * minor_size + node_count) // (2 * node_count):
            nodes[step * LANES + lane], minor = scratch[minor], minor + 1
        else:
            nodes[step * LANES + lane], major = scratch[major], major + 1


@compile_kernel()
def _build_trees(
    x: Array,
    samples: Array,
    dynamic_dims: int | None,
    table: Array,
    newest: Array,
    tree: Array,
    hashes: Array,
    scratch: Array,
    counts: Array,
    edges: Array,
) -> None:
    """Write R and C of every pair to `counts` (2, k); set `counts[0, 0]` to -1 if a coordinate is not finite."""
    # None means 3: numba compiles a separate specialisation for colours, with the channel loops unrolled.
    dims = 3 if dynamic_dims is None else dynamic_dims
    part_count = count_float32_parts(x)
    m, n = len(x), samples.shape[1]
    node_count = m + n
    for c in range(dims):
        hashes[1, c] = _mix_bits(_mix_bits(uint64(c + 1) * _GOLDEN_RATIO)) | uint64(1)
    nodes, parents = tree[0], tree[1]
    x_order, y_order, slots, degrees = scratch[0], scratch[1], scratch[2, :node_count], scratch[3]
    x_sum, x_max_bits = _sort_by_hash(x, dims, x_order, hashes, tree)
    identical_lanes = 0
    for start in range(0, len(samples), LANES):
        active_lanes = min(LANES, len(samples) - start)
        for lane in range(active_lanes):
            y = samples[start + lane]
            y_sum, y_max_bits = _sort_by_hash(y, dims, y_order, hashes, tree)
            max_bits = max(x_max_bits, y_max_bits)
            if max_bits >= _FLOAT64_INF_BITS:
                counts[0, 0] = -1
                return
            exponent: Any = max(np.int64(max_bits >> uint64(52)), _MAX_EXPONENT + 1)
            scale = np.int64((2046 + _MAX_EXPONENT - exponent) << 52).view(np.float64)
            _shuffle_slots(slots, _mix_bits(x_sum + y_sum))
            x_start, y_start = (0, m) if x_sum < y_sum else (n, 0)
            _scatter_points(x, dims, part_count, x_order, slots[x_start:], 0, scale, table[lane:])
            _scatter_points(y, dims, part_count, y_order, slots[y_start:], m, scale, table[lane:])
            identical_lanes = identical_lanes & ~(1 << lane) | (x_sum * uint64(n) == y_sum * uint64(m)) << lane
        _run_prim(node_count, dims, part_count, table, newest, tree)
        for lane in range(active_lanes):
            if identical_lanes >> lane & 1:
                _interleave_samples(nodes, lane, m, node_count, degrees)
            runs, shared_pairs = 1, 0
            degrees[0] = 0
            for step in range(1, node_count):
                parent = uint64(parents[uint64(step * LANES + lane)])
                a, b = nodes[parent * uint64(LANES) + uint64(lane)], nodes[uint64(step * LANES + lane)]
                runs += (a < m) != (b < m)
                shared_pairs += degrees[parent]
                degrees[parent] += 1
                degrees[step] = 1
                if len(edges):
                    edges[start + lane, step - 1, 0], edges[start + lane, step - 1, 1] = a, b
            counts[0, start + lane], counts[1, start + lane] = runs, shared_pairs


def _allocate_aligned(*shape: int) -> Array:
    """Return int32 zeros aligned to 64 bytes, so that no vector straddles two cache lines."""
    size = math.prod(shape)
    buffer = np.zeros(size + 16, np.int32)
    offset = -buffer.ctypes.data % 64 // 4
    return buffer[offset : offset + size].reshape(shape)


def build_joint_trees(x: Array, samples: Array, *, with_edges: bool = False) -> tuple[Array, Array, Array] | None:
    """Build the tree of `x` (m, d) pooled with each of `samples` (k, n, d); both contiguous, of one float dtype.

    Return the run counts R (k,), the counts C (k,) of edge pairs that share a node, and the edges
    (k, m + n - 1, 2), which are empty unless `with_edges`. Return None if a coordinate is not finite.
    """
    (m, dims), (sample_count, n) = x.shape, samples.shape[:2]
    group_count, row_count = -(-(m + n) // DEPTH), _POINT + x.itemsize // 4 * dims
    counts = np.empty((2, sample_count), np.int64)
    edges = np.empty((sample_count if with_edges else 0, m + n - 1, 2), np.int64)
    table = _allocate_aligned(group_count * row_count * WIDTH)
    newest = _allocate_aligned(row_count * LANES)
    tree = _allocate_aligned(3, (group_count + 1) * WIDTH)
    # Padding slots after the last point are at infinity, so they are never selected.
    table.reshape(group_count, row_count, DEPTH, LANES)[-1, _POINT, (m + n - 1) % DEPTH + 1 :] = _FLOAT32_INF_BITS
    hashes, scratch = np.empty((2, max(m, n, dims)), np.uint64), np.zeros((4, m + n), np.uint32)
    _build_trees(x, samples, None if dims == 3 else dims, table, newest, tree, hashes, scratch, counts, edges)
    return None if counts[0, 0] < 0 else (counts[0], counts[1], edges)
