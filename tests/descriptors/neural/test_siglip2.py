"""The method `semantic`, with the real model."""

import shutil

import numpy as np
import pytest

import wwbrowser as ww
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.explain.heat_map import compute_heat_map
from wwbrowser.imaging import resize_pixels
from wwbrowser.search.query import TextQuery
from wwbrowser.search.query_image import load_external_image

pytestmark = pytest.mark.usefixtures("real_models")


@pytest.mark.worker_processes
def test_words_and_examples_find_their_class_in_any_language(real_data_directory, tmp_path):
    for class_name in ("panda", "laptop", "schooner"):
        (tmp_path / class_name).mkdir()
        for path in sorted((real_data_directory / "things" / class_name).iterdir())[:3]:
            shutil.copy(path, tmp_path / class_name)
    with ww.Collection(tmp_path) as collection:
        for text, class_name in {"a panda": "panda", "ноутбук": "laptop", "Segelschiff": "schooner"}.items():
            hits = collection.search(text=text)
            assert [hit.path.parent.name for hit in hits] == [class_name] * 3
            assert {hit.path.parent.name for hit in collection.search(hits[0].path, 2, method="semantic")} == {
                class_name
            }
        assert not collection.search(text="a plate of spaghetti")


def test_heat_map_is_hottest_on_named_object(real_data_directory):
    paths = [min((real_data_directory / "things" / name).iterdir()) for name in ("panda", "laptop")]
    image = load_external_image(np.hstack([resize_pixels(ww.load_image(path), 160, 200) for path in paths]))
    for side, text in enumerate(("panda", "laptop")):
        heat = compute_heat_map(TextQuery(methods=parse_methods(None), text=text), image).heat
        means = [half.mean() for half in np.hsplit(heat, 2)]
        assert means[side] > 3 * means[1 - side]
