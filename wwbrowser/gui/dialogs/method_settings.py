"""The dialog that edits the settings of a method, with a form generated from its dataclass fields."""

from collections.abc import Callable
from dataclasses import Field, fields
from typing import Any

from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.gui.dialogs.base import Dialog
from wwbrowser.gui.widgets.buttons import create_button
from wwbrowser.gui.widgets.labels import Label


class MethodSettingsDialog(Dialog):
    def __init__(self, parent: QWidget, method: SimilarityMethod, on_apply: Callable[[SimilarityMethod], None]) -> None:
        super().__init__(parent, "Method settings")
        self._method, form = method, QFormLayout(horizontalSpacing=16, verticalSpacing=8)
        self.editors = {field.name: _create_editor(field) for field in fields(method)}
        for field in fields(method):
            form.addRow(field.metadata["description"], self.editors[field.name])
        self._show_settings(method)
        headings = Label(method.title, "title"), Label(method.summary, "muted", wrap=True)
        defaults_button = create_button("Defaults", lambda: self._show_settings(type(method)()))
        self.build_layout(*headings, form, footer=(defaults_button,), on_apply=lambda: on_apply(self._create_method()))
        self.setMinimumWidth(440)

    def _show_settings(self, method: SimilarityMethod) -> None:
        for name, editor in self.editors.items():
            editor.metaObject().userProperty().write(editor, getattr(method, name))

    def _create_method(self) -> SimilarityMethod:
        values = {name: editor.metaObject().userProperty().read(editor) for name, editor in self.editors.items()}
        return type(self._method)(**values)


def _create_editor(field: Field[Any]) -> QWidget:
    if choices := field.metadata["choices"]:
        combo_box = QComboBox()
        combo_box.addItems(choices)
        return combo_box
    if value_range := field.metadata["bounds"]:
        spin_box = QSpinBox() if isinstance(field.default, int) else QDoubleSpinBox()
        spin_box.setRange(*value_range)
        if isinstance(spin_box, QDoubleSpinBox):
            spin_box.setStepType(QAbstractSpinBox.StepType.AdaptiveDecimalStepType)
        return spin_box
    return QLineEdit()
