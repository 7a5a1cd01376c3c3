"""Exchanging files with the desktop: MIME data, default applications and the file manager."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtGui import QDesktopServices

from wwbrowser.core.errors import WWBrowserError


def encode_uri_list(paths: Sequence[str | Path]) -> bytes:
    if os.name == "nt":
        return "".join(f"{Path(path).as_uri()}\r\n" for path in paths).encode()
    # Encoding all paths in one call is twenty times as fast.
    uri_list = quote(os.fsencode("\0".join(map(str, paths)))).replace("%00", "\r\nfile://")
    return f"file://{uri_list}\r\n".encode()


def create_mime_data(paths: Sequence[str | Path]) -> QMimeData:
    return wrap_uri_list(encode_uri_list(paths))


def wrap_uri_list(uri_list: bytes) -> QMimeData:
    data = QMimeData()
    if os.name == "nt":
        data.setUrls([QUrl.fromEncoded(uri) for uri in uri_list.split()])
    else:
        data.setData("text/uri-list", uri_list)
    return data


def get_local_paths(data: QMimeData) -> list[Path]:
    """Return the paths of the file URLs in `data`. Other URLs are ignored, since they would need network access."""
    urls = [url for url in data.urls() if url.isLocalFile()]
    if os.name == "nt":
        return [Path(url.toLocalFile()) for url in urls]
    return [Path(os.fsdecode(unquote_to_bytes(url.path(QUrl.ComponentFormattingOption.FullyEncoded)))) for url in urls]


def open_file(path: Path) -> None:
    if not path.exists():
        raise WWBrowserError(f"{path} is not there at the moment")
    if not QDesktopServices.openUrl(QUrl.fromEncoded(path.as_uri().encode())):
        raise WWBrowserError(f"{path}: this system has no program to open it with")


def reveal_file(path: Path) -> None:
    from showinfm import show_in_file_manager, valid_file_manager

    if path.exists() and valid_file_manager():
        # Windows Explorer misinterprets a URI as a path.
        show_in_file_manager(str(path) if sys.platform == "win32" else path.as_uri(), allow_conversion=False)
    else:
        open_file(path.parent)
