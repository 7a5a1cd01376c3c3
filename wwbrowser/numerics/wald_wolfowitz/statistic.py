"""The multivariate Wald-Wolfowitz test (Friedman and Rafsky 1979; Theoharatos et al. 2005, 2.2)."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wwbrowser.core.errors import InputError
from wwbrowser.core.thread_pool import map_chunks
from wwbrowser.core.typing import Array, Floats

MAX_POINTS = 50_000
"""The maximum size of one sample. Time is quadratic in the size, and the kernel packs point indices into 16 bits."""
# The number of coordinate differences that amortises the start of a thread.
_MIN_DIFFERENCES_PER_THREAD = 3_000_000
_CONVERSION_BATCH_SIZE = 1 << 20  # Coordinates converted to the kernel's dtype per call.


@dataclass(frozen=True, eq=False)
class WWResult:
    """The result of one Wald-Wolfowitz test."""

    statistic: float
    """W: the standardised run count. A higher value means more similar samples."""
    pvalue: float
    """The lower tail of W under the standard normal distribution: too few runs reject the null hypothesis."""
    runs: int
    """R: one plus the number of tree edges that join the two samples."""
    expected_runs: float
    shared_pairs: int
    """C: the number of pairs of edges that share a node."""
    edges: NDArray[np.int64] = field(repr=False)
    """The minimum spanning tree, (m + n - 1, 2), as row indices into `np.vstack([x, y])`."""


def compute_expected_runs(m: int, n: int) -> float:
    return 2 * m * n / (m + n) + 1


def standardise_runs(runs: ArrayLike, shared_pairs: ArrayLike, m: int, n: int) -> Floats:
    """Return W = (R - E[R]) / sqrt(Var[R | C]) for sample sizes `m` and `n`, or 0 where the variance is zero."""
    node_count, cross_pairs = m + n, 2 * m * n
    # Every tree with fewer than four nodes is a path, for which this term is zero.
    branching = (np.asarray(shared_pairs) - node_count + 2) / max((node_count - 2) * (node_count - 3), 1)
    factor = (cross_pairs - node_count) / node_count + branching * (node_count * (node_count - 1) - 2 * cross_pairs + 2)
    variance = cross_pairs / (node_count * (node_count - 1)) * factor
    return (np.asarray(runs) - compute_expected_runs(m, n)) / np.sqrt(np.where(variance > 1e-9, variance, np.inf))


def compute_pvalue(w: float) -> float:
    """Return the p-value of `w`: its lower tail under the standard normal distribution."""
    return 0.5 * math.erfc(-w / math.sqrt(2))


def ww_test(x: ArrayLike, y: ArrayLike) -> WWResult:
    """Test whether two samples come from one distribution.

    `x` is (m, d) and `y` is (n, d); a 1-D array is a univariate sample. The statistic is invariant
    to the order of the points and to swapping `x` and `y`, even with tied distances.

    >>> result = ww_test([0, 1, 2, 3], [10, 11, 12, 13])
    >>> result.runs, round(result.statistic, 2)
    (2, -2.29)
    """
    x_points, y_points = _validate_sample(x, "x", 2), _validate_sample(y, "y", 2)
    runs, shared_pairs, edges = _build_trees(x_points, y_points[None], "y", with_edges=True)
    w = float(standardise_runs(runs[0], shared_pairs[0], len(x_points), len(y_points)))
    expected_runs = compute_expected_runs(len(x_points), len(y_points))
    return WWResult(w, compute_pvalue(w), int(runs[0]), expected_runs, int(shared_pairs[0]), edges[0])


def ww_scores(x: ArrayLike, samples: ArrayLike, workers: int | None = None) -> Floats:
    """Return W (k,) of `x` (m, d) against each of `samples` (k, n, d), exactly as `ww_test` computes it.

    `workers` is the number of threads; the default is one per core.

    >>> ww_scores([[0], [1], [2]], [[[0.5], [1.5], [2.5]], [[7], [8], [9]]]).round(2)
    array([ 1.83, -1.83])
    """
    query, candidates = _validate_sample(x, "x", 2), _validate_sample(samples, "samples", 3)
    (m, dims), (sample_count, n) = query.shape, candidates.shape[:2]
    scores = np.empty(sample_count)
    batch_size = max(_CONVERSION_BATCH_SIZE // (n * dims), 8)

    def score_chunk(chunk: slice) -> None:
        for start in range(chunk.start, chunk.stop, batch_size):
            rows = slice(start, min(start + batch_size, chunk.stop))
            runs, shared_pairs, _ = _build_trees(query, candidates[rows], "samples")
            scores[rows] = standardise_runs(runs, shared_pairs, m, n)

    min_chunk_size = 2 * _MIN_DIFFERENCES_PER_THREAD // ((m + n) ** 2 * dims)
    map_chunks(score_chunk, sample_count, min_chunk_size=min_chunk_size, workers=workers)
    return scores


def load_kernels() -> None:
    """Load the kernel specialisations that image descriptors use, and compile them if they are not cached."""
    for dims in (4, 3):
        ww_scores(np.zeros((1, dims), np.float32), np.zeros((1, 1, dims), np.float32))


def _validate_sample(values: ArrayLike, name: str, ndim: int) -> Array:
    expected_shape = "(points, dimensions)" if ndim == 2 else "(samples, points, dimensions)"
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} must have the shape {expected_shape}, but its rows differ in length") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    if ndim == 2 and array.ndim == 1:
        array = array[:, None]
    if array.ndim != ndim:
        raise InputError(f"{name} must have the shape {expected_shape}, not {array.shape}")
    if 0 in array.shape[-2:]:
        raise InputError(f"{name} is empty: its shape is {array.shape}")
    if array.shape[-2] > MAX_POINTS:
        raise InputError(f"{name} has {array.shape[-2]:,} points; the limit is {MAX_POINTS:,}")
    return array


def _build_trees(x: Array, samples: Array, name: str, *, with_edges: bool = False) -> tuple[Array, Array, Array]:
    """Return (R, C, edges) from `build_joint_trees`. `name` is the name of `samples` in error messages."""
    # Lazy import: numba takes about 0.3 s to load.
    from wwbrowser.numerics.wald_wolfowitz.minimum_spanning_tree import build_joint_trees

    if x.shape[1] != samples.shape[2]:
        raise InputError(f"x has {x.shape[1]} dimensions but {name} has {samples.shape[2]}")
    dtype = np.float32 if np.result_type(x, samples, np.float32) == np.float32 else np.float64
    # Writable, because numba would compile a second specialisation for read-only arrays.
    arrays = (np.require(array, dtype, ["C", "A", "W"]) for array in (x, samples))
    trees = build_joint_trees(*arrays, with_edges=with_edges)
    if trees is None:
        raise InputError(f"{name if np.isfinite(x).all() else 'x'} holds NaN or infinity")
    return trees
