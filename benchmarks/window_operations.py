"""Latency, longest event loop stall and peak memory of each common operation in the window.

Usage: python benchmarks/window_operations.py FOLDER    with a display, and FOLDER already indexed
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from unittest.mock import Mock, patch

from wwbrowser.__main__ import tune_process

# As in the program, this must precede the import of NumPy.
tune_process()

from events import read_peak_memory_mb, run_event_loop, wait_until
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from wwbrowser.gui.app import export_controller
from wwbrowser.gui.app.collection_page import CollectionPage
from wwbrowser.gui.app.main import configure_application
from wwbrowser.gui.app.main_window import MainWindow
from wwbrowser.gui.dialogs.file_choosers import choose_directory, choose_save_path
from wwbrowser.gui.duplicates.dialog import DuplicatesDialog
from wwbrowser.search.metadata_filters import WordsFilter
from wwbrowser.search.query import ImageQuery

LEFT_BUTTON = Qt.MouseButton.LeftButton


def drag_mouse(
    widget: QWidget, vertices: list[tuple[float, float]], modifier: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier
) -> None:
    """Drag through `vertices`, which are (x, y) as fractions of the widget's size."""
    points = [QPoint(int(x * widget.width()), int(y * widget.height())) for x, y in vertices]
    QTest.mousePress(widget, LEFT_BUTTON, modifier, points[0])
    for point in points[1:]:
        QTest.mouseMove(widget, point)
    QTest.mouseRelease(widget, LEFT_BUTTON, modifier, points[-1])


