"""The dialog that sets the weights of the everyday methods."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QSlider, QWidget

from wwbrowser.descriptors.base import MethodFamily
from wwbrowser.descriptors.registry import METHODS
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods
from wwbrowser.gui.dialogs.base import Dialog
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.gui.widgets.layouts import set_properties

_SLIDER_STEP_COUNT = 10
_DEFAULT_WEIGHTS = {"colour": 0.5, "texture": 0.5}


class MethodWeightsDialog(Dialog):
    def __init__(self, parent: QWidget, methods: WeightedMethods, on_apply: Callable[[WeightedMethods], None]) -> None:
        super().__init__(parent, "Mix methods")
        weights = (
            {part.name: weight for part, weight in methods.components}
            if len(methods.components) > 1
            else _DEFAULT_WEIGHTS
        )
        form = QFormLayout(horizontalSpacing=16, verticalSpacing=12)
        self.sliders, self._summary = {}, Label(role="muted")
        for name, method in METHODS.items():
            if method.family is MethodFamily.INDEXED:
                slider = self.sliders[name] = QSlider(Qt.Orientation.Horizontal)
                set_properties(slider, maximum=_SLIDER_STEP_COUNT, pageStep=1, toolTip=method.summary)
                slider.setValue(round(weights.get(name, 0) * _SLIDER_STEP_COUNT))
                slider.valueChanged.connect(self._update_summary)
                form.addRow(method.title, slider)
        heading = Label("How much should each count?", "heading")
        self.build_layout(heading, form, self._summary, on_apply=lambda: on_apply(self._read_methods()))
        self.setMinimumWidth(440)
        self._update_summary()

    def _read_methods(self) -> WeightedMethods:
        return parse_methods({name: slider.value() for name, slider in self.sliders.items()})

    def _update_summary(self) -> None:
        has_weight = any(slider.value() for slider in self.sliders.values())
        self.apply_button.setEnabled(has_weight)
        self._summary.setText(self._read_methods().title if has_weight else "Give at least one a weight.")
