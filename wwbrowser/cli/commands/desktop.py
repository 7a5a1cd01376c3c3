import re
import shutil
import sys

from platformdirs import user_data_path

from wwbrowser.cli.console import print_stderr
from wwbrowser.core.errors import WWBrowserError
from wwbrowser.core.resources import get_resource_path


def run_command() -> None:
    """Add wwbrowser to your desktop's menu of applications (Linux)."""
    if sys.platform != "linux":
        raise WWBrowserError("Desktop entries are for Linux")
    entry_path = user_data_path("applications") / "wwbrowser.desktop"
    icon_path = user_data_path("icons") / "hicolor" / "scalable" / "apps" / "wwbrowser.svg"
    for path in (entry_path, icon_path):
        path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(get_resource_path(icon_path.name), icon_path)
    # A desktop entry is unescaped twice: once as a string value, and once as a quoted argument.
    executable = re.sub(r'(["`$\\])', r"\\\1", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    template = get_resource_path(entry_path.name).read_text()
    entry_path.write_text(template.replace("Exec=wwbrowser", f'Exec="{executable}" -P -m wwbrowser'), encoding="utf-8")
    print_stderr(f"Wrote {entry_path}")
