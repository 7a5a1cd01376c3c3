import pytest
from PySide6.QtCore import Qt


def test_palette_is_set_from_query_image_hex_code_and_eyedropper(driver):
    driver.click_cell("deserts-01.jpg")
    driver.wait_until(lambda: driver.page.header.palette_bar.colours)
    driver.click_widget(driver.page.header.palette_bar)
    assert "deserts-01.jpg" in driver.grid_names[:3]

    editor = driver.page.header.palette_editor
    while len(driver.search.query.palette) > 1:
        driver.click_widget(editor.swatches[0].remove_button)
    hex_edit = editor.swatches[0].hex_edit
    hex_edit.selectAll()
    driver.qtbot.keyClicks(hex_edit, "#1b4d2a")
    driver.qtbot.keyClick(hex_edit, Qt.Key.Key_Return)
    driver.wait_until_idle()
    assert driver.search.query.palette[0][0] == 0x1B4D2A
    assert not driver.grid_names[0].startswith("deserts")

    viewport, point = driver.page.grid.viewport(), driver.scroll_to_cell(driver.grid_names[1]).center()
    expected_rgb = viewport.grab().toImage().pixelColor(point).getRgb()[:3]
    driver.click_widget(editor.eyedropper_button)
    driver.click_widget(viewport, point)
    assert list(driver.search.query.palette[1][0].to_bytes(3)) == pytest.approx(expected_rgb, abs=40)
    assert not editor.eyedropper.is_active


def test_changing_one_weight_rescales_the_others(driver):
    driver.press_keys("Ctrl+K")
    editor = driver.page.header.palette_editor
    driver.click_widget(editor.add_button)
    driver.qtbot.keyClick(editor.swatches[0].slider, Qt.Key.Key_PageUp)
    driver.wait_until_idle()
    assert [swatch.colour_button.text() for swatch in editor.swatches[:3]] == ["50%", "22%", "28%"]


def test_palette_query_disables_method_selector(driver):
    driver.press_keys("Ctrl+K")
    assert driver.page.method_button.text() == "Colour"
    assert not driver.page.method_button.isEnabled()
