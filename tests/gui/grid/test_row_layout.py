import numpy as np
import pytest

from wwbrowser.gui.grid.row_layout import CellShapes, RowLayout


@pytest.mark.parametrize("seed", range(8))
def test_rows_tile_the_width_and_sections_start_rows(seed):
    rng = np.random.default_rng(seed)
    aspects, width_px = rng.uniform(0.6, 2.6, 200), int(rng.integers(100, 2000))
    section_starts = np.unique(np.r_[0, rng.integers(200, size=4)])
    layout = RowLayout(CellShapes(aspects, 120, (10, 30)), width_px, section_starts, 32, 0)
    boxes = [layout.get_cell_box(position) for position in range(200)]
    for position, (left, top, width, height) in enumerate(boxes):
        assert position in layout.find_row(top + height // 2)
        assert (width - 10) / (height - 30) == pytest.approx(aspects[position], rel=0.04)
        if position + 1 in (*section_starts, 200):
            assert left + width <= width_px
            assert position == 199 or boxes[position + 1][:2] == (0, top + height + 32)
        else:
            assert boxes[position + 1][:2] == ((0, top + height) if left + width == width_px else (left + width, top))
    assert layout.height_px == boxes[-1][1] + boxes[-1][3]
