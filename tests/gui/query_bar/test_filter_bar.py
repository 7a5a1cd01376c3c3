from PySide6.QtCore import Qt

from wwbrowser.search.filters import DateFilter, SizeFilter


def test_name_directory_and_date_filters_restrict_grid_until_bar_closes(driver):
    filter_bar, toggle_button = driver.page.filter_bar, driver.page.toolbar.buttons["filters"]
    driver.press_keys("Ctrl+F")
    driver.qtbot.keyClicks(filter_bar.name_edit, "REEF -0")
    driver.wait_until_idle()
    assert len(driver.grid_names) == 5
    assert "55 hidden" in driver.page.header.summary_label.text()

    driver.click_widget(toggle_button)
    driver.click_widget(filter_bar.reset_button)
    driver.qtbot.keyClicks(filter_bar.directory_box, "wi")
    driver.wait_until_idle()
    assert driver.grid_names == [f"winter-0{index}.jpg" for index in range(1, 6)]

    driver.qtbot.keyClicks(filter_bar.date_edits[1], "1999")
    driver.qtbot.keyClick(filter_bar.date_edits[1], Qt.Key.Key_Return)
    driver.wait_until_idle()
    assert driver.search.query.find_filter(DateFilter).last_day.year == 1999
    assert "filters" in driver.page.grid.get_placeholder_text()

    driver.click_widget(toggle_button)
    assert len(driver.grid_names) == 60


def test_escape_clears_name_filter_before_query(driver):
    driver.click_cell("reefs-01.jpg")
    driver.press_keys("Ctrl+F", "R")
    assert driver.page.filter_bar.name_edit.text() == "r"
    driver.press_keys("Esc")
    assert driver.page.filter_bar.name_edit.text() == ""
    assert driver.query_name == "reefs-01.jpg"


def test_typed_digit_replaces_special_text_of_size_box(driver):
    driver.click_cell("reefs-01.jpg")
    driver.press_keys("Ctrl+Shift+L")
    driver.click_widget(driver.page.filter_bar.size_boxes[0].lineEdit())
    driver.press_keys("2", "Return")
    assert driver.search.query.find_filter(SizeFilter).min_megapixels == 2
    assert not driver.grid_names


def test_outlier_query_ignores_similarity_filters(driver):
    driver.page.filter_bar.significance_box.setCurrentIndex(1)
    driver.page.filter_bar.other_directories_box.setChecked(True)
    driver.wait_until_idle()
    driver.press_keys("Ctrl+Shift+U")
    assert len(driver.grid_names) == 60
    assert "subfolder" in driver.page.header.title_label.text()
    scores = driver.search.ranking.scores.tolist()
    assert scores == sorted(scores)
    assert driver.page.tree_panel.report.explanation


def test_name_filter_ends_with_a_click_on_its_result_and_returns_with_back(driver):
    name_edit = driver.page.filter_bar.name_edit
    driver.press_keys("Ctrl+F")
    driver.qtbot.keyClicks(name_edit, "reefs-03")
    driver.wait_until_idle()
    driver.click_cell("reefs-03.jpg")
    assert (driver.query_name, len(driver.grid_names), name_edit.text()) == ("reefs-03.jpg", 59, "")
    driver.click_widget(driver.page.toolbar.buttons["back"])
    assert (driver.grid_names, name_edit.text()) == (["reefs-03.jpg"], "reefs-03")
