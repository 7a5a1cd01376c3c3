from PySide6.QtCore import Qt
from support.duplicates_dialog import click_file, list_checked_names, open_dialog
from support.image_factory import make_random_image, save_pixels

from wwbrowser.gui.duplicates.card_painter import describe_match


def test_identical_files_and_verified_copies_are_checked_by_default(driver):
    dialog = open_dialog(driver)
    assert list_checked_names(dialog) == ["<b>a.png", "a-small.jpg"]
    labels = [describe_match(dialog.model, position)[0] for position in range(5)]
    assert labels == ["Keep", "Identical", "Copy", "Keep", "Similar"]
    assert "&lt;b&gt;" in dialog.model.index(1).data(Qt.ItemDataRole.ToolTipRole)


def test_toggling_retains_one_file_per_group(driver):
    dialog = open_dialog(driver)
    click_file(driver, dialog, "b-mirror.png")
    assert "3 files ticked · frees" in dialog.status_line.label.text()
    click_file(driver, dialog, "a.png")
    assert "One picture of each group stays" in dialog.status_line.label.text()
    click_file(driver, dialog, "<b>a.png")
    driver.press_keys("Left", "Space", "Down", "Right", "Space")
    # a-small.jpg is no longer suggested, since its reference a.png is now checked.
    assert list_checked_names(dialog) == ["a.png"]
    driver.click_widget(dialog.uncheck_all_button)
    assert not dialog.trash_button.isEnabled()
    driver.click_widget(dialog.check_copies_button)
    assert list_checked_names(dialog) == ["<b>a.png", "a-small.jpg"]


def test_file_outside_collection_cannot_be_checked(create_window, tmp_path):
    save_pixels(tmp_path / "images" / "a.png", make_random_image(0))
    external_path = save_pixels(tmp_path / "outside" / "b.png", make_random_image(0))
    (tmp_path / "images" / "linked").symlink_to(external_path.parent)
    driver = create_window().open_directory(tmp_path / "images")
    dialog = open_dialog(driver)
    click_file(driver, dialog, "b.png")
    assert not list_checked_names(dialog)
    assert "outside the collection" in dialog.status_line.label.text()
