import errno
import shutil

from PySide6.QtCore import Qt
from support.image_factory import make_random_image, save_pixels
from watchdog.observers import Observer

from wwbrowser.gui.controllers import directory_watcher
from wwbrowser.indexing import updater


def test_file_changes_preserve_scroll_position_and_selection(create_window, scene_directory, tmp_path):
    image_directory = shutil.copytree(scene_directory, tmp_path / "watched")
    driver = create_window().open_directory(image_directory)
    driver.click_cell("reefs-03.jpg", Qt.KeyboardModifier.ControlModifier)
    grid, skipped_button = driver.page.grid, driver.page.status_bar.skipped_button
    expected_top_px = driver.scroll_to_cell("reefs-03.jpg").top()
    for index in range(8):
        save_pixels(image_directory / "a" / f"{index}.png", make_random_image(index))

    jpeg_bytes = (image_directory / "winter" / "winter-01.jpg").read_bytes()
    with (image_directory / "winter" / "z.jpg").open("wb", buffering=0) as partial_file:
        partial_file.write(jpeg_bytes[:2000])
        driver.wait_until(skipped_button.isVisible)
        partial_file.write(jpeg_bytes[2000:])
    driver.wait_until(lambda: "z.jpg" in driver.grid_names and not skipped_button.isVisible())

    previous_id = driver.page.selection.current_id
    save_pixels(image_directory / "reefs" / "reefs-03.jpg", make_random_image(99))
    driver.wait_until(lambda: driver.page.selection.current_id != previous_id)
    assert driver.selected_names == ["reefs-03.jpg"]
    assert grid.visualRect(grid.currentIndex()).top() == expected_top_px
    driver.wait_until(lambda: len(driver.page.map_panel.canvas.scene.arrangement.xy) == 69)


def test_offline_directory_is_browsable_and_polling_detects_its_return(create_window, image_directory, tmp_path):
    driver = create_window().open_directory(image_directory)
    driver.press_keys("Ctrl+W")
    image_directory.rename(tmp_path / "drive")
    driver.open_directory(image_directory)
    status_label = driver.page.status_bar.index_progress.label
    assert status_label.text().startswith("Offline")
    assert driver.page.grid.model().is_offline(0)

    driver.click_cell("reefs-01.jpg")
    driver.press_keys("Space")
    assert len(driver.grid_names) == 14
    assert driver.page.tree_panel.report.explanation
    assert driver.page.map_panel.canvas.scene

    (tmp_path / "drive").rename(image_directory)
    driver.wait_until(lambda: status_label.text() == "Up to date")
    assert not driver.page.grid.model().is_offline(0)


def test_watch_limit_falls_back_to_polling_without_retry(create_window, image_directory, monkeypatch):
    attempt_count = 0

    def raise_watch_limit_error(*_arguments, **_options):
        nonlocal attempt_count
        attempt_count += 1
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(Observer, "schedule", raise_watch_limit_error)
    driver = create_window().open_directory(image_directory)
    save_pixels(image_directory / "new.png", make_random_image(0))
    driver.wait_until(lambda: "new.png" in driver.grid_names)
    assert attempt_count == 1


def test_changed_files_are_found_without_a_full_scan(create_window, image_directory, monkeypatch):
    monkeypatch.setattr(directory_watcher, "_MIN_POLL_INTERVAL_S", 1000)
    (image_directory / ".hidden").mkdir()
    driver = create_window().open_directory(image_directory)
    expected_id = int(driver.search.ranking.image_ids[driver.grid_names.index("reefs-01.jpg")])
    monkeypatch.delattr(updater, "scan_roots")
    for path in ("top.png", "reefs/new.png", ".hidden/ignored.png"):
        save_pixels(image_directory / path, make_random_image(len(path)))
    (image_directory / "reefs" / "reefs-01.jpg").rename(image_directory / "moved.jpg")
    (image_directory / "reefs" / "reefs-02.jpg").unlink()
    expected_names = sorted(path.name for path in image_directory.rglob("*.*g") if path.parent.name != ".hidden")
    driver.wait_until(lambda: sorted(driver.grid_names) == expected_names)
    assert driver.search.ranking.image_ids[driver.grid_names.index("moved.jpg")] == expected_id
