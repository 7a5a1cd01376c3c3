import numpy as np
import pytest

from wwbrowser.numerics.neighbours.top_k import compute_dot_products, find_nearest_vectors


@pytest.fixture
def vectors():
    return np.random.default_rng(0).integers(-3, 4, size=(1500, 256), dtype=np.int8)


def test_compute_dot_products_matches_numpy(vectors):
    assert np.array_equal(compute_dot_products(vectors, vectors[7]), vectors.astype(int) @ vectors[7].astype(int))


def test_find_nearest_vectors_matches_stable_argsort(vectors):
    products = vectors.astype(int) @ vectors.astype(int).T
    np.fill_diagonal(products, -(10**6))
    expected = np.argsort(-products, axis=1, kind="stable")[:, :20]
    assert np.array_equal(np.sort(find_nearest_vectors(vectors, np.arange(1500), 20)), np.sort(expected))
