import os

import pytest
from PySide6.QtCore import Qt
from support.image_factory import make_random_image, save_pixels

IMAGE_COUNT = 1500


@pytest.fixture
def large_directory(tmp_path):
    """A directory of hard links to one image, which takes seconds to index."""
    save_pixels(tmp_path / "0.jpg", make_random_image(0, (900, 1200)))
    for index in range(1, IMAGE_COUNT):
        os.link(tmp_path / "0.jpg", tmp_path / f"{index}.jpg")
    return tmp_path


@pytest.mark.worker_processes
def test_indexing_can_be_searched_stopped_and_resumed(create_window, large_directory):
    driver = create_window()
    driver.window.open_directory(large_directory)
    driver.wait_until(lambda: driver.page)
    status_bar, viewport = driver.page.status_bar, driver.page.grid.viewport()
    driver.wait_until(lambda: "left" in status_bar.index_progress.label.text() and driver.grid_names)
    driver.qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=driver.scroll_to_cell("0.jpg").center())
    driver.wait_until(lambda: driver.query_name == "0.jpg")

    driver.click_widget(status_bar.stop_button)
    result_count = len(driver.grid_names)
    assert 0 < result_count < IMAGE_COUNT - 1
    assert "Stopped" in status_bar.index_progress.label.text()

    driver.qtbot.mouseClick(status_bar.resume_button, Qt.MouseButton.LeftButton)
    # The teardown of `create_window` checks that closing during indexing leaks no thread or process.
    driver.wait_until(lambda: len(driver.grid_names) > result_count)
