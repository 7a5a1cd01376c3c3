"""Incremental updates of a vector matrix."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from wwbrowser.core.errors import CancelledError
from wwbrowser.vectors.matrix import VectorMatrix, update_matrix


def compute_vectors(image_ids):
    return np.stack([image_ids, -image_ids], axis=1).astype(np.int16)


def build_matrix(*image_ids):
    return VectorMatrix(np.array(image_ids), compute_vectors(np.array(image_ids)))


def run_update(matrix, image_ids, on_step=lambda done, total: None):
    """Return the updated matrix, and the ids whose vectors were computed, in call order."""
    computed_ids = []

    def record_and_compute(batch):
        computed_ids.extend(batch.tolist())
        return compute_vectors(batch)

    return update_matrix(matrix, np.array(image_ids), record_and_compute, on_step), computed_ids


@pytest.mark.parametrize("count", [1, 5, 3000])
def test_update_matrix_computes_each_vector_once(count):
    image_ids = np.random.default_rng(0).permutation(count) + 1
    matrix, computed_ids = run_update(None, image_ids)
    assert_array_equal(matrix.image_ids, image_ids)
    assert_array_equal(matrix.vectors, compute_vectors(image_ids), strict=True)
    assert sorted(computed_ids) == list(range(1, count + 1))


def test_update_matrix_returns_same_object_for_same_ids():
    previous = build_matrix(3, 1, 2)
    matrix, computed_ids = run_update(previous, [3, 1, 2])
    assert matrix is previous
    assert computed_ids == []


@pytest.mark.parametrize(
    ("image_ids", "expected_ids"), [([2, 3, 1], []), ([2], []), ([9, 2, 4, 3, 7], [4, 7, 9]), ([8], [8])]
)
def test_update_matrix_computes_only_missing_ids_in_ascending_order(image_ids, expected_ids):
    matrix, computed_ids = run_update(build_matrix(3, 1, 2), image_ids)
    assert computed_ids == expected_ids
    assert_array_equal(matrix.vectors, build_matrix(*image_ids).vectors, strict=True)


def test_update_matrix_reports_missing_count_as_total():
    steps = []
    run_update(build_matrix(1, 2), [1, 2, 3, 4, 5], lambda *step: steps.append(step))
    assert steps == [(0, 3)]


def test_cancelled_update_leaves_previous_matrix_unchanged():
    def cancel(_done, _total):
        raise CancelledError

    previous = build_matrix(1, 2)
    with pytest.raises(CancelledError):
        run_update(previous, [2, 3], cancel)
    assert_array_equal(previous.vectors, build_matrix(1, 2).vectors)
