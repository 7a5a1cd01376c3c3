"""A local correction of a layout, which draws each point towards its graph neighbours.

Stress sums over all pairs, so it hardly notices whether a point's few nearest neighbours are the right ones.
"""

import numpy as np

from wwbrowser.core.typing import Array, Floats
from wwbrowser.numerics.compilation import compile_kernel

# The layout's RMS radius, in units of the distance beyond which a neighbour's attraction fades.
_SCALE = 6.0
_STIFFNESS, _REPULSION, _LEARNING_RATE = 0.012, 9.0, 3.0
_MIN_SQUARED_DISTANCE = 0.3
_MAX_NEIGHBOUR_COUNT, _MIN_POINTS_PER_NEIGHBOUR, _DECAY_RANKS = 12, 10, 4.0
_REPELLER_COUNT = 12
_MIN_EPOCHS, _MAX_EPOCHS, _MAX_UPDATE_COUNT = 30, 200, 5_000_000


def refine_layout(xy: Floats, graphs: list[tuple[Array, float]]) -> Floats:
    """Return `xy` (n, 2), whose RMS radius is about 1, after the correction. `graphs` is as in `embed_graphs`."""
    if not (count := min(_MAX_NEIGHBOUR_COUNT, len(xy) // _MIN_POINTS_PER_NEIGHBOUR)):
        return xy
    weights = np.concatenate([weight * np.exp(-np.arange(count) / _DECAY_RANKS) for _, weight in graphs])
    neighbours = np.hstack([indices[:, :count] for indices, _ in graphs]).astype(np.int32)
    anchors = np.ascontiguousarray(xy * _SCALE, np.float32)
    epoch_count = int(np.clip(_MAX_UPDATE_COUNT // len(xy), _MIN_EPOCHS, _MAX_EPOCHS))
    refined = _descend_gradient(anchors, neighbours, weights / weights.sum(), epoch_count).astype(float)
    refined -= refined.mean(axis=0)
    return refined / (np.sqrt(np.square(refined).sum() / len(xy)) or 1)


@compile_kernel(fastmath=True, error_model="numpy")
def _descend_gradient(anchors: Array, neighbours: Array, weights: Floats, epoch_count: int) -> Array:
    """Balance a Cauchy attraction along edges, a repulsion of random pairs, and a spring to `anchors`."""
    xy, count, state = anchors.copy(), len(anchors), 1
    for epoch in range(epoch_count):
        rate = _LEARNING_RATE * (1 - epoch / epoch_count)
        for i in range(count):
            x, y = np.float64(xy[i, 0]), np.float64(xy[i, 1])
            for slot in range(len(weights)):
                j = int(neighbours[i, slot])
                if j >= 0:
                    dx, dy = x - xy[j, 0], y - xy[j, 1]
                    step = min(rate * weights[slot] / (1 + dx * dx + dy * dy), 0.5)
                    x -= step * dx
                    y -= step * dy
                    xy[j, 0] += step * dx
                    xy[j, 1] += step * dy
            # The points are in random order, so a run of them is a random sample. The generator is Lehmer's.
            state = state * 48271 % 2147483647
            push_x, push_y, start = 0.0, 0.0, state % count
            for offset in range(_REPELLER_COUNT):
                j = start + offset if start + offset < count else offset % count
                dx, dy = x - xy[j, 0], y - xy[j, 1]
                squared = dx * dx + dy * dy
                force = _REPULSION / _REPELLER_COUNT / ((1 + squared) * (_MIN_SQUARED_DISTANCE + squared))
                push_x += force * dx
                push_y += force * dy
            xy[i, 0] = x + rate * (push_x + _STIFFNESS * (anchors[i, 0] - x))
            xy[i, 1] = y + rate * (push_y + _STIFFNESS * (anchors[i, 1] - y))
    return xy
