from wwbrowser.gui.dialogs.skipped_files import SkippedFilesDialog


def test_dialog_lists_unreadable_file_with_reason(create_window, image_directory):
    (image_directory / "reefs" / "<b>bad.jpg").touch()
    driver = create_window().open_directory(image_directory)
    skipped_button = driver.page.status_bar.skipped_button
    assert skipped_button.text() == "1 file skipped"
    driver.click_widget(skipped_button)
    row = driver.find_dialog(SkippedFilesDialog).table.topLevelItem(0)
    assert (row.text(0), row.text(1)) == ("reefs/<b>bad.jpg", "the file is empty")
