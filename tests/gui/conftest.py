import multiprocessing
import threading

import pytest
from support.window_driver import WAIT_TIMEOUT_MS, WindowDriver

from wwbrowser.gui.app.main import configure_application
from wwbrowser.gui.app.main_window import MainWindow


def _has_application_threads():
    return any("wwbrowser" in thread.name for thread in threading.enumerate())


@pytest.fixture
def create_window(qapp, qtbot):
    """A factory of window drivers. Teardown asserts that no notification, thread or worker process remains."""
    configure_application(qapp)
    windows = []

    def open_window():
        windows.append(window := MainWindow())
        window.resize(1300, 850)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return WindowDriver(qtbot, window)

    yield open_window
    messages = [window.notification_bar.message.text() for window in windows if window.notification_bar.isVisible()]
    for window in windows:
        window.close()
    qtbot.waitUntil(lambda: not _has_application_threads(), timeout=WAIT_TIMEOUT_MS)
    for window in windows:
        window.deleteLater()
    qapp.clipboard().clear()
    assert not messages
    assert not multiprocessing.active_children()


@pytest.fixture
def driver(create_window, scene_directory):
    """A driver for a window in which the sixty scenes are open."""
    return create_window().open_directory(scene_directory)
