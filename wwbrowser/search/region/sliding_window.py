"""WW tests of a region against sliding windows of each image's stored blocks, at several scales."""

from functools import cache

import numpy as np

from wwbrowser.core.tasks import Stage
from wwbrowser.core.typing import Array, Floats, Integers, Pixels
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.block_grid import compute_grid_shape
from wwbrowser.descriptors.protocols import Descriptor
from wwbrowser.numerics.wald_wolfowitz.statistic import ww_scores
from wwbrowser.search.scoring import SearchRequest

Shape = tuple[int, int]

_WINDOW_AREA_FRACTIONS = (0.14, 0.25, 0.45, 1.0)
_TESTS_PER_SHAPE = 2
_BATCH_SIZE = 1024
_REFERENCE_POINT_COUNT = 120  # W grows with the square root of the point count, so a window's W is scaled to this.
# With few points W has few values, and saturates for distant samples. The distance between their means does not.
_PENALTY_PER_BANDWIDTH = 2.5


def find_best_windows(
    request: SearchRequest, method: SimilarityMethod, region: Pixels, descriptor: Descriptor, indices: Integers
) -> tuple[Floats, Floats, Floats]:
    """Return the ranking score (n,), the W scaled to whole samples (n,) and the box (n, 4) of each best window."""
    scores, raw_scores, boxes = np.full(len(indices), -np.inf), np.zeros(len(indices)), np.zeros((len(indices), 4))
    candidates, rows, matcher = request.candidates, request.candidates.rows[indices], method.region_matcher
    assert matcher
    sizes = np.column_stack([candidates.snapshot.widths[rows], candidates.snapshot.heights[rows]])
    unique_sizes, size_labels = np.unique(sizes, axis=0, return_inverse=True)
    groups: dict[tuple[Shape, tuple[Shape, ...]], list[int]] = {}
    for label, (width, height) in enumerate(unique_sizes.tolist()):
        grid = compute_grid_shape(len(method.get_sample(descriptor)), np.empty((height, width, 0)))
        shapes = _get_window_shapes(grid, region.shape[1] / region.shape[0] * height / width)
        groups.setdefault((grid, shapes), []).append(label)
    get_region_sample = cache(lambda shape: matcher.extract_on_grid(region, descriptor, *shape))
    on_step, done_count = request.task.create_step_callback(Stage.SEARCHING, len(indices)), 0
    for (grid, shapes), labels in groups.items():
        positions = np.flatnonzero(np.isin(size_labels.ravel(), labels))
        for batch in np.array_split(positions, -(-len(positions) // _BATCH_SIZE)):
            on_step(done_count // _BATCH_SIZE * _BATCH_SIZE)
            done_count += len(batch)
            samples = method.stack_descriptors(candidates.get_descriptors(method, indices[batch]))
            blocks = matcher.drop_position_columns(samples)
            for shape in shapes:
                w, distances, shape_boxes = _test_windows(get_region_sample(shape), blocks, *_list_windows(grid, shape))
                # A small window often scores high by chance, so each loses one standard deviation of its own W.
                scale = np.sqrt(_REFERENCE_POINT_COUNT / (2 * shape[0] * shape[1]))
                shape_scores = (w - 1) * scale - _PENALTY_PER_BANDWIDTH * distances / matcher.bandwidth
                is_better = shape_scores > scores[batch]
                improved = batch[is_better]
                scores[improved], raw_scores[improved] = shape_scores[is_better], w[is_better] * scale
                boxes[improved] = shape_boxes[is_better]
    return scores, raw_scores, boxes


def _get_window_shapes(grid: Shape, aspect_ratio: float) -> tuple[Shape, ...]:
    """Return the rows and columns of the windows. `aspect_ratio` is the region's, divided by the image's."""
    sides = np.array([aspect_ratio**-0.5, aspect_ratio**0.5])
    shapes = (np.round(np.sqrt(area) * sides * grid).clip(2, grid).astype(int) for area in _WINDOW_AREA_FRACTIONS)
    return tuple(dict.fromkeys(tuple(shape.tolist()) for shape in shapes))


@cache
def _list_windows(grid: Shape, shape: Shape) -> tuple[Array, Floats]:
    """Return the block indices (windows, blocks) and the box (windows, 4) of every window of `shape` in `grid`."""
    views = np.lib.stride_tricks.sliding_window_view(np.arange(grid[0] * grid[1]).reshape(grid), shape)
    block_indices = views.reshape(-1, shape[0] * shape[1])
    corners = np.column_stack(np.divmod(block_indices[:, 0], grid[1])[::-1])
    return block_indices, np.hstack([corners, corners + shape[::-1]]) / np.tile(grid[::-1], 2)


def _test_windows(sample: Array, blocks: Array, block_indices: Array, boxes: Floats) -> tuple[Floats, Floats, Floats]:
    """Test the windows with the nearest means; return each image's best W, its distance of the means, and its box."""
    means = np.eye(blocks.shape[1], dtype=np.float32)[block_indices].mean(axis=1) @ blocks
    distances = np.linalg.norm(means - sample.mean(axis=0), axis=2)
    rows, nearest = np.arange(len(blocks)), np.argsort(distances, kind="stable")[:, :_TESTS_PER_SHAPE]
    windows = blocks[rows[:, None, None], block_indices[nearest]]
    w = ww_scores(sample, windows.reshape(-1, *windows.shape[2:])).reshape(nearest.shape)
    best = nearest[rows, w.argmax(axis=1)]
    return w.max(axis=1), distances[rows, best], boxes[best]
