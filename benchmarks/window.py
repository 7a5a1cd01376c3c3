"""Start-up time, click latency, frame rates and peak memory of the window.

Usage: python benchmarks/window.py FOLDER [WIDTH HEIGHT]    with a display, such as Xvfb

If FOLDER is not yet indexed, scrolling is instead measured for a minute while indexing runs.
"""

import time

# Taken before the other imports, which are part of the start-up time.
STARTED_AT = time.perf_counter()

import os
import sys
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from wwbrowser.__main__ import tune_process

# As in the program, this must precede the import of NumPy.
tune_process()

from events import read_peak_memory_mb, run_event_loop, wait_until
from PySide6.QtCore import QEvent, QObject, QRect, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from wwbrowser.gui.app.main import configure_application
from wwbrowser.gui.app.main_window import MainWindow

if TYPE_CHECKING:
    from wwbrowser.gui.app.collection_page import CollectionPage

CLICK_COUNT = 21
SCROLL_STEP_PX = 60
PAGE_COUNT = 100


class PaintObserver(QObject):
    """An event filter that calls `on_painted` after each paint of the current query's results."""

    def __init__(self, page: CollectionPage, on_painted: Callable[[], None]) -> None:
        super().__init__()
        self._page, self._on_painted = page, on_painted

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self._page.grid.ranking.query is self._page.search.query:
            # The timer fires after the paint has been flushed to the screen.
            QTimer.singleShot(0, self._on_painted)
        return False


def is_grid_painted(page: CollectionPage) -> bool:
    """Return whether the grid shows the results with all their thumbnails."""
    if page.search.is_busy or not page.grid.has_all_thumbnails or not len(page.search.ranking):
        return False
    # A pending paint may request further thumbnails.
    QApplication.processEvents()
    return page.grid.has_all_thumbnails


def measure_click_latency(page: CollectionPage, cell_index: int) -> float:
    """Click a cell, and return the seconds until the grid has painted the results with all their thumbnails."""
    grid, previous_query = page.grid, page.search.query
    paint_times: list[float] = []

    def record_complete_paint() -> None:
        if grid.ranking.query is page.search.query is not previous_query and page.grid.has_all_thumbnails:
            paint_times.append(time.perf_counter())

    observer = PaintObserver(page, record_complete_paint)
    grid.viewport().installEventFilter(observer)
    clicked_at = time.perf_counter()
    QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.get_cell_rect(cell_index).center())
    wait_until(lambda: paint_times)
    return paint_times[0] - clicked_at


def report_click_latency(page: CollectionPage) -> None:
    """Click a cell at each of `CLICK_COUNT` evenly spaced scroll positions of the listing."""
    grid, scroll_bar, latencies_s = page.grid, page.grid.verticalScrollBar(), []
    for index in range(CLICK_COUNT):
        page.search.list_images()
        run_event_loop(0.2)
        scroll_bar.setValue(scroll_bar.maximum() * index // CLICK_COUNT)
        run_event_loop(0.2)
        # The first visible row may be clipped, so the cell is taken from the second.
        latencies_s.append(measure_click_latency(page, grid.find_positions(QRect(0, 0, 1, 1)).stop))
        run_event_loop(0.2)
    median_s = sorted(latencies_s)[CLICK_COUNT // 2]
    print(f"click to painted results: median {median_s * 1e3:.0f} ms, maximum {max(latencies_s) * 1e3:.0f} ms")


def report_frame_rate(name: str, update_view: Callable[[int], None], duration_s: float) -> None:
    """Call `update_view` with the frame index once per event loop iteration, which then repaints the view."""
    frame_times = [time.perf_counter()]

    def advance_frame() -> bool:
        update_view(len(frame_times))
        frame_times.append(time.perf_counter())
        return frame_times[-1] - frame_times[0] > duration_s

    wait_until(advance_frame)
    max_stall_s = max(later - earlier for earlier, later in pairwise(frame_times))
    print(f"{name}: {len(frame_times) / duration_s:.0f} frames a second, longest stall {max_stall_s * 1e3:.0f} ms")


def scroll_grid(page: CollectionPage) -> None:
    scroll_bar = page.grid.verticalScrollBar()
    scroll_bar.setValue((scroll_bar.value() + SCROLL_STEP_PX) % (scroll_bar.maximum() + 1))


def fill_thumbnail_cache(page: CollectionPage) -> None:
    """Scroll through the grid, one viewport at a time, until the thumbnail cache is full."""
    grid, scroll_bar = page.grid, page.grid.verticalScrollBar()
    for offset in range(0, scroll_bar.maximum(), grid.viewport().height())[:PAGE_COUNT]:
        scroll_bar.setValue(offset)
        wait_until(lambda: is_grid_painted(page))


def pan_and_zoom_map(page: CollectionPage, frame_index: int) -> None:
    canvas = page.map_panel.canvas
    canvas.viewport.pan_view(canvas.viewport.size * (0.01 if frame_index // 30 % 2 else -0.01))
    canvas.zoom_view(1.04 if frame_index // 90 % 2 == 0 else 1 / 1.04)


def report_map_frame_rates(page: CollectionPage) -> None:
    report_frame_rate("the small map, panned and zoomed", partial(pan_and_zoom_map, page), 5)
    page.window().action_registry["show_map"].trigger()
    for style in ("Dots", "Mosaic", "Pictures"):
        page.map_panel.canvas.zoom_view(0)
        page.map_panel.style_selector.get_button(style).click()
        wait_until(lambda: not page.window().tasks.is_busy)
        report_frame_rate(f"the large map as {style.lower()}", partial(pan_and_zoom_map, page), 8)


def report_interactions(page: CollectionPage) -> None:
    page.search.list_images()
    run_event_loop(3)
    if (progress := page.scheduler.progress) and progress.total:
        print(f"while {progress.stage.lower()}:")
        report_frame_rate("scrolling", lambda _: scroll_grid(page), 60)
    else:
        wait_until(lambda: not page.window().tasks.is_busy)
        report_click_latency(page)
        page.search.list_images()
        run_event_loop(0.3)
        report_frame_rate("scrolling", lambda _: scroll_grid(page), 5)
        fill_thumbnail_cache(page)
    if page.map_panel.canvas.scene:
        report_map_frame_rates(page)


def main() -> None:
    app = QApplication([])
    configure_application(app)
    window = MainWindow()
    window.resize(*map(int, sys.argv[2:4] or (1440, 900)))
    window.show()
    print(f"window exposed: {wait_until(lambda: window.windowHandle().isExposed()) - STARTED_AT:.2f} s")
    window.open_directory(Path(sys.argv[1]))
    print(f"first thumbnails: {wait_until(lambda: window.page and is_grid_painted(window.page)) - STARTED_AT:.2f} s")
    assert window.page
    measure_click_latency(window.page, 0)
    print(f"first search: {time.perf_counter() - STARTED_AT:.2f} s")
    report_interactions(window.page)
    print(f"peak memory: {read_peak_memory_mb():.0f} MB")
    close_started_at = time.perf_counter()
    window.close()
    print(f"closing: {time.perf_counter() - close_started_at:.2f} s", flush=True)
    # As in the program, skip interpreter shutdown: a background thread may still be in native code.
    os._exit(0)


if __name__ == "__main__":
    main()
