from pathlib import Path

import numpy as np
import pytest
from support.image_factory import make_flat_image

from wwbrowser import InputError
from wwbrowser.search.query_parsing import parse_filter_options

QUERY = "reefs/reefs-01.jpg"


@pytest.mark.parametrize("options", [{"min_megapixels": -1}, {"max_megapixels": np.nan}, {"taken_from": 2020}])
def test_parse_filter_options_rejects_invalid_values(options):
    with pytest.raises(InputError):
        parse_filter_options(Path(), options)


@pytest.mark.parametrize("box", [(0, 0, 1), (0.5, 0, 0.5, 1), (0, 0, 40, 30), (0, 0, 1, np.nan), "left", 3])
def test_search_rejects_invalid_region(indexed_collection, box):
    with pytest.raises(InputError, match="region"):
        indexed_collection.search(QUERY, region=box)


def test_search_rejects_region_without_image(indexed_collection):
    with pytest.raises(InputError, match="region"):
        indexed_collection.search(colours="f00", region=(0.25, 0.3, 0.75, 0.9))


def test_search_rejects_image_with_colours(indexed_collection):
    with pytest.raises(InputError, match="not both"):
        indexed_collection.search(make_flat_image(0), colours="fff")


def test_search_rejects_negative_example_alone(indexed_collection):
    with pytest.raises(InputError, match="Less like this"):
        indexed_collection.search(less=[QUERY])


def test_positive_example_alone_equals_image_query(indexed_collection):
    hits = indexed_collection.search(more=[QUERY])
    assert len(hits) == 20
    assert hits == indexed_collection.search(QUERY)
