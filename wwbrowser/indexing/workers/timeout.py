"""Termination of a worker process when a decoder hangs or the parent process exits."""

import faulthandler
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from wwbrowser.core.config import Config

DECODE_TIMEOUT_S = Config.decode_timeout_s
# By thread id: faulthandler has one timer per process, and a Dask worker decodes in several threads.
_deadlines: dict[int, float] = {}
_lock = threading.Lock()


@contextmanager
def enforce_timeout(timeout_s: float) -> Iterator[None]:
    """Terminate this process if the block exceeds `timeout_s`, even in native code that never releases the GIL.

    A nested block replaces the outer deadline, and on exit resets it to `timeout_s` from then.
    """
    with _lock:
        is_nested = threading.get_ident() in _deadlines
        _deadlines[threading.get_ident()] = time.monotonic() + timeout_s
        _set_timer()
    try:
        yield
    finally:
        with _lock:
            _deadlines[threading.get_ident()] = time.monotonic() + timeout_s
            if not is_nested:
                del _deadlines[threading.get_ident()]
            _set_timer()


def _set_timer() -> None:
    faulthandler.cancel_dump_traceback_later()
    if _deadlines:
        remaining_s = max(min(_deadlines.values()) - time.monotonic(), 0.001)
        faulthandler.dump_traceback_later(remaining_s, exit=True, file=_open_null_device())


@cache
def _open_null_device() -> int:
    return os.open(os.devnull, os.O_WRONLY)


def initialize_worker(parent_pid: int) -> None:
    # Only the parent handles Ctrl+C.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        # The window takes priority over the workers.
        os.nice(5)
    threading.Thread(target=exit_when_orphaned, args=(parent_pid,), daemon=True).start()


def exit_when_orphaned(parent_pid: int) -> None:
    if sys.platform == "win32":
        # On Windows, `getppid` does not change when the parent exits.
        import psutil

        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent_pid).wait()
    else:
        while os.getppid() == parent_pid:
            time.sleep(0.2)
    os._exit(1)
