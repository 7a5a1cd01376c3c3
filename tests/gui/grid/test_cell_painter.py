from PySide6.QtCore import Qt

from wwbrowser.gui.grid.cell_painter import format_cell_score


def test_score_label_agrees_between_cell_tooltip_and_explanation(driver):
    driver.click_cell("reefs-01.jpg")
    model, labels = driver.page.grid.model(), set()
    for position in (0, 3, 4, 5, 6, 8, 58):
        driver.click_cell(driver.grid_names[position])
        label = driver.page.tree_panel.pair_views[0].sentence_label.text().partition(":")[0]
        assert label == driver.page.comparisons.comparison.label
        assert f"{label}:" in model.index(position).data(Qt.ItemDataRole.ToolTipRole)
        assert format_cell_score(driver.page.grid.ranking, position).startswith("weak") == label.startswith("Weak")
        labels.add(label)
    assert len(labels) > 2
