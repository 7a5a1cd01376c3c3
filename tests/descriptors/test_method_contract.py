"""The invariants of every method from the papers, and of every histogram baseline."""

import pickle
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from wwbrowser.core.errors import InputError
from wwbrowser.descriptors.base import MethodFamily, PointSetMethod
from wwbrowser.descriptors.registry import METHODS, get_method
from wwbrowser.imaging import downscale_pixels

METHOD_NAMES = [name for name, method in METHODS.items() if method.family is not MethodFamily.INDEXED]
POINT_SET_NAMES = [name for name in METHOD_NAMES if issubclass(METHODS[name], PointSetMethod)]
POINT_SET_SPECS = [f"{name}:space={space}" for name in POINT_SET_NAMES for space in ("rgb", "lab", "hsv")]
HISTOGRAM_SPECS = [
    f"{name}:{overrides}"
    for name in METHOD_NAMES
    if name not in POINT_SET_NAMES
    for overrides in ("", "across=3,down=2,bins=7", "channels=separate,across=2")
]


def make_quantized_noise(height, width, seed=0, level_count=256):
    values = np.random.default_rng(seed).integers(level_count, size=(height, width, 3))
    return (values * 255 // max(level_count - 1, 1)).astype(np.uint8)


@pytest.mark.parametrize("spec", POINT_SET_SPECS + HISTOGRAM_SPECS)
@settings(max_examples=6, deadline=None, derandomize=True, database=None)
@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([1, 2, 256]))
@example(1, 1, 256)
@example(1, 384, 256)
@example(384, 1, 2)
def test_method_extracts_packs_and_scores_any_image(spec, height, width, level_count):
    method, pixels = get_method(spec), make_quantized_noise(height, width, 1, level_count)
    pixels.flags.writeable = False
    descriptor, other = method.extract_descriptor(pixels), method.extract_descriptor(make_quantized_noise(30, 20))
    assert descriptor.dtype == method.dtype
    assert descriptor.shape[1] == method.column_count
    np.testing.assert_array_equal(method.extract_descriptor(np.asfortranarray(pixels)), descriptor)
    unpacked = method.unpack_descriptor(method.pack_descriptor(descriptor))
    np.testing.assert_array_equal(unpacked, descriptor)
    batch = method.stack_descriptors([other, unpacked, other])
    scores = method.compute_raw_scores(unpacked, batch)
    assert scores.shape == (3,)
    assert np.isfinite(scores).all()
    np.testing.assert_array_equal(method.compute_raw_scores(unpacked, batch[1:]), scores[1:])
    if method.is_symmetric:
        assert method.compute_raw_scores(other, batch)[1] == pytest.approx(scores[0])
    if isinstance(method, PointSetMethod):
        assert descriptor.shape == other.shape
        thumbnail = downscale_pixels(pixels, 24)
        provenance = method.trace_points(unpacked, thumbnail)
        assert provenance.coordinates.shape == (len(descriptor), len(method.axis_names))
        assert provenance.boxes.shape == (len(descriptor), 4)
        assert provenance.boxes.min() >= 0
        assert provenance.boxes.max() <= 1
        assert set(provenance.point_types) == set(range(len(method.point_types)))
        assert provenance.excluded_mask is None or provenance.excluded_mask.shape == thumbnail.shape[:2]


@pytest.mark.parametrize("spec", POINT_SET_SPECS + HISTOGRAM_SPECS)
def test_similar_image_scores_above_dissimilar_image(spec):
    def extract_tinted_noise(seed, channel):
        divisors = np.where(np.arange(3) == channel, 1, 4).astype(np.uint8)
        return method.extract_descriptor(make_quantized_noise(48, 64, seed) // divisors)

    method = get_method(spec)
    batch = method.stack_descriptors([extract_tinted_noise(2, channel=0), extract_tinted_noise(3, channel=2)])
    similar_score, dissimilar_score = method.compute_raw_scores(extract_tinted_noise(1, channel=0), batch)
    assert similar_score > dissimilar_score


@pytest.mark.parametrize("spec", POINT_SET_SPECS)
def test_axis_names_have_distinct_initials(spec):
    assert len({name[0].lower() for name in get_method(spec).axis_names}) == 3


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        pytest.param(name, setting, id=f"{name}:{setting.name}")
        for name in METHOD_NAMES
        for setting in fields(METHODS[name])
    ],
)
def test_setting_is_validated_and_round_trips_through_spec_and_pickle(name, setting):
    bounds, choices = setting.metadata["bounds"], setting.metadata["choices"]
    assert bounds or choices
    for value in bounds or choices:
        method = get_method(f"{name}:{setting.name}={value}")
        assert get_method(method.spec) == method
        assert pickle.loads(pickle.dumps(method)) == method
        assert len(method.extract_descriptor(make_quantized_noise(9, 7))) > 0
    with pytest.raises(InputError, match=setting.name):
        get_method(f"{name}:{setting.name}={bounds[1] + 1 if bounds else 'other'}")
