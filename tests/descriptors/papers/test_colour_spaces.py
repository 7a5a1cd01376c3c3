import colorsys

import cv2
import numpy as np
from support.descriptor_helpers import make_noise_pixels

from wwbrowser.descriptors.papers.colour_spaces import convert_to_hsv_cone, convert_to_lab


def test_convert_to_lab_matches_opencv():
    pixels = make_noise_pixels(40, 40)
    # OpenCV interpolates in a lookup table, with an error of a few tenths.
    expected = cv2.cvtColor((pixels / 255).astype(np.float32), cv2.COLOR_RGB2Lab)
    np.testing.assert_allclose(convert_to_lab(pixels), expected, atol=0.5)


def test_convert_to_lab_maps_white_and_black_to_ends_of_lightness_axis():
    pixels = np.array([[255] * 3, [0] * 3], np.uint8)
    np.testing.assert_allclose(convert_to_lab(pixels), [[100, 0, 0], [0, 0, 0]], atol=1e-3)


def test_convert_to_hsv_cone_matches_colorsys():
    edge_cases = np.array([[0, 0, 0], [9, 9, 9], [255, 255, 0], [7, 80, 80]], np.uint8)
    pixels = np.vstack([make_noise_pixels(300), edge_cases])
    hue, saturation, value = np.array([colorsys.rgb_to_hsv(*pixel) for pixel in pixels.tolist()]).T
    chroma = saturation * value * np.exp(2j * np.pi * hue)
    expected = np.column_stack([chroma.real, chroma.imag, value])
    np.testing.assert_allclose(convert_to_hsv_cone(pixels), expected, atol=1e-3)


def test_convert_to_hsv_cone_is_continuous_at_zero_hue():
    above_zero, below_zero = convert_to_hsv_cone(np.array([[255, 2, 0], [255, 0, 2]], np.uint8))
    assert np.linalg.norm(above_zero - below_zero) < 5
