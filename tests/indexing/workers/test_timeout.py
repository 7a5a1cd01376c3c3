"""Termination of orphaned workers."""

import os
import sys
from types import SimpleNamespace

from wwbrowser.indexing.workers.timeout import exit_when_orphaned


def test_windows_worker_exits_after_parent(monkeypatch):
    events = []
    monkeypatch.setattr("psutil.Process", lambda pid: SimpleNamespace(wait=lambda: events.append(("wait", pid))))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(os, "_exit", lambda exit_code: events.append(("exit", exit_code)))
        exit_when_orphaned(1234)
    assert events == [("wait", 1234), ("exit", 1)]
