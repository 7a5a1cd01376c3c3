import numpy as np

from wwbrowser.descriptors.tiny_image import convert_from_opponent, convert_to_opponent


def test_opponent_round_trip_error_is_at_most_two_levels():
    pixels = np.random.default_rng(0).integers(256, size=(50, 50, 3), dtype=np.uint8)
    assert np.abs(convert_from_opponent(convert_to_opponent(pixels)) - pixels.astype(int)).max() <= 2
