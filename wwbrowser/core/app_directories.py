"""The location of the application's indexes, settings and logs."""

import os
from pathlib import Path

from platformdirs import user_data_path


def get_data_directory() -> Path:
    """Return `$WWBROWSER_HOME` if it is set, or else the platform's user data directory."""
    override = os.environ.get("WWBROWSER_HOME")
    return (Path(override).expanduser() if override else user_data_path("wwbrowser", appauthor=False)).resolve()


def ensure_private_directory(name: str) -> Path:
    """Return the subdirectory `name` of the data directory, creating both with owner-only access if needed."""
    directory = get_data_directory() / name
    directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    directory.mkdir(mode=0o700, exist_ok=True)
    return directory
