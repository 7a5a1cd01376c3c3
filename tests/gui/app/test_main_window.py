import os

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QLabel
from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.gui.controllers.desktop_integration import create_mime_data
from wwbrowser.index.registry import get_index_path


def test_markup_and_undecodable_file_names_are_shown_as_plain_text(create_window, tmp_path):
    name = "<img src=x><b>&amp;.png"
    image_directory = tmp_path / os.fsdecode(b"<h1>R&D \xff")
    save_pixels(image_directory / name, make_random_image(0))
    save_pixels(image_directory / os.fsdecode(b"\xfe\n.png"), make_random_image(1))
    driver = create_window()
    driver.drop_data(create_mime_data([image_directory]))
    tooltip = QTextDocument()
    tooltip.setHtml(driver.page.grid.model().index(driver.grid_names.index(name)).data(Qt.ItemDataRole.ToolTipRole))
    assert tooltip.toPlainText().startswith(name)
    driver.click_cell(name)
    assert driver.page.header.title_label.text() == name
    assert driver.grid_names == ["\ufffd\ufffd.png"]
    assert {label.textFormat() for label in driver.window.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    assert driver.window.settings.recent_directories == [image_directory]


def test_corrupt_index_is_rebuilt_with_notification(create_window, image_directory):
    with ww.Collection(image_directory) as collection:
        collection.update()
    index_path = get_index_path(image_directory)
    valid_bytes = index_path.read_bytes()
    index_path.write_bytes(valid_bytes[:8192].ljust(len(valid_bytes), b"x"))
    driver = create_window().open_directory(image_directory)
    driver.wait_until(lambda: driver.page and len(driver.grid_names) == 15)
    assert "was damaged" in driver.dismiss_notification()


def test_unexpected_error_is_shown_and_logged(driver, data_directory, monkeypatch):
    monkeypatch.setattr("wwbrowser.services.collection_service.rank_images", lambda *_: 1 / 0)
    driver.click_cell("autumn-02.jpg")
    assert "ZeroDivisionError" in driver.dismiss_notification()
    assert "Traceback" in (data_directory / "logs" / "errors.log").read_text()
