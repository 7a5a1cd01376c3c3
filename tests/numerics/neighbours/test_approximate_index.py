import numpy as np

from wwbrowser.numerics.neighbours.approximate_index import ApproximateIndex


def test_finds_nearly_all_of_the_largest_products_and_not_the_query():
    rng = np.random.default_rng(0)
    vectors = (rng.normal(size=(6000, 6)) @ rng.normal(size=(6, 64)) * 12).clip(-127, 127).astype(np.int8)
    rows = np.arange(0, 6000, 60)
    found = ApproximateIndex(vectors, lambda: None).find_nearest_vectors(rows, 20)
    products = vectors[rows].astype(int) @ vectors.astype(int).T
    products[np.arange(len(rows)), rows] = -(10**9)
    assert (np.take_along_axis(products, found, 1) >= np.sort(products)[:, [-20]]).mean() > 0.98
    assert not (found == rows[:, None]).any()
