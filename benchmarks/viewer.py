"""The time from a key press until the viewer has painted the next 24-megapixel picture, which it has prefetched.

Usage: python benchmarks/viewer.py    with a display, such as Xvfb
"""

import os
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from common import REAL_DATA_DIRECTORY, create_temporary_home
from events import run_event_loop, wait_until
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from wwbrowser.gui.app.main import configure_application
from wwbrowser.gui.app.main_window import MainWindow


def report_steps(window: MainWindow, name: str, key: Qt.Key, step_count: int) -> None:
    viewer, latencies_s, stalls_s = window.page.viewer, [], []
    for _ in range(step_count):
        poll_times = [time.perf_counter()]
        wait_until(lambda times=poll_times: times.append(time.perf_counter()) or not window.tasks.is_busy)
        stalls_s.append(max(later - earlier for earlier, later in pairwise(poll_times)))
        pressed_at = time.perf_counter()
        QTest.keyClick(viewer, key)
        viewer.repaint()
        latencies_s.append(time.perf_counter() - pressed_at)
        assert viewer.image.width() >= viewer.image_rect.width(), "The picture was not prefetched"
    times_ms = (1e3 * value for value in (statistics.median(latencies_s), max(latencies_s), max(stalls_s)))
    print("{}: median {:.0f} ms, maximum {:.0f} ms; longest stall while prefetching {:.0f} ms".format(name, *times_ms))


def main() -> None:
    with create_temporary_home(), tempfile.TemporaryDirectory() as directory:
        paths = sorted((REAL_DATA_DIRECTORY / "camera").rglob("*.[jJ][pP][gG]"))[:10]
        for index, path in enumerate(paths):
            Image.open(path).convert("RGB").resize((6000, 4000)).save(Path(directory, f"{index}.jpg"), quality=92)
        configure_application(QApplication([]))
        window = MainWindow()
        window.resize(1440, 900)
        window.show()
        window.open_directory(Path(directory))
        wait_until(lambda: window.page and window.page.scheduler.report and not window.tasks.is_busy)
        window.page.show_viewer()
        run_event_loop(0.2)
        report_steps(window, "fitted", Qt.Key.Key_Right, len(paths) - 1)
        QTest.keyClick(window.page.viewer, Qt.Key.Key_Z)
        report_steps(window, "at actual size", Qt.Key.Key_Left, len(paths) - 1)
        window.close()
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
