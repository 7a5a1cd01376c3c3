"""The persistent settings of the window."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from PySide6.QtCore import QSettings

from wwbrowser.core.app_directories import ensure_private_directory

_MAX_RECENT_COUNT = 8


class LastView(NamedTuple):
    """What the window showed when it was closed."""

    source: str
    """A directory, or `LIBRARY_ALIAS`."""
    query: str
    """As JSON."""
    selected_path: str
    scroll_offset: int


class Settings:
    def __init__(self) -> None:
        self._store = QSettings(str(ensure_private_directory("window") / "settings.ini"), QSettings.Format.IniFormat)

    def get_value[T](self, key: str, default: T) -> T:
        # The INI format stores ints and bools as strings, so Qt needs their type.
        value = self._store.value(key, default, type(default)) if isinstance(default, int) else self._store.value(key)
        return value if isinstance(value, type(default)) else default

    def set_value(self, key: str, value: object) -> None:
        self._store.setValue(key, value)

    def save_settings(self) -> None:
        self._store.sync()

    @property
    def last_view(self) -> LastView | None:
        with suppress(ValueError, TypeError):
            return LastView(*json.loads(self.get_value("last_view", "")))
        return None

    @last_view.setter
    def last_view(self, view: LastView | None) -> None:
        self.set_value("last_view", json.dumps(view) if view else "")

    @property
    def recent_directories(self) -> list[Path]:
        # Percent-encoded, since QString cannot represent undecodable file names.
        return [Path(os.fsdecode(unquote_to_bytes(item))) for item in self.get_value("recent", "").split()]

    @recent_directories.setter
    def recent_directories(self, paths: list[Path]) -> None:
        self.set_value(
            "recent", " ".join(quote(os.fsencode(path)) for path in [*dict.fromkeys(paths)][:_MAX_RECENT_COUNT])
        )
