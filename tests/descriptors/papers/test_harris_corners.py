import numpy as np
from support.descriptor_helpers import trace_point_centres

from wwbrowser.descriptors.registry import get_method


def test_salient_points_detect_corners_without_intensity_contrast():
    pixels = np.full((60, 80, 3), (200, 50, 100), np.uint8)
    pixels[20:40, 30:60] = 50, 200, 100
    positions = np.column_stack(trace_point_centres(get_method("salient:count=5"), pixels))[:4]
    for corner in [(20, 30), (20, 59), (39, 30), (39, 59)]:
        assert np.abs(positions - corner).max(axis=1).min() <= 2


def test_salient_points_cover_all_quadrants_of_image_without_corners():
    y, x = trace_point_centres(get_method("salient"), np.zeros((60, 80, 3), np.uint8))
    assert np.bincount(y // 30 * 2 + x // 40, minlength=4).min() >= 12
