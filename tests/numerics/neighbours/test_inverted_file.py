import numpy as np

from wwbrowser.numerics.image.registration import reorient_image
from wwbrowser.numerics.neighbours.inverted_file import InvertedFile


def test_find_neighbours_returns_permuted_vectors_and_their_permutations():
    rng = np.random.default_rng(0)
    grid = np.arange(16, dtype=np.uint8).reshape(4, 4, 1)
    permutations = np.array([reorient_image(grid, orientation).ravel() for orientation in range(8)], int)
    vectors = rng.normal(size=(2000, 16)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors[1000:] = np.take_along_axis(vectors[:1000], permutations[np.arange(1000) % 8], axis=1)
    inverted_file = InvertedFile(vectors, permutations, 44, lambda: None)
    query, other, permutation, _ = inverted_file.find_neighbours(vectors, np.arange(2000), 3, 0.999, probe_count=4)
    assert np.array_equal(other, (np.arange(2000) + 1000) % 2000)
    assert np.array_equal(np.take_along_axis(vectors[other], permutations[permutation], axis=1), vectors[query])
