import pytest
from PySide6.QtCore import QRect

import wwbrowser as ww
from wwbrowser.gui.grid.cell_painter import get_button_rect, get_image_rect


def list_first_row(grid):
    return grid.find_positions(QRect(0, 0, 1, 1))


def test_rows_are_justified_and_the_query_is_larger_than_any_result(driver):
    grid = driver.page.grid
    driver.click_cell("autumn-02.jpg")
    cells = [grid.get_cell_rect(position) for position in range(59)]
    right_edges = {cell.top(): cell.right() for cell in cells}
    assert len(set(list(right_edges.values())[:-1])) == 1
    for position, cell in enumerate(cells):
        rect, image = get_image_rect(grid.model(), position, cell), grid.ranking.images.get_record(position)
        assert rect.width() / rect.height() == pytest.approx(image.width / image.height, rel=0.03)
        assert rect.width() >= cell.width() - 12
    largest_area = max(cell.width() * (cell.height() - 29) for cell in cells[:12])
    assert driver.page.header.preview.width() * driver.page.header.preview.height() > largest_area


@pytest.mark.worker_processes
def test_click_searches_in_listing_and_selects_in_results(driver, scene_directory):
    assert len(driver.grid_names) == 60
    driver.click_cell("autumn-02.jpg")
    with ww.Collection(scene_directory) as collection:
        assert driver.grid_names == [hit.path.name for hit in collection.search("autumn/autumn-02.jpg", top=None)]
    assert driver.selected_names == driver.grid_names[:1]
    third_name = driver.grid_names[2]
    driver.click_cell(third_name)
    assert (driver.query_name, driver.selected_names) == ("autumn-02.jpg", [third_name])
    assert driver.page.comparisons.comparison.images[1].name == third_name


def test_double_click_search_button_and_return_set_query(driver):
    viewport = driver.page.grid.viewport()
    driver.double_click(viewport, driver.scroll_to_cell("autumn-02.jpg").center())
    assert driver.query_name == "autumn-02.jpg"
    driver.double_click(viewport, driver.scroll_to_cell("reefs-01.jpg").center())
    assert driver.query_name == "reefs-01.jpg"
    driver.click_widget(viewport, get_button_rect(driver.scroll_to_cell("cities-03.jpg"), 0).center())
    assert driver.query_name == "cities-03.jpg"
    second_name = driver.grid_names[1]
    driver.press_keys("Right", "Return")
    assert driver.query_name == second_name


def test_history_navigation_restores_scroll_offset_and_selection(driver):
    scroll_bar = driver.page.grid.verticalScrollBar()
    driver.scroll_to_cell("winter-05.jpg")
    listing_offset = scroll_bar.value()
    assert listing_offset > 0
    driver.click_cell("winter-05.jpg")
    assert scroll_bar.value() == 0
    driver.press_keys("End")
    selected_names = driver.selected_names
    driver.press_keys("Return", "Alt+Left")
    assert (driver.query_name, driver.selected_names) == ("winter-05.jpg", selected_names)
    assert scroll_bar.value() == scroll_bar.maximum()
    driver.press_keys("Alt+Left")
    assert (driver.query_name, scroll_bar.value()) == (None, listing_offset)
    driver.press_keys("Alt+Right")
    assert driver.query_name == "winter-05.jpg"
    driver.press_keys("Esc")
    assert (driver.query_name, len(driver.grid_names), driver.selected_names) == (None, 60, ["winter-05.jpg"])


def test_keys_move_and_extend_selection_and_resize_cells(driver):
    column_count = len(list_first_row(driver.page.grid))
    driver.press_keys("Right", "Down")
    assert driver.selected_names == [driver.grid_names[column_count]]
    driver.press_keys("Shift+Right", "Shift+Right")
    assert driver.selected_names == driver.grid_names[column_count : column_count + 3]
    assert len(driver.page.selection.image_ids) == 3
    driver.press_keys("Ctrl+-", "Ctrl+-")
    assert len(list_first_row(driver.page.grid)) > column_count
