"""The controls of the Explain view that change the shown pairs and their method, and leave the search alone."""

from dataclasses import fields, replace
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QFrame, QSpinBox, QToolButton

from wwbrowser.descriptors.registry import METHODS
from wwbrowser.gui.models.comparison_controller import ComparisonController
from wwbrowser.gui.widgets.layouts import create_hbox, set_properties

_COUNT_SETTING = "count"


class TeachingBar(QFrame):
    def __init__(self, comparisons: ComparisonController) -> None:
        super().__init__()
        self._comparisons = comparisons
        self.method_box = set_properties(QComboBox(), accessibleName="Method for this pair", maxVisibleItems=20)
        self.method_box.setToolTip("The method for the pairs shown here. The search keeps its own.")
        self.method_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.count_box = set_properties(
            QSpinBox(), accessibleName="Number of points", keyboardTracking=False, singleStep=5
        )
        self.pin_button = _create_toggle("Pin", "Keep this pair while you select another, or any two pictures")
        self.unlike_button = _create_toggle("Unlike pair", "Also show the first picture against one that is unlike it")
        self.figure_button = _create_toggle("Figure 1", "The papers' setting: 15 random pixels each, in red and green")
        items = self.method_box, self.count_box, 8, self.pin_button, self.unlike_button, self.figure_button
        self.setLayout(create_hbox(*items, spacing=4))
        self.method_box.activated.connect(self._on_method_chosen)
        self.count_box.valueChanged.connect(self._on_count_chosen)
        self.pin_button.clicked.connect(self._on_pin_clicked)
        self.unlike_button.clicked.connect(lambda is_checked: comparisons.change_options(shows_unlike=is_checked))
        self.figure_button.clicked.connect(comparisons.set_figure_1_options)
        comparisons.changed.connect(self._update_controls)

    def showEvent(self, _event: QShowEvent) -> None:
        """List the methods, of which a model may have been installed meanwhile."""
        self.method_box.clear()
        self.method_box.addItem("As in the search", None)
        for method in (method_type() for method_type in METHODS.values()):
            if method.explainer and not method.find_missing_dependency():
                self.method_box.addItem(method.title, method.name)
        self._update_controls()

    def _update_controls(self) -> None:
        options, reports = self._comparisons.options, self._comparisons.reports
        self.method_box.setCurrentIndex(max(self.method_box.findData(options.method.name), 0) if options.method else 0)
        method = options.method or (reports[0].explanation.method if reports else None)
        setting = next((item for item in fields(method) if item.name == _COUNT_SETTING), None) if method else None
        self.count_box.setEnabled(setting is not None)
        self.count_box.setToolTip(
            setting.metadata["description"] if setting else "Only the papers' methods can vary it"
        )
        with QSignalBlocker(self.count_box):
            count = getattr(method, _COUNT_SETTING, len(reports[0].explanation.provenances[1].boxes) if reports else 0)
            self.count_box.setRange(*(setting.metadata["bounds"] if setting else (count, count)))
            self.count_box.setValue(count)
            self.count_box.setSuffix(
                " blocks" if method and method.explainer and method.explainer.is_tiled else " points"
            )
        self.pin_button.setChecked(options.pinned is not None)
        self.unlike_button.setChecked(options.shows_unlike)
        self.figure_button.setChecked(self._comparisons.has_figure_1_options)

    def _on_method_chosen(self) -> None:
        name = self.method_box.currentData()
        self._comparisons.change_options(method=METHODS[name]() if name else None)

    def _on_count_chosen(self, count: int) -> None:
        if reports := self._comparisons.reports:
            method: Any = self._comparisons.options.method or reports[0].explanation.method
            self._comparisons.change_options(method=replace(method, count=count))

    def _on_pin_clicked(self, is_checked: bool) -> None:
        comparisons = self._comparisons
        comparisons.change_options(pinned=comparisons.comparison if is_checked else None, shows_unlike=False)


def _create_toggle(text: str, tooltip: str) -> QToolButton:
    return set_properties(QToolButton(), text=text, toolTip=tooltip, checkable=True)
