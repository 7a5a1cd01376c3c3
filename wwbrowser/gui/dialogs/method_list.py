"""A checkable list of the current methods, with their settings, and of all methods without missing dependencies."""

from collections.abc import Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from wwbrowser.descriptors.registry import METHODS
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods


class MethodList(QListWidget):
    def __init__(self, current_methods: WeightedMethods, checked_specs: Collection[str]) -> None:
        super().__init__()
        available = [parse_methods(name) for name, method in METHODS.items() if not method().find_missing_dependency()]
        self._items: dict[WeightedMethods, QListWidgetItem] = {}
        for methods in dict.fromkeys([current_methods, *available]):
            item = self._items[methods] = QListWidgetItem(methods.title, self)
            item.setToolTip(methods.primary_method.summary)
            is_checked = methods == current_methods or methods.spec in checked_specs
            item.setCheckState(Qt.CheckState.Checked if is_checked else Qt.CheckState.Unchecked)
        self.setFixedWidth(self.sizeHintForColumn(0) + 30)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def checked_methods(self) -> list[WeightedMethods]:
        return [methods for methods, item in self._items.items() if item.checkState() == Qt.CheckState.Checked]
