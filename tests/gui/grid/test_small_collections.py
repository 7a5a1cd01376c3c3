import pytest
from support.image_factory import make_random_image, save_pixels
from support.window_driver import WindowDriver


def test_empty_directory_shows_placeholders_and_opens_no_viewer(create_window, tmp_path):
    driver: WindowDriver = create_window().open_directory(tmp_path)
    assert driver.grid_names == []
    assert "no pictures" in driver.page.grid.get_placeholder_text()
    assert "no pictures" in driver.page.map_panel.placeholder.text()
    driver.press_keys("Down", "Space", "Esc")
    assert not driver.page.viewer.isVisible()
    assert driver.grid_names == []


@pytest.mark.parametrize(("image_count", "is_identical"), [(1, False), (2, False), (5, True)])
def test_small_or_uniform_collection_is_searched_and_mapped(create_window, tmp_path, image_count, is_identical):
    for index in range(image_count):
        save_pixels(tmp_path / f"{index}.png", make_random_image(0 if is_identical else index))
    driver: WindowDriver = create_window().open_directory(tmp_path)
    assert len(driver.grid_names) == image_count
    driver.click_cell("0.png")
    assert len(driver.grid_names) == image_count - 1
    assert len(driver.page.map_panel.canvas.scene.arrangement.xy) == image_count
    assert (driver.page.tree_panel.report is not None) == (image_count > 1)
    driver.press_keys("Down", "Space", "Esc")
    assert not driver.page.viewer.isVisible()
    assert len(driver.grid_names) == image_count - 1
    driver.press_keys("K", "E", "G", "Esc")
    driver.assert_cell_shows(tmp_path / driver.grid_names[0])
