import pytest

from wwbrowser.gui.grid.cell_painter import get_button_rect
from wwbrowser.gui.query_bar.chips import Chip


def list_chips(driver):
    return [chip for chip in driver.page.chips.findChildren(Chip) if chip.isVisible()]


def click_more_like_button(driver, name):
    driver.click_widget(driver.page.grid.viewport(), get_button_rect(driver.scroll_to_cell(name), 2).center())


def test_drag_on_query_preview_adds_removable_region(driver):
    driver.click_cell("balloons-01.jpg")
    preview = driver.page.header.preview
    rect = preview.get_region_rect(0.1, 0.2, 0.6, 0.8)
    driver.drag_mouse(preview, rect.topLeft(), rect.center(), rect.bottomRight())
    assert driver.search.query.region == pytest.approx((0.1, 0.2, 0.6, 0.8), abs=0.02)
    assert len(driver.search.ranking.areas) == len(driver.grid_names)
    assert driver.page.tree_panel.report.explanation
    driver.click_widget(list_chips(driver)[0].remove_button)
    assert driver.search.ranking.areas is None


def test_feedback_images_become_removable_chips(driver):
    driver.click_cell("beaches-01.jpg")
    original_names = driver.grid_names
    click_more_like_button(driver, "cities-01.jpg")
    assert driver.grid_names.index("cities-02.jpg") < original_names.index("cities-02.jpg")
    driver.press_keys("L")
    assert [chip.label.text() for chip in list_chips(driver)] == ["More like", "Less like"]
    for _ in range(2):
        driver.click_widget(list_chips(driver)[0].remove_button)
    assert driver.grid_names == original_names
    assert not driver.page.chips.isVisible()


def test_palette_query_accepts_feedback(driver):
    driver.press_keys("Ctrl+K")
    original_names = driver.grid_names
    click_more_like_button(driver, "forests-01.jpg")
    assert len(list_chips(driver)) == 1
    assert driver.grid_names.index("forests-02.jpg") < original_names.index("forests-02.jpg")
