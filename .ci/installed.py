"""Smoke test of the installed wheel: run the commands, then open the window."""

import json
import subprocess
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

import wwbrowser
from wwbrowser.gui.app.main_window import MainWindow
from wwbrowser.services.sample_collection import paint_collection

WINDOW_TIMEOUT_S = 120


def check_commands(image_directory: Path, query_path: Path, other_path: Path) -> None:
    output = subprocess.check_output(["wwbrowser", "search", image_directory, query_path, "--json", "--top", "5"])
    assert len(json.loads(output)) == 5, f"search --top 5 printed {output!r}"
    subprocess.check_call(["wwbrowser", "compare", query_path, other_path, "--out", "tree.png"])
    subprocess.check_call(["wwbrowser", "map", image_directory, "--out", "map.png"])


def check_window(query_path: Path) -> None:
    """Open `query_path` in the window, and wait for the spanning tree and the map."""
    app = QApplication([])
    window = MainWindow()
    window.show()
    window.open_directory(query_path)
    deadline = time.monotonic() + WINDOW_TIMEOUT_S
    while not (window.page and window.page.tree_panel.report and window.page.map_panel.canvas.scene):
        assert not window.notification_bar.isVisible(), window.notification_bar.message.text()
        assert time.monotonic() < deadline, f"The window showed no tree or no map within {WINDOW_TIMEOUT_S} s"
        app.processEvents()
        time.sleep(0.01)
    window.close()


def main() -> None:
    assert "site-packages" in wwbrowser.__file__, f"wwbrowser was imported from {wwbrowser.__file__}, not the wheel"
    image_directory = paint_collection(Path("scenes").absolute(), count_per_kind=2, long_side_px=128)
    query_path, other_path = sorted(image_directory.glob("deserts/*"))
    check_commands(image_directory, query_path, other_path)
    check_window(query_path)
    print("The installed wheel works.")


if __name__ == "__main__":
    main()
