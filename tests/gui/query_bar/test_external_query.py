import shutil

import pytest
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from wwbrowser.gui.controllers.desktop_integration import create_mime_data


@pytest.mark.parametrize("input_method", ["drop", "paste file", "paste pixels", "open"])
def test_external_query_ranks_its_indexed_copy_first(driver, scene_directory, tmp_path, input_method):
    external_path = tmp_path / "external.jpg"
    shutil.copy(scene_directory / "cities" / "cities-04.jpg", external_path)
    if input_method == "drop":
        assert driver.drop_data(create_mime_data([external_path])) == Qt.DropAction.CopyAction
    elif input_method == "open":
        driver.press_keys("Ctrl+Shift+O")
        dialog = driver.find_dialog(QFileDialog)
        driver.qtbot.keyClicks(dialog.focusWidget(), str(external_path))
        dialog.accept()
        driver.wait_until_idle()
    else:
        mime_data = create_mime_data([external_path]) if input_method == "paste file" else QMimeData()
        if input_method == "paste pixels":
            mime_data.setImageData(QImage(str(external_path)))
        QApplication.clipboard().setMimeData(mime_data)
        driver.press_keys("Ctrl+V")
    assert (driver.grid_names[0], len(driver.grid_names)) == ("cities-04.jpg", 60)
    assert "outside the collection" in driver.page.header.details_label.text()


def test_unreadable_query_file_is_reported_and_leaves_query_unchanged(driver, tmp_path):
    (tmp_path / "notes.jpg").write_text("hello")
    driver.drop_data(create_mime_data([tmp_path / "notes.jpg"]))
    assert "notes.jpg: not a picture" in driver.dismiss_notification()
    assert driver.query_name is None


def test_back_returns_to_external_query_after_its_colours_were_edited(driver, scene_directory, tmp_path):
    driver.drop_data(create_mime_data([shutil.copy(scene_directory / "cities" / "cities-04.jpg", tmp_path / "x.jpg")]))
    driver.click_widget(driver.page.header.palette_bar)
    field = driver.page.header.palette_editor.swatches[0].findChild(QLineEdit)
    field.setFocus()
    field.selectAll()
    driver.qtbot.keyClicks(field, "#ff0000")
    driver.press_keys("Alt+Left")
    assert (driver.query_name, driver.grid_names[0]) == ("x.jpg", "cities-04.jpg")
    assert "Searching" not in driver.page.header.summary_label.text()
