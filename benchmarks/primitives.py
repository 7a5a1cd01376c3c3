"""Microbenchmarks of the WW test, Kruskal's MDS and descriptor extraction, against other libraries.

Usage: python benchmarks/primitives.py    with the `dev` extra
"""

import os

# OpenBLAS reads this when NumPy is imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2
import numpy as np
from common import REAL_DATA_DIRECTORY, measure_median_time, time_call
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import ClassicalMDS, smacof

import wwbrowser as ww
from wwbrowser.core.typing import Array, Pixels
from wwbrowser.numerics.embedding.mds import compute_stress


def measure_ww_test(samples: Array, workers: int | None) -> float:
    """Return the seconds per test when scanning `samples` (images, points, dimensions)."""
    ww.ww_scores(samples[0], samples[:8])  # Loads the kernels.
    queries = samples[::100]
    return (
        measure_median_time(lambda: [ww.ww_scores(x, samples, workers) for x in queries]) / len(queries) / len(samples)
    )


def report_ww_test(images: list[Pixels], samples: Array) -> None:
    histograms = [cv2.calcHist([image], [0, 1, 2], None, [20] * 3, [0, 256] * 3).ravel() for image in images]
    scipy_samples = samples[::10]

    def build_scipy_trees() -> object:
        return [minimum_spanning_tree(squareform(pdist(np.vstack([samples[0], y])))) for y in scipy_samples]

    def intersect_histograms() -> object:
        return [cv2.compareHist(histograms[0], histogram, cv2.HISTCMP_INTERSECT) for histogram in histograms]

    test_s = measure_ww_test(samples, 1)
    baseline_times_s = {
        "SciPy pdist + minimum_spanning_tree": measure_median_time(build_scipy_trees) / len(scipy_samples),
        "OpenCV intersection, 8,000 bins": measure_median_time(intersect_histograms, 31) / len(histograms),
    }
    print(f"One test of 60 + 60 points in 3-D, one core: {test_s * 1e6:.2f} us")
    float64_s, parallel_s = measure_ww_test(samples.astype(float), 1), measure_ww_test(samples, None)
    print(f"  as float64: {float64_s * 1e6:.2f} us; on all cores: {parallel_s * 1e6:.2f} us")
    for name, baseline_s in baseline_times_s.items():
        print(f"  {name}: {baseline_s * 1e6:.1f} us, {baseline_s / test_s:.1f}x")


def report_mds(samples: Array) -> None:
    """Time `kruskal_mds` and scikit-learn's SMACOF from the same initial layout."""
    w = np.array([ww.ww_scores(x, samples) for x in samples])
    dissimilarities = (w.max() - w) * (1 - np.eye(len(w)))
    initial_xy = ClassicalMDS(metric="precomputed").fit_transform(dissimilarities)
    ww.kruskal_mds(dissimilarities[:9, :9])  # Loads the kernels.
    kruskal_s, result = time_call(lambda: ww.kruskal_mds(dissimilarities, start=initial_xy))
    smacof_s, (smacof_xy, _) = time_call(lambda: smacof(dissimilarities, metric=False, init=initial_xy, n_init=1))
    smacof_stress = compute_stress(squareform(dissimilarities), pdist(smacof_xy))
    print(f"Kruskal map of {len(w):,}: {kruskal_s:.2f} s, stress {result.stress:.4f}")
    print(f"  scikit-learn: {smacof_s:.1f} s, {smacof_s / kruskal_s:.0f}x, stress {smacof_stress:.4f}")


def report_extraction(images: list[Pixels], method: str) -> None:
    extraction_s = measure_median_time(lambda: [ww.describe(image, method) for image in images]) / len(images)
    print(f"Descriptor extraction by {method}: {extraction_s * 1e3:.2f} ms")


def main() -> None:
    cv2.setNumThreads(1)
    images = [ww.load_image(path) for path in sorted(REAL_DATA_DIRECTORY.glob("corel1k/*/*"))]
    samples = np.stack([ww.describe(image, "blocks") for image in images])
    report_ww_test(images, samples)
    report_mds(samples)
    for method in ("look", "colour", "blocks"):
        report_extraction(images[::10], method)


if __name__ == "__main__":
    main()
