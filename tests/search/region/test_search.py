from dataclasses import replace

import numpy as np
import pytest
from support.image_factory import make_flat_image

import wwbrowser as ww
from wwbrowser.search.region.search import load_region

FULL_BOX, CROP_BOX = (0, 0, 1, 1), (0.25, 0.3, 0.75, 0.9)
SOURCE = "deserts/deserts-02.jpg"


def load_crop(path, box):
    pixels = ww.load_image(path)
    left, top, right, bottom = np.round(np.multiply(box, 2 * pixels.shape[1::-1])).astype(int)
    return pixels[top:bottom, left:right]


def test_crop_retrieves_its_source_image_and_box(indexed_collection, scene_directory):
    rng, correct_count = np.random.default_rng(0), 0
    for path in sorted(scene_directory.glob("*/*-01.jpg")):
        size = rng.uniform(0.4, 0.7, 2)
        corner = rng.uniform(0, 1 - size)
        box = np.r_[corner, corner + size]
        (hit,) = indexed_collection.search(load_crop(path, box), 1, region=FULL_BOX)
        correct_count += hit.path == path and np.allclose(hit.area, box, atol=0.04)
    assert correct_count >= 11


@pytest.mark.parametrize("method", ["look", "colour", "texture", "look+colour"])
def test_indexed_methods_return_valid_areas_and_descending_scores(indexed_collection, scene_directory, method):
    crop = load_crop(scene_directory / SOURCE, CROP_BOX)
    hits = indexed_collection.search(crop, None, method=method, region=FULL_BOX)
    areas, scores = np.array([hit.area for hit in hits]), [hit.score for hit in hits]
    assert len(hits) == 60
    assert hits[0].path == scene_directory / SOURCE
    assert scores[:10] == sorted(scores, reverse=True)[:10]
    assert 0 <= areas.min() <= areas.max() <= 1
    assert (areas[:, :2] < areas[:, 2:]).all()


def test_region_of_indexed_image_retrieves_its_class_but_not_itself(indexed_collection, scene_directory):
    hits = indexed_collection.search(SOURCE, 3, region=CROP_BOX)
    assert [hit.path.parent.name for hit in hits] == ["deserts"] * 3
    assert scene_directory / SOURCE not in [hit.path for hit in hits]


def test_shortlist_keeps_source_image_and_respects_filters(indexed_collection, scene_directory, small_shortlist):
    crop = load_crop(scene_directory / SOURCE, CROP_BOX)
    assert indexed_collection.search(crop, 3, region=FULL_BOX)[0].path == scene_directory / SOURCE
    hits = indexed_collection.search(crop, 3, region=FULL_BOX, subfolder="reefs")
    assert [hit.path.parent.name for hit in hits] == ["reefs"] * 3
    assert indexed_collection.search(crop, region=FULL_BOX, name="absent") == []


@pytest.mark.parametrize("box", [(0, 0, 1, 0.001), (0.999, 0, 1, 1), (0.5, 0.5, 0.5001, 0.5001)])
def test_subpixel_regions_return_hits(indexed_collection, box):
    assert len(indexed_collection.search(SOURCE, 2, region=box)) == 2
    assert len(indexed_collection.search(make_flat_image(9), 2, region=box)) == 2


def test_region_search_rejects_method_without_embeddings(indexed_collection):
    with pytest.raises(ww.InputError, match="blocks cannot search for a region"):
        indexed_collection.search(SOURCE, method="blocks", region=CROP_BOX)


def test_load_region_falls_back_to_thumbnail_for_missing_file(indexed_collection, tmp_path):
    image, read_image = indexed_collection.service.context.load_image(SOURCE), indexed_collection.service.read_image
    file_crop = load_region(read_image, image, CROP_BOX).pixels
    thumbnail_crop = load_region(read_image, replace(image, path=tmp_path / "missing.jpg"), CROP_BOX).pixels
    assert 0 < abs(file_crop.astype(int) - thumbnail_crop).mean() < 12
