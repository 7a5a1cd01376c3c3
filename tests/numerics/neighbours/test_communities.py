import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from wwbrowser.numerics.neighbours.communities import find_communities


def create_planted_graph(labels, rng):
    upper = np.triu(rng.random((len(labels),) * 2) < np.where(labels[:, None] == labels, 0.5, 0.01), 1)
    return sparse.csr_array((upper | upper.T).astype(float))


@pytest.mark.parametrize("seed", range(5))
def test_planted_partition_is_recovered(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(8, size=300)
    assert adjusted_rand_score(labels, find_communities(create_planted_graph(labels, rng), labels * 0, 1)) == 1


def test_communities_stay_within_their_parents():
    rng = np.random.default_rng(0)
    labels, parents = rng.integers(3, size=240), rng.integers(2, size=240)
    communities = find_communities(create_planted_graph(labels, rng), parents, 1)
    assert adjusted_rand_score(2 * labels + parents, communities) == 1
