"""Helpers for the window benchmarks: waits that run the Qt event loop, and peak memory.

Importing this module makes any uncaught exception terminate the process.
"""

import os
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer

_POLL_INTERVAL_MS = 1


def _exit_on_exception(_type: object, error: BaseException, _traceback: object) -> None:
    """Print `error` and exit. By default Qt continues after an exception in a slot, so a wait would never end."""
    traceback.print_exception(error)
    os._exit(1)


sys.excepthook = _exit_on_exception


def wait_until(condition: Callable[[], object]) -> float:
    """Run an event loop until `condition` is true, and return `time.perf_counter()`.

    QTest's waits are unsuitable: they hold the GIL, which blocks the background threads.
    """
    loop, timer = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if condition() else None)
    timer.start(_POLL_INTERVAL_MS)
    loop.exec()
    timer.stop()
    return time.perf_counter()


def run_event_loop(duration_s: float) -> None:
    deadline = time.perf_counter() + duration_s
    wait_until(lambda: time.perf_counter() > deadline)


def read_peak_memory_mb() -> float:
    """Return the peak resident set size of this process. Linux only."""
    status_text = Path("/proc/self/status").read_text()
    return int(status_text.partition("VmHWM:")[2].split()[0]) / 1000
