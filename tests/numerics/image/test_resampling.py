import numpy as np
import pytest
from PIL import Image

from wwbrowser.numerics.image.resampling import resample_image
from wwbrowser.sample_data import paint_scene


@pytest.mark.parametrize(
    ("method", "pillow_filter"), [("tent", Image.Resampling.BILINEAR), ("cubic", Image.Resampling.BICUBIC)]
)
def test_resample_image_matches_pillow(method, pillow_filter):
    pixels = paint_scene("cities", 1, 300)
    expected = np.asarray(Image.fromarray(pixels).resize((170, 90), pillow_filter))
    assert np.abs(resample_image(pixels, 90, 170, method).astype(int) - expected)[2:-2, 2:-2].max() <= 2


@pytest.mark.parametrize(("height", "width"), [(16, 16), (7, 45), (70, 3)])
def test_resample_image_with_box_filter_returns_area_means(height, width):
    pixels = np.random.default_rng(0).integers(256, size=(37, 50, 3), dtype=np.uint8)
    upsampled = pixels.repeat(height, axis=0).repeat(width, axis=1)
    expected = upsampled.reshape(height, 37, width, 50, 3).mean(axis=(1, 3))
    assert np.abs(resample_image(pixels, height, width, "box") - expected).max() < 0.51
