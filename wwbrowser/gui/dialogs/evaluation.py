"""The dialog that measures the retrieval precision and recall of methods on a collection with class labels."""

from functools import partial
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtWidgets import QFormLayout, QHeaderView, QSpinBox, QTreeWidgetItem, QWidget

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.plot_colours import GROUP_COLOURS
from wwbrowser.core.roots import Roots
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods
from wwbrowser.evaluation.paper_experiments import JOURNAL_QUERY_COUNT, Experiments, run_experiments
from wwbrowser.evaluation.reports.tables import save_evaluation
from wwbrowser.evaluation.results import Evaluation, RetrievalMetrics
from wwbrowser.gui.dialogs.base import TaskDialog
from wwbrowser.gui.dialogs.file_choosers import FIGURE_FORMATS, TABLE_FORMATS, choose_directory, choose_save_path
from wwbrowser.gui.dialogs.method_list import MethodList
from wwbrowser.gui.widgets.buttons import create_button
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.gui.widgets.layouts import create_hbox, create_vbox, set_properties
from wwbrowser.gui.widgets.plot_widget import ThemedPlot
from wwbrowser.gui.widgets.tables import create_table, fill_table
from wwbrowser.gui.widgets.theme import create_swatch_icon
from wwbrowser.services.evaluation import evaluate


class EvaluationDialog(TaskDialog):
    def __init__(self, parent: QWidget, roots: Roots, methods: WeightedMethods) -> None:
        super().__init__(parent, "Evaluate methods")
        self._roots, self._method_list = roots, MethodList(methods, ("blocks", "hist-intersection"))
        self._evaluation: Evaluation | None = None
        self._top_k_spin = set_properties(QSpinBox(), minimum=1, maximum=1000, value=10)
        self._query_spin = set_properties(QSpinBox(), maximum=100, specialValueText="All, in turn", suffix=" set aside")
        self._query_spin.setToolTip("Leave-one-out, or this many from each class set aside, as in the paper")
        form = QFormLayout()
        form.addRow("Matches", self._top_k_spin)
        form.addRow("Queries", self._query_spin)
        self.run_button = create_button("Evaluate", self._start_evaluation, "primary")
        choose_path = partial(choose_save_path, self, "evaluation", TABLE_FORMATS | FIGURE_FORMATS, self._save_results)
        self._save_button = set_properties(create_button("Save…", choose_path), enabled=False)
        choose_output = partial(choose_directory, self, "Write the results to", self._start_experiments)
        rerun_button = create_button("Rerun the papers…", choose_output)
        rerun_button.setToolTip("Write the counterparts of the papers' tables and figures. It takes some minutes.")
        self._summary = Label("Classes come from subfolders, or from file names such as eagles135074.ppm.", wrap=True)
        self.table, self._plot = create_table("Method", "Precision", "Recall", "mAP"), ThemedPlot()
        self.table.setRootIsDecorated(True)
        # The numbers get their full width, and a long name is elided.
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setToolTip("Means with their 95% confidence intervals. Open a row for its classes.")
        self._plot.set_axis_labels("Recall", "Precision")
        self._plot.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.02)
        self._plot.setMouseEnabled(False, False)
        results_layout = create_vbox(self._summary, self.error_label, self.table, self._plot)
        results_layout.setStretch(2, 2)
        results_layout.setStretch(3, 3)
        body = create_hbox(create_vbox(self._method_list, form, self.run_button, spacing=10), spacing=18)
        body.addLayout(results_layout, stretch=1)
        self.build_layout(body, footer=(rerun_button, self._save_button, self.progress))
        self.resize(1120, 720)

    def _start_evaluation(self) -> None:
        top_k, query_count = self._top_k_spin.value(), self._query_spin.value() or None
        run = partial(evaluate, self._roots, self._method_list.checked_methods, top=top_k, queries=query_count)
        self.submit_task(lambda task: run(on_progress=task.forward_progress), self._show_results)

    def _show_results(self, evaluation: Evaluation) -> None:
        self._evaluation, results = evaluation, evaluation.results
        self._summary.setText(evaluation.summary)
        self._save_button.setEnabled(True)
        self.table.setHeaderLabels(["Method", f"Precision at {evaluation.top}", f"Recall at {evaluation.top}", "mAP"])
        fill_table(self.table, [_format_row(parse_methods(result.method).title, result.overall) for result in results])
        self._plot.plotItem.clear()
        for row, result in enumerate(results):
            colour, item, curve = GROUP_COLOURS[row % len(GROUP_COLOURS)], self.table.topLevelItem(row), result.curve
            assert item
            item.setIcon(0, create_swatch_icon(colour))
            item.addChildren([QTreeWidgetItem(_format_row(name, metrics)) for name, metrics in result.classes.items()])
            self._plot.plotItem.plot(curve.recall, curve.precision, pen=pg.mkPen(colour, width=2), antialias=True)

    def _save_results(self, path: Path) -> None:
        if self._evaluation:
            write_file = partial(save_evaluation, self._evaluation, path, overwrite=True)
            self.submit_write(write_file, lambda: self._summary.setText(f"Saved {sanitize_text(path)}"))

    def _start_experiments(self, output_directory: Path) -> None:
        top_k, query_count = self._top_k_spin.value(), self._query_spin.value() or JOURNAL_QUERY_COUNT
        message = f"The tables and figures are in {sanitize_text(output_directory)}"

        def write_files(experiments: Experiments) -> None:
            from wwbrowser.evaluation.reports.paper_figures import save_experiments

            save_experiments(experiments, output_directory)

        self.submit_task(
            lambda task: run_experiments(self._roots, top=top_k, queries=query_count, task=task),
            lambda result: self.submit_write(partial(write_files, result), lambda: self._summary.setText(message)),
        )


def _format_row(name: str, metrics: RetrievalMetrics) -> list[str]:
    intervals = metrics.precision, metrics.recall, metrics.average_precision
    return [sanitize_text(name), *(f"{item.mean:.3f}  ({item.low:.3f}–{item.high:.3f})" for item in intervals)]
