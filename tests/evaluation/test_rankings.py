import shutil

import numpy as np
import pytest

import wwbrowser as ww
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.evaluation.rankings import iterate_rankings, rank_by_score_matrix, rank_by_search
from wwbrowser.evaluation.split import split_snapshot


@pytest.mark.parametrize("held_out_count", [None, 2])
def test_rank_by_score_matrix_matches_rank_by_search_for_any_batch_size(image_directory, held_out_count):
    shutil.copy(image_directory / "reefs" / "reefs-01.jpg", image_directory / "deserts" / "copy.jpg")
    # Two blocks produce many tied scores.
    methods = parse_methods("blocks:count=2")
    with ww.Collection(image_directory) as collection:
        collection.update(methods)
        context = collection.service.load_context()
        split = split_snapshot(context.snapshot, held_out_count)
        arguments = context, methods, split, lambda _: None
        expected = list(rank_by_search(*arguments))
        np.testing.assert_array_equal(list(iterate_rankings(*arguments)), expected)
        for max_matrix_size in (1000, 50):
            np.testing.assert_array_equal(list(rank_by_score_matrix(*arguments, max_matrix_size)), expected)
    assert len(expected) == (6 if held_out_count else 16)
    for query_row, ranked_rows in zip(split.query_rows, expected, strict=True):
        assert len(ranked_rows) == (10 if held_out_count else 15)
        assert set(ranked_rows).isdisjoint(split.query_rows if held_out_count else [query_row])
