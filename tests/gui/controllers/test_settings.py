import pytest
from PySide6.QtWidgets import QSplitter

from wwbrowser.gui.controllers.desktop_integration import create_mime_data
from wwbrowser.gui.widgets.theme import DARK, get_theme


def test_settings_layout_and_recent_directories_persist_across_windows(create_window, image_directory):
    driver = create_window()
    driver.drop_data(create_mime_data([image_directory]))
    driver.press_keys("Ctrl+-")
    driver.page.method_button.method_actions["blocks"].trigger()
    driver.page.findChild(QSplitter).setSizes([500, 800])
    driver.window.set_appearance("dark")
    expected_cell_size = driver.page.toolbar.size_slider.value()
    expected_splitter_sizes = driver.page.findChild(QSplitter).sizes()
    driver.window.close()

    driver = create_window()
    driver.click_widget(driver.window.welcome_page.recent_layout.itemAt(0).widget())
    assert len(driver.grid_names) == 15
    assert driver.page.toolbar.size_slider.value() == expected_cell_size
    assert get_theme() == DARK
    assert driver.search.query.methods.spec == "blocks"
    assert driver.page.findChild(QSplitter).sizes() == pytest.approx(expected_splitter_sizes, abs=2)
