"""Kruskal's non-metric multidimensional scaling in the plane (Kruskal 1964)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wwbrowser.core.errors import InputError
from wwbrowser.core.typing import Array, Floats

# During optimisation, pairs of nearly equal rank share one level and so one target distance. The isotonic
# regression is then cheap and the pairs need no sorting. The reported stress uses the exact ranks.
_LEVEL_COUNT = 2048
_MAX_ITERATIONS = 300
_STRESS_TOLERANCE = 1e-8


@dataclass(frozen=True, eq=False)
class MdsResult:
    xy: Floats
    """The coordinates (n, 2): centred, with the principal axis first and a root mean square radius of 1."""
    stress: float
    """Kruskal's stress-1: 0 means that the distances have exactly the rank order of the dissimilarities."""


def kruskal_mds(
    dissimilarities: ArrayLike,
    *,
    start: ArrayLike | None = None,
    evenness: float = 0,
    on_step: Callable[[], None] | None = None,
) -> MdsResult:
    """Embed n objects in the plane so that their distances follow the rank order of their dissimilarities.

    `dissimilarities` is a symmetric (n, n) matrix; its diagonal is ignored, zero is an ordinary
    value, and equal values share one target distance. `start` (n, 2) is the initial layout, by
    default the classical scaling. `on_step` is called at each stress evaluation, and may raise to cancel.

    Pure stress lets well separated clusters collapse to points. `evenness`, from 0 to 1, is the weight of a
    second stress term, whose targets are the distances that uniformly spread points would have at each rank.

    >>> round(kruskal_mds([[0, 3, 4], [3, 0, 5], [4, 5, 0]]).stress, 6)
    0.0
    """
    if not 0 <= evenness <= 1:
        raise InputError(f"evenness must lie between 0 and 1, not {evenness}")
    matrix = _validate_matrix(dissimilarities)
    point_count = len(matrix)
    pairs = matrix[~np.tri(point_count, dtype=bool)]
    if not pairs.any():
        return MdsResult(np.zeros((point_count, 2)), 0.0)
    xy = _compute_classical_mds(matrix, pairs.min()) if start is None else np.array(start, float)
    if xy.shape != (point_count, 2) or not np.isfinite(xy).all() or not np.ptp(xy, axis=0).any():
        raise InputError(f"start must be {point_count} finite 2-D points, not all equal; got shape {xy.shape}")
    values, ranks = np.unique(pairs, return_inverse=True)
    levels = ranks
    if len(values) > _LEVEL_COUNT:
        pair_counts = np.bincount(ranks)
        rank_bins = (np.cumsum(pair_counts) - pair_counts) * _LEVEL_COUNT // len(pairs)
        levels = np.unique(rank_bins, return_inverse=True)[1][ranks]
    xy = _minimise_stress(_normalise_layout(xy, rotate=False), levels.astype(np.uint16), evenness, on_step)
    xy = _normalise_layout(xy)
    from scipy.spatial.distance import pdist

    return MdsResult(xy, compute_stress(pairs, pdist(xy)))


def compute_stress(dissimilarities: Array, distances: Floats) -> float:
    """Return Kruskal's stress-1 for the `dissimilarities` (p,) and layout `distances` (p,) of the same pairs."""
    ranks = np.unique(dissimilarities, return_inverse=True)[1]
    disparities = _fit_isotonic(np.bincount(ranks, distances), np.bincount(ranks))[ranks]
    sum_of_squares = np.square(distances).sum()
    return float(np.sqrt(np.square(distances - disparities).sum() / sum_of_squares)) if sum_of_squares else 0.0


def fit_distance_curve(dissimilarities: Array, distances: Floats) -> Callable[[Array], Array]:
    """Fit the monotone function from dissimilarity to layout distance, and return it as a float32 table lookup."""
    values, ranks = np.unique(dissimilarities, return_inverse=True)
    disparities = _fit_isotonic(np.bincount(ranks, distances), np.bincount(ranks))
    min_value, bin_width = float(values[0]), float(values[-1] - values[0]) / _LEVEL_COUNT or 1.0
    table = np.interp(min_value + bin_width * (np.arange(_LEVEL_COUNT) + 0.5), values, disparities).astype(np.float32)
    return lambda query: table[((query - min_value) / bin_width).clip(0, _LEVEL_COUNT - 1).astype(np.intp)]


