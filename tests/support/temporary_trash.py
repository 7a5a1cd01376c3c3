"""Redirection of the system trash to a temporary directory."""

import sys

import pytest


def create_temporary_trash(monkeypatch, home_directory):
    """Create `home_directory`, redirect the trash into it, and return the directory that receives trashed files."""
    if not sys.platform.startswith("linux"):
        pytest.skip("the trash can only be redirected on Linux")
    home_directory.mkdir()
    monkeypatch.setenv("HOME", str(home_directory))
    monkeypatch.setenv("XDG_DATA_HOME", str(home_directory / "data"))
    # Without `gi`, Send2Trash uses its pure Python backend instead of GIO.
    monkeypatch.setitem(sys.modules, "gi", None)
    # Send2Trash reads the environment at import time, so it must be imported again.
    for module_name in [name for name in sys.modules if name.startswith("send2trash")]:
        del sys.modules[module_name]
    return home_directory / "data" / "Trash" / "files"
