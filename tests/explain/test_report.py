import numpy as np
from scipy.stats import percentileofscore
from support.image_factory import make_random_image

import wwbrowser as ww
from wwbrowser.descriptors.registry import get_method
from wwbrowser.explain.diagrams import Step
from wwbrowser.explain.report import create_report


def create_pair_report(a, b, method=None):
    comparison = ww.compare(a, b, method)
    return create_report(comparison, comparison.explanations[0])


def paint_halves(top, bottom, seed):
    pixels = np.repeat([top, bottom], 60, axis=0)[:, None] + np.random.default_rng(seed).normal(0, 12, (120, 180, 3))
    return pixels.clip(0, 255).astype(np.uint8)


def test_sentence_names_the_shared_and_the_unshared_colours():
    blue, green, red = (60, 120, 220), (40, 150, 50), (210, 30, 30)
    sentence = create_pair_report(paint_halves(blue, green, 0), paint_halves(blue, red, 1)).sentence
    assert sentence.startswith("The blue parts match")
    assert sentence.endswith("but the first’s green and the second’s red parts do not.")


def test_plane_of_a_feature_tree_is_grown_anew_and_says_so():
    report = create_pair_report(make_random_image(0), make_random_image(1))
    plane, unfolded = report.diagrams
    assert np.array_equal(plane.tree.result.edges, ww.ww_test(plane.xy[:60], plane.xy[60:]).edges)
    assert plane.title.startswith("Red and green alone")
    assert report.select_diagrams(Step.COUNT, 2) == [unfolded]
    assert len(unfolded.list_piece_nodes()) == report.explanation.result.runs


def test_standing_is_the_percentile_among_the_collections_pairs(indexed_collection, scene_directory):
    samples = np.array([ww.describe(path) for path in sorted(scene_directory.rglob("*.jpg"))])
    scores = np.concatenate([ww.ww_scores(samples[index], samples[:index]) for index in range(1, 60)])
    indexed_collection.update("blocks")
    for score in np.quantile(scores, [0.2, 0.6, 0.95]) + 1e-3:
        standing = indexed_collection.service.rank_pair(get_method("blocks"), score)
        assert abs(100 * standing.fraction - percentileofscore(scores, score)) < 0.5
