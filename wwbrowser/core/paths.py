"""Resolution of user-supplied paths."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path


def normalize_name(name: str) -> str:
    """Return the NFC form of `name`: macOS stores names decomposed (NFD), while keyboards produce NFC."""
    return unicodedata.normalize("NFC", name)


def resolve_user_path(user_path: str | os.PathLike[str]) -> Path:
    """Return the path with `~` expanded, and each component in the Unicode normalization that it has on disk."""
    path = Path(user_path)
    if os.path.lexists(path):
        return path
    path = Path(os.path.expanduser(path))  # noqa: PTH111, as Path.expanduser raises for an unknown user
    if str(path).isascii() or path.parent == path or os.path.lexists(path):
        return path
    parent, name = resolve_user_path(path.parent), normalize_name(path.name)
    with suppress(OSError, ValueError):
        if not os.path.lexists(parent / path.name):
            return next((entry for entry in parent.iterdir() if normalize_name(entry.name) == name), parent / path.name)
    return parent / path.name
