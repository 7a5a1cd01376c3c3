"""Checks for the libraries and the display without which Qt aborts. It imports only the standard library."""

import ctypes
import os
import sys
from contextlib import suppress

# The shared libraries that Qt loads on Linux, each with its (Debian and Ubuntu, Fedora) package names.
_QT_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_X11_LIBRARIES = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
}
_NO_DISPLAY_HINT = "Run it on a desktop, or use the commands that need none: wwbrowser --help"


def get_install_command(libraries: dict[str, tuple[str, str]]) -> str | None:
    """Return the root shell command that installs the missing `libraries`, or None if all of them load."""
    missing_packages = [packages for name, packages in libraries.items() if not _is_loadable(name)]
    if not missing_packages:
        return None
    from shutil import which

    is_fedora = bool(which("dnf")) and not which("apt-get")
    names = dict.fromkeys(packages[is_fedora] for packages in missing_packages)
    return f"{'dnf' if is_fedora else 'apt-get'} install -y {' '.join(names)}"


def find_startup_error() -> str | None:
    """Return a message that says why the window cannot open and how to fix that, or None if it can open."""
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    is_x11 = platform == "xcb"
    if is_x11 and not os.environ.get("DISPLAY"):
        return f"There is no display to open the window on. {_NO_DISPLAY_HINT}"
    if command := get_install_command(_QT_LIBRARIES | _X11_LIBRARIES if is_x11 else _QT_LIBRARIES):
        return f"The window needs system libraries that are missing. Add them with:\n  sudo {command}"
    if is_x11 and not _is_display_reachable():
        return f"The display {os.environ['DISPLAY']} does not answer. {_NO_DISPLAY_HINT}"
    return None


def _is_loadable(name: str) -> bool:
    with suppress(OSError):
        return bool(ctypes.CDLL(name))
    return False


def _is_display_reachable() -> bool:
    """Connect to the X server. The connection stays open, since a bare server resets when its last client exits."""
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))


if __name__ == "__main__" and sys.platform == "linux":
    print(get_install_command(_QT_LIBRARIES | _X11_LIBRARIES) or "")
