import numpy as np
import pytest
from PIL import Image

from wwbrowser.sample_data import SCENE_KINDS, paint_scene


def test_scene_kinds_are_twelve_distinct_directory_names():
    assert len(set(SCENE_KINDS)) == 12
    for kind in SCENE_KINDS:
        assert kind.isalpha()
        assert kind.islower()


@pytest.mark.parametrize("kind", SCENE_KINDS)
def test_paint_scene_is_deterministic(kind):
    assert np.array_equal(paint_scene(kind, 3, 96), paint_scene(kind, 3, 96))


@pytest.mark.parametrize("kind", SCENE_KINDS)
def test_paint_scene_returns_distinct_images_with_one_portrait_in_five(kind):
    images = [paint_scene(kind, index, 96) for index in range(5)]
    assert sorted(image.shape for image in images) == [(64, 96, 3)] * 4 + [(96, 64, 3)]
    assert [image.dtype for image in images] == [np.uint8] * 5
    assert len({image.tobytes() for image in images}) == 5


@pytest.mark.parametrize("kind", SCENE_KINDS)
def test_paint_scene_composition_is_independent_of_resolution(kind):
    small, large = (Image.fromarray(paint_scene(kind, 1, 24 * scale)).reduce(scale) for scale in (4, 16))
    assert np.abs(np.asarray(small, float) - np.asarray(large, float)).mean() < 5


def test_nearest_neighbour_by_colour_predicts_scene_kind():
    images = [Image.fromarray(paint_scene(kind, index, 48)) for kind in SCENE_KINDS for index in range(12)]
    band_colours = np.array([np.asarray(image.resize((1, 4)), float).ravel() for image in images])
    distances = np.linalg.norm(band_colours[:, None] - band_colours, axis=-1)
    np.fill_diagonal(distances, np.inf)
    labels = np.repeat(SCENE_KINDS, 12)
    assert np.mean(labels[distances.argmin(axis=1)] == labels) > 0.7


@pytest.mark.parametrize(
    ("kind", "index", "long_side_px", "message"),
    [("moons", 0, 96, "unknown kind 'moons'"), ("reefs", -1, 96, "index=-1"), ("reefs", 0, 0, "long_side_px=0")],
)
def test_paint_scene_rejects_invalid_arguments(kind, index, long_side_px, message):
    with pytest.raises(ValueError, match=message):
        paint_scene(kind, index, long_side_px)
