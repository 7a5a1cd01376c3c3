"""Clustering of weighted points into a signature for the earth mover's distance."""

import numpy as np

from wwbrowser.core.typing import Floats
from wwbrowser.numerics.compilation import compile_kernel

_MIN_SPLIT_ERROR = 1e-9


@compile_kernel()
def compute_signature(points: Floats, max_clusters: int) -> Floats:
    """Return up to `max_clusters` rows of centroid and weight fraction for `points` (n, 4): x, y, z and weight."""
    points = points.copy()
    spans = np.zeros((max_clusters, 2), np.int64)
    clusters, errors = np.zeros((max_clusters, 4)), np.zeros((max_clusters, 3))
    spans[0, 1] = len(points)
    _measure_cluster(points, clusters[0], errors[0])
    cluster_count = 1
    while cluster_count < max_clusters and errors.max() > _MIN_SPLIT_ERROR:
        # Split the cluster with the largest squared error along one axis, at its mean on that axis.
        cluster, axis = divmod(errors.argmax(), 3)
        start, stop = spans[cluster]
        split = start
        for i in range(start, stop):
            if points[i, axis] <= clusters[cluster, axis]:
                for c in range(4):
                    points[i, c], points[split, c] = points[split, c], points[i, c]
                split += 1
        spans[cluster, 1], spans[cluster_count, 0], spans[cluster_count, 1] = split, split, stop
        _measure_cluster(points[start:split], clusters[cluster], errors[cluster])
        _measure_cluster(points[split:stop], clusters[cluster_count], errors[cluster_count])
        cluster_count += 1
    total_weight = clusters[:, 3].sum()
    for i in range(cluster_count):
        clusters[i, 3] /= total_weight
    return clusters[:cluster_count]


@compile_kernel()
def _measure_cluster(points: Floats, cluster: Floats, errors: Floats) -> None:
    """Write the centroid and weight of `points` to `cluster`, and the squared error per axis to `errors`."""
    for axis in range(3):
        weight = moment = error = 0.0
        for i in range(len(points)):
            weight += points[i, 3]
            moment += points[i, 3] * points[i, axis]
        mean = moment / weight
        for i in range(len(points)):
            error += points[i, 3] * (points[i, axis] - mean) ** 2
        cluster[axis], cluster[3], errors[axis] = mean, weight, error
