import numpy as np
import pytest

import wwbrowser as ww
from wwbrowser.search.palettes import palette_of


def test_extracted_palette_retrieves_its_image(indexed_collection, scene_directory):
    paths = sorted(scene_directory.glob("*/*-01.jpg"))
    assert len(paths) == 12
    for path in paths:
        assert path in [hit.path for hit in indexed_collection.search(colours=palette_of(ww.load_image(path)), top=3)]


@pytest.mark.parametrize(("colour", "channel"), [("ff0000", 0), ("00c000", 1), ("0060ff", 2)])
def test_saturated_colour_retrieves_images_with_same_dominant_channel(indexed_collection, colour, channel):
    hits = indexed_collection.search(colours=colour, top=2)
    assert [ww.load_image(hit.path).mean(axis=(0, 1)).argmax() for hit in hits] == [channel] * 2


def test_colour_weights_change_ranking(indexed_collection):
    def compute_mean_level(colours):
        return np.mean([ww.load_image(hit.path).mean() for hit in indexed_collection.search(colours=colours, top=3)])

    assert compute_mean_level("eee:5 123") > compute_mean_level("eee 123:5") + 40


def test_shortlist_matches_exhaustive_search(indexed_collection, small_shortlist):
    hits = indexed_collection.search(colours="d84 246", top=3)
    assert len(hits) == 3
    assert hits == indexed_collection.search(colours="d84 246", top=3, exact=True)
