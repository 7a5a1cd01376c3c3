import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from wwbrowser.numerics.embedding.neighbour_refinement import refine_layout


def test_overlapping_classes_separate_and_keep_their_arrangement():
    rng = np.random.default_rng(0)
    labels, centres = rng.integers(20, size=800), rng.normal(size=(20, 2)) * 0.7
    xy = centres[labels] + rng.normal(size=(800, 2)) * 0.2
    neighbours = np.array([rng.choice(np.flatnonzero(labels == label), 12, replace=False) for label in labels])
    refined = refine_layout(xy, [(neighbours, 1.0)])
    before, after = ((labels[KDTree(p).query(p, 11)[1][:, 1:]] == labels[:, None]).mean() for p in (xy, refined))
    assert before < 0.6 < 0.9 < after
    assert np.corrcoef(pdist(xy), pdist(refined))[0, 1] > 0.8
