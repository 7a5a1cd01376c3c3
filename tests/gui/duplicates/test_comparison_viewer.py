import numpy as np
import pytest
from support.duplicates_dialog import list_checked_names, open_dialog
from support.image_factory import make_random_image, save_pixels
from support.window_driver import grab_pixels

from wwbrowser.gui.grid.cell_painter import get_button_rect


def test_viewer_toggles_checks_and_cycles_through_group_at_equal_size(driver):
    dialog = open_dialog(driver)
    viewer = dialog.comparison_viewer
    driver.click_widget(dialog.view.viewport(), get_button_rect(dialog.view.get_cell_rect(2), 0).center())
    small_copy_rect = viewer.image_rect
    assert not small_copy_rect.isEmpty()
    assert viewer.image.width() == 80
    assert len(list_checked_names(dialog)) == 2
    driver.press_keys("Space", "Right")
    assert viewer.format_status().startswith("1 of 3, stays")
    assert "a-small.jpg" not in list_checked_names(dialog)
    assert viewer.image.width() == 160
    assert viewer.image_rect == small_copy_rect
    driver.press_keys("Esc")
    assert dialog.view.isVisible()
    assert dialog.view.currentIndex().data() == "a.png"


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_overlay_dims_all_but_the_differing_region(create_window, tmp_path, is_mirrored):
    pixels = make_random_image(0, (900, 1200))
    retouched = pixels.copy()
    retouched[200:206, 900:906] ^= 64
    save_pixels(tmp_path / "images" / "a.png", pixels)
    save_pixels(tmp_path / "images" / "a-retouched.png", retouched[:, ::-1] if is_mirrored else retouched)
    driver = create_window().open_directory(tmp_path / "images")
    dialog = open_dialog(driver)
    viewer = dialog.comparison_viewer
    driver.click_widget(dialog.view.viewport(), get_button_rect(dialog.view.get_cell_rect(1), 0).center())
    without_overlay = grab_pixels(viewer)
    driver.press_keys("D")
    with_overlay, rect = grab_pixels(viewer), viewer.image_rect
    y = 203 / 900
    for x, is_retouched in ((903 / 1200, not is_mirrored), (1 - 903 / 1200, is_mirrored)):
        pixel = round(rect.top() + y * rect.height()), round(rect.left() + x * rect.width())
        assert np.array_equal(with_overlay[pixel], without_overlay[pixel]) == is_retouched
    assert "where it differs from a.png" in viewer.format_status()
