import numpy as np
import pytest

import wwbrowser as ww


def test_mosaic_tiles_centre_crops_in_orientation_of_map(indexed_collection, tmp_path):
    layout_map = indexed_collection.map(layout="mosaic")
    # Mosaic rows increase downwards, and the map's y increases upwards.
    assert np.corrcoef(layout_map.xy[:, 1], indexed_collection.map().xy[:, 1])[0, 1] < -0.5
    ww.save(layout_map, tmp_path / "mosaic.png")
    mosaic = ww.load_image(tmp_path / "mosaic.png")
    assert mosaic.shape == (7 * 160, 9 * 160, 3)
    cell_colours = mosaic.reshape(7, 160, 9, 160, 3).mean(axis=(1, 3))
    for path, (column, row) in zip(layout_map.paths, layout_map.xy.astype(int), strict=True):
        pixels = ww.load_image(path)
        size_px = min(pixels.shape[:2])
        top, left = (np.array(pixels.shape[:2]) - size_px) // 2
        expected = pixels[top : top + size_px, left : left + size_px].mean(axis=(0, 1))
        assert cell_colours[row, column] == pytest.approx(expected, abs=3)
