import numpy as np
from matplotlib.path import Path

from wwbrowser.numerics.geometry.point_in_polygon import is_inside_polygon


def test_is_inside_polygon_matches_matplotlib():
    rng = np.random.default_rng(0)
    angles = np.sort(rng.uniform(0, 2 * np.pi, 30))
    vertices = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(0.2, 1, (30, 1))
    points = rng.uniform(-1, 1, (2000, 2))
    assert np.array_equal(is_inside_polygon(points, vertices), Path(vertices).contains_points(points))
