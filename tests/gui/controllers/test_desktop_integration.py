import os
from types import SimpleNamespace

from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from wwbrowser.gui.controllers import desktop_integration
from wwbrowser.gui.controllers.desktop_integration import create_mime_data, get_local_paths


def test_shortcuts_copy_path_open_file_and_reveal_directory(driver, scene_directory, monkeypatch):
    opened_paths = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened_paths.append(url.toLocalFile()))
    monkeypatch.setattr("showinfm.valid_file_manager", lambda: "")
    driver.press_keys("Right", "Ctrl+Shift+C", "Ctrl+Return", "Ctrl+Shift+F")
    path = scene_directory / "auroras" / "auroras-01.jpg"
    assert QApplication.clipboard().text() == str(path)
    assert opened_paths == [str(path), str(path.parent)]


def test_copy_shortcut_puts_selected_files_on_clipboard(driver):
    driver.click_cell("reefs-01.jpg")
    driver.press_keys("Shift+Right", "Ctrl+C")
    assert [path.name for path in get_local_paths(QApplication.clipboard().mimeData())] == driver.grid_names[:2]


def test_windows_explorer_receives_path_instead_of_uri(scene_directory, monkeypatch):
    targets, path = [], scene_directory / "auroras" / "auroras-01.jpg"
    monkeypatch.setattr("showinfm.valid_file_manager", lambda: "explorer.exe")
    monkeypatch.setattr("showinfm.show_in_file_manager", lambda target, **_: targets.append(target))
    monkeypatch.setattr(desktop_integration, "sys", SimpleNamespace(platform="win32"))
    desktop_integration.reveal_file(path)
    assert targets == [str(path)]


def test_mime_data_round_trips_special_file_names(qapp):
    paths = ["/a b/100%00 #1?.jpg", "/two\nlines.jpg", "/写真.png", os.fsdecode(b"/\xff.png")]
    assert list(map(str, get_local_paths(create_mime_data(paths)))) == paths