class OperationBenchmark:
    """A sequence of operations on one open collection. Each depends on the state that the previous one leaves."""

    def __init__(self, window: MainWindow, page: CollectionPage, output_directory: Path) -> None:
        self._window, self._page, self._output_directory = window, page, output_directory

    def measure_searches(self) -> None:
        page, search, measure = self._page, self._page.search, self._measure_operation
        measure("search by image", self._click_first_cell)
        measure("scroll past its shortlist", self._scroll_to_end)
        measure("more like this", lambda: QTest.keyClick(page.grid, Qt.Key.Key_M))
        measure("less like this", lambda: QTest.keyClick(page.grid, Qt.Key.Key_L))
        measure(
            "filter by name",
            lambda: page.filter_bar.name_edit.setText("1"),
            lambda: search.query.find_filter(WordsFilter) is not None and self._has_results(),
        )
        measure(
            "fold bursts", page.filter_bar.fold_box.toggle, lambda: search.query.fold_bursts and self._has_results()
        )
        self._measure_export("export_results", "results.csv")
        self._measure_export("export_sheet", "sheet.png")
        self._measure_export("copy_to", "copies")
        self._measure_export("export_tree", "tree.svg")
        page.filter_bar.reset_filters()
        run_event_loop(0.5)
        measure("search by another image", lambda: search.search_by_image(page.selection.current_id))
        measure("first region", lambda: drag_mouse(page.header.preview, [(0.2, 0.2), (0.7, 0.7)]))
        query = search.query
        assert isinstance(query, ImageQuery)
        measure("second region", lambda: search.submit_query(query.replace_region((0.4, 0.1, 0.9, 0.8))))
        measure("scroll past its shortlist", self._scroll_to_end)
        measure("first palette", page.header.palette_bar.click)
        measure("remove one colour", page.header.palette_editor.swatches[0].remove_button.click)
        measure("outliers", self._window.action_registry["unusual"].trigger)
        measure("outliers within subdirectories", self._window.action_registry["misfiled"].trigger)

    def measure_selections(self) -> None:
        page, canvas, measure = self._page, self._page.map_panel.canvas, self._measure_operation
        measure("list all images", self._window.action_registry["clear"].trigger)
        measure("select all", lambda: QTest.keyClick(page.grid, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier))
        measure(
            "copy all to the clipboard",
            self._window.action_registry["copy"].trigger,
            lambda: not self._window.tasks.is_busy,
        )
        measure(
            "lasso half the map",
            lambda: drag_mouse(canvas, [(0, 0), (0.5, 0), (0.5, 1), (0, 1)], Qt.KeyboardModifier.ShiftModifier),
        )
        measure("search by a lassoed image", self._click_first_cell)
        self._measure_export("export_map", "map.png")
        actions, panel, is_idle = self._window.action_registry, page.map_panel, lambda: not self._window.tasks.is_busy
        measure("explain", actions["show_explain"].trigger, is_idle)
        measure("Figure 1", page.tree_panel.teaching_bar.figure_button.click, is_idle)
        measure("the large map", actions["show_map"].trigger, is_idle)
        measure("select a cluster", lambda: panel.legend.clicked.emit(panel.legend.model().index(0)), is_idle)
        for level in ("Fine", "Coarse", "Medium"):
            measure(f"{level.lower()} clusters", panel.level_selector.get_button(level).click, is_idle)
        for index in (*range(1, panel.colouring_box.count()), 0):
            panel.colouring_box.setCurrentIndex(index)
            name = f"colour by {panel.colouring_box.currentText().lower()}"
            measure(name, partial(panel.colouring_box.activated.emit, index), is_idle)
        measure("mosaic", panel.style_selector.get_button("Mosaic").click, is_idle)
        self._measure_export("export_map", "mosaic.png")
        self._measure_export("export_map", "mosaic.json")
        measure("pictures", panel.style_selector.get_button("Pictures").click, is_idle)
        measure("browse", actions["show_browse"].trigger, is_idle)

    def measure_duplicates(self) -> None:
        def get_dialog() -> DuplicatesDialog:
            return list(self._window.findChildren(DuplicatesDialog))[-1]

        def is_finished() -> bool:
            return not get_dialog().stop_button.isVisible()

        open_dialog, measure = self._window.action_registry["duplicates"].trigger, self._measure_operation
        measure("duplicates: the first groups", open_dialog, lambda: bool(get_dialog().model.files) or is_finished())
        measure("duplicates: the remaining groups", lambda: None, is_finished)
        get_dialog().reject()
        measure("duplicates: warm", open_dialog, is_finished)
        if get_dialog().model.files:
            measure("toggle a check box", lambda: get_dialog().model.toggle_check(1))

    def _measure_operation(
        self, name: str, start_operation: Callable[[], object], is_done: Callable[[], bool] | None = None
    ) -> None:
        """Print one table row. By default, an operation is done when the grid has its results and thumbnails."""
        poll_times, done_flags = [time.perf_counter()], []

        def poll_operation() -> bool:
            poll_times.append(time.perf_counter())
            done_flags.append((is_done or self._has_results)())
            # Two consecutive polls are required, since thumbnails are only requested by the paint between them.
            return done_flags[-2:] == [True, True]

        start_operation()
        wait_until(poll_operation)
        latency_s = poll_times[-1] - poll_times[0]
        max_stall_s = max(later - earlier for earlier, later in pairwise(poll_times))
        print(
            f"| {name} | {latency_s:.2f} s | {max_stall_s * 1e3:.0f} ms | {read_peak_memory_mb():.0f} MB |", flush=True
        )
        run_event_loop(0.4)

    def _measure_export(self, action_name: str, output_name: str) -> None:
        """Measure an export, with the file dialogs replaced by stubs that choose `output_name` immediately."""
        path = self._output_directory / output_name
        messages: list[str] = []
        self._page.exporter.finished.connect(messages.append)
        stubs = {
            choose_save_path.__name__: lambda _parent, _name, _file_types, on_chosen, _start: on_chosen(path),
            choose_directory.__name__: lambda _parent, _title, on_chosen, _start: on_chosen(path),
            "NamePrompt": lambda _parent, _title, _label, on_named, text, **_: Mock(open=lambda: on_named(text)),
        }
        with patch.multiple(export_controller, **stubs):
            action = self._window.action_registry[action_name]
            self._measure_operation(f"export {output_name}", action.trigger, lambda: bool(messages))

    def _has_results(self) -> bool:
        search, grid = self._page.search, self._page.grid
        return not search.is_busy and grid.ranking.query is search.query and grid.has_all_thumbnails

    def _click_first_cell(self) -> None:
        QTest.mouseClick(self._page.grid.viewport(), LEFT_BUTTON, pos=self._page.grid.get_cell_rect(0).center())

    def _scroll_to_end(self) -> None:
        scroll_bar = self._page.grid.verticalScrollBar()
        scroll_bar.setValue(scroll_bar.maximum())


def main() -> None:
    app = QApplication([])
    configure_application(app)
    window = MainWindow()
    window.resize(1440, 900)
    window.show()
    window.open_directory(Path(sys.argv[1]))
    wait_until(lambda: window.page and window.page.scheduler.report and not window.tasks.is_busy)
    assert window.page
    run_event_loop(2)
    print("| operation | latency | longest stall | peak memory so far |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as output_directory:
        benchmark = OperationBenchmark(window, window.page, Path(output_directory))
        benchmark.measure_searches()
        benchmark.measure_selections()
        benchmark.measure_duplicates()
        window.close()
    # As in the program, skip interpreter shutdown: a background thread may still be in native code.
    os._exit(0)


if __name__ == "__main__":
    main()
