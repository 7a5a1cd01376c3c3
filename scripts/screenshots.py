"""Generate the screenshots in docs/figures from the synthetic sample collection."""

import os
import shutil
import tempfile
import time
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PIL import Image
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from wwbrowser.gui.app.main import configure_application
from wwbrowser.gui.app.main_window import MainWindow

OUTPUT_DIRECTORY = Path(__file__).parents[1] / "docs" / "figures"
POLL_INTERVAL_S = 0.01
MIN_IDLE_POLL_COUNT = 40


def wait_until_idle(window: MainWindow) -> None:
    """Process events until no task has run for `MIN_IDLE_POLL_COUNT` consecutive polls."""
    idle_poll_count = 0
    while idle_poll_count < MIN_IDLE_POLL_COUNT:
        QApplication.processEvents()
        time.sleep(POLL_INTERVAL_S)
        idle_poll_count = 0 if window.tasks.is_busy else idle_poll_count + 1


def save_screenshot(window: MainWindow, widget: QWidget, name: str) -> None:
    wait_until_idle(window)
    widget.grab().save(str(OUTPUT_DIRECTORY / f"{name}.jpg"), quality=90)


def write_duplicates(image_directory: Path) -> None:
    """Add resized, cropped and identical copies to the sample collection."""
    for name in ("balloons/balloons-03", "cities/cities-09", "mountains/mountains-01"):
        with Image.open(image_directory / f"{name}.jpg") as image:
            image.reduce(2).save(image_directory / f"{name} small.jpg")
            image.crop((30, 10, image.width - 20, image.height - 20)).save(image_directory / f"{name} cropped.jpg")
    shutil.copy(image_directory / "cities/cities-09.jpg", image_directory / "cities/cities-09 copy.jpg")


def capture_screenshots(window: MainWindow) -> None:
    window.open_directory(None)
    wait_until_idle(window)
    page = window.page
    assert page, "The sample collection did not open"
    image_directory = page.service.roots.single_directory
    page.search.search_by_input(image_directory / "sunsets" / "sunsets-06.jpg")
    save_screenshot(window, window, "window")

    window.action_registry["show_explain"].trigger()
    save_screenshot(window, window, "explain")

    window.set_appearance("dark")
    window.action_registry["show_map"].trigger()
    save_screenshot(window, window, "map")

    window.action_registry["show_browse"].trigger()
    page.search.search_by_palette(((0x0B2545, 0.5), (0x2EC4A6, 0.3), (0x7B4FA3, 0.2)))
    save_screenshot(window, window, "colours")

    window.set_appearance("light")
    write_duplicates(image_directory)
    page.scheduler.request_rescan()
    wait_until_idle(window)
    window.action_registry["duplicates"].trigger()
    dialog = window.findChild(QDialog)
    assert dialog, "The duplicates dialog did not open"
    dialog.resize(1080, 780)
    save_screenshot(window, dialog, "duplicates")


def main() -> None:
    with tempfile.TemporaryDirectory() as home_directory:
        os.environ["WWBROWSER_HOME"] = home_directory
        app = QApplication([])
        configure_application(app)
        window = MainWindow()
        window.resize(1440, 900)
        window.show()
        capture_screenshots(window)
        window.close()


if __name__ == "__main__":
    main()