def position_points(targets: Array, anchors: Floats) -> Floats:
    """Return the points (k, 2) whose distances to the fixed `anchors` (a, 2) best fit `targets` (k, a)."""
    from wwbrowser.numerics.embedding.mds_kernels import refine_positions

    xy = anchors[np.argmin(targets, axis=1)].astype(np.float32)
    refine_positions(np.ascontiguousarray(targets, np.float32), np.ascontiguousarray(anchors.T, np.float32), xy, 30)
    return xy.astype(float)


def _fit_isotonic(sums: Array, pair_counts: Array) -> Floats:
    from scipy.optimize import isotonic_regression

    return isotonic_regression(sums / pair_counts, weights=pair_counts).x


def _minimise_stress(start: Floats, levels: Array, evenness: float, on_step: Callable[[], None] | None) -> Floats:
    """Minimise squared stress from `start` (n, 2) with L-BFGS, which needs far fewer iterations than majorisation."""
    from scipy.optimize import minimize

    from wwbrowser.numerics.embedding.mds_kernels import apply_guttman_transform, compute_distances

    point_count = len(start)
    pair_counts = np.bincount(levels).astype(float)
    distances = np.empty(len(levels), np.float32)
    uniform = np.sqrt(np.cumsum(pair_counts) - pair_counts / 2)

    def evaluate_loss(flat_xy: Floats) -> tuple[float, Floats]:
        if on_step:
            on_step()
        points = flat_xy.reshape(2, point_count)
        points = points - points.mean(axis=1, keepdims=True)
        x, y = points.astype(np.float32)
        sums, guttman = np.zeros(len(pair_counts)), np.zeros((2, point_count), np.float32)
        sum_of_squares = compute_distances(x, y, levels, distances, sums)
        disparities = _fit_isotonic(sums, pair_counts)
        targets = (1 - evenness) * disparities + evenness * uniform * (sums @ uniform) / (pair_counts @ uniform**2)
        fit = float(sums @ targets) / sum_of_squares
        apply_guttman_transform(x, y, levels, distances, targets.astype(np.float32), guttman)
        return 1 - fit, (2 / sum_of_squares * (fit * point_count * points - guttman)).ravel()

    options = {"maxiter": _MAX_ITERATIONS, "ftol": _STRESS_TOLERANCE, "gtol": 0}
    result = minimize(evaluate_loss, start.T.ravel(), jac=True, method="L-BFGS-B", options=options)
    return result.x.reshape(2, point_count).T


def _compute_classical_mds(matrix: Array, min_value: float) -> Floats:
    """Return Torgerson's classical scaling (n, 2), computed by subspace iteration from a fixed seed."""
    squared = matrix.astype(float) - min(min_value, 0)
    np.fill_diagonal(squared, 0)
    squared = np.square(squared / squared.max()) if squared.any() else 1 - np.eye(len(matrix))

    def apply_gram_matrix(vectors: Floats) -> Floats:
        product = squared @ (vectors - vectors.mean(axis=0))
        return (product.mean(axis=0) - product) / 2

    rng = np.random.default_rng(0)
    basis = rng.normal(size=(len(matrix), 10))
    for _ in range(6):
        basis = np.linalg.qr(apply_gram_matrix(basis)).Q
    eigenvalues, vectors = np.linalg.eigh(basis.T @ apply_gram_matrix(basis))
    xy = basis @ vectors[:, -2:] * np.sqrt(np.maximum(eigenvalues[-2:], 0))
    # Jitter: points that start coincident or collinear would stay so.
    return xy + rng.normal(size=xy.shape) * 1e-4 * xy.std()


def _normalise_layout(xy: Floats, *, rotate: bool = True) -> Floats:
    """Centre `xy` and scale it to unit RMS radius. If `rotate`, align it with its principal axes."""
    xy = xy - xy.mean(axis=0)
    if rotate:
        xy = xy @ np.linalg.eigh(xy.T @ xy).eigenvectors[:, ::-1]
        xy = xy * np.where((xy**3).sum(axis=0) < 0, -1, 1)
    return xy / np.sqrt(np.square(xy).sum() / len(xy))


def _validate_matrix(dissimilarities: ArrayLike) -> Array:
    matrix = np.asarray(dissimilarities)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(f"dissimilarities must be a square matrix of numbers, not {matrix.dtype} {matrix.shape}")
    matrix = matrix.astype(np.result_type(matrix, np.float32))
    np.fill_diagonal(matrix, 0)
    if not np.isfinite(matrix).all():
        raise InputError("dissimilarities holds NaN or infinity")
    if (asymmetry := np.abs(matrix - matrix.T).max(initial=0)) > 1e-5 * np.abs(matrix).max(initial=0):
        raise InputError(f"dissimilarities must be symmetric, but differs from its transpose by {asymmetry:.3g}")
    return matrix
