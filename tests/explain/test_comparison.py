import shutil

import numpy as np
import pytest

import wwbrowser as ww
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.explain.comparison import compare_match
from wwbrowser.search.palettes import render_palette
from wwbrowser.search.query import ImageQuery, ListQuery, OutlierQuery, PaletteQuery, RegionQuery
from wwbrowser.search.ranking import rank_images

DESERT, REEF = "deserts/deserts-01.jpg", "reefs/reefs-01.jpg"
DEFAULT_METHODS = parse_methods(None)


@pytest.mark.parametrize("method", ["look", "colour", "texture", "2*colour+texture", "blocks", "hist-chi2"])
def test_compare_agrees_with_search_hits(indexed_collection, scene_directory, method):
    hits = indexed_collection.search(REEF, 15, method=method)
    assert len(hits) == 15
    for hit in hits:
        comparison = ww.compare(scene_directory / REEF, hit.path, method)
        assert (hit.score, hit.w, hit.pvalue) == pytest.approx((comparison.score, comparison.w, comparison.pvalue))
        assert hit.label == comparison.label


def test_compare_match_uses_nearest_positive_example(indexed_collection):
    context = indexed_collection.service.context
    desert, reef, match = map(context.load_image, (DESERT, REEF, "reefs/reefs-02.jpg"))
    positive_query = ImageQuery(image=desert, methods=DEFAULT_METHODS, more=(reef,))
    negative_query = ImageQuery(image=desert, methods=DEFAULT_METHODS, less=(reef,))
    assert compare_match(context, positive_query, match).images == (reef, match)
    assert compare_match(context, negative_query, match).images == (desert, match)


def test_image_of_a_listing_is_compared_with_its_closest(indexed_collection):
    context = indexed_collection.service.context
    comparison = compare_match(context, ListQuery(methods=DEFAULT_METHODS), image := context.load_image(REEF))
    closest_hit = max(indexed_collection.search(REEF, None), key=lambda hit: hit.w)
    assert (comparison.images[0], comparison.w) == (image, closest_hit.w)


def test_compare_match_uses_rendered_palette_and_colour_method(indexed_collection):
    context = indexed_collection.service.context
    query = PaletteQuery(methods=parse_methods("texture"), palette=((0xFFFFFF, 0.75), (0xC0392B, 0.25)))
    ranking = rank_images(context, query)
    comparison = compare_match(context, query, context.load_indexed_image(ranking.image_ids[0]))
    assert query.scoring_methods.spec == comparison.methods.spec == "colour"
    assert comparison.w == pytest.approx(ranking.raw_scores[0])
    assert np.array_equal(comparison.images[0].pixels, render_palette(query.palette))


def test_compare_match_uses_ranked_area_of_region_query(indexed_collection):
    context = indexed_collection.service.context
    image = context.load_image("deserts/deserts-02.jpg")
    query = RegionQuery(image=image, methods=DEFAULT_METHODS, region=(0.25, 0.3, 0.75, 0.9))
    ranking = rank_images(context, query)
    for index in range(3):
        comparison = compare_match(context, query, context.load_indexed_image(ranking.image_ids[index]))
        assert comparison.area == pytest.approx(ranking.areas[index])
        assert (comparison.w, comparison.score) == pytest.approx((ranking.raw_scores[index], ranking.scores[index]))


@pytest.mark.parametrize(("within", "expected_directory"), [("collection", "reefs"), ("subfolder", "deserts")])
def test_compare_match_uses_nearest_neighbour_of_outlier(scene_directory, tmp_path, within, expected_directory):
    directory = shutil.copytree(scene_directory, tmp_path / "images")
    (directory / REEF).rename(directory / "deserts/misfiled.jpg")
    with ww.Collection(directory) as collection:
        collection.update()
        context, query = collection.service.context, OutlierQuery(methods=DEFAULT_METHODS, within=within)
        ranking, image = rank_images(context, query), context.load_image("deserts/misfiled.jpg")
        comparison = compare_match(context, query, image)
    assert comparison.images[0].path.parent.name == expected_directory
    assert comparison.w == pytest.approx(ranking.raw_scores[ranking.find_index(image.image_id)], abs=1e-5)
