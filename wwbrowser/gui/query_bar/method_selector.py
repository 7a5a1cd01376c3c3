"""The menu button that selects the similarity method. The everyday family is at the top level, others in submenus."""

from dataclasses import fields

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QToolButton

from wwbrowser.descriptors.base import MethodFamily
from wwbrowser.descriptors.registry import METHODS
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods
from wwbrowser.gui.dialogs.method_settings import MethodSettingsDialog
from wwbrowser.gui.dialogs.method_weights import MethodWeightsDialog
from wwbrowser.gui.dialogs.model_download import ModelDownloadDialog
from wwbrowser.gui.widgets.layouts import set_properties
from wwbrowser.search.query import PaletteQuery, Query, TextQuery


class MethodSelector(QToolButton):
    methods_chosen = Signal(object)

    def __init__(self, methods: WeightedMethods) -> None:
        super().__init__()
        set_properties(self, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup, accessibleName="Match by")
        self.setProperty("role", "choice")
        menu = QMenu(self, toolTipsVisible=True)
        self.method_actions = {}
        for family in MethodFamily:
            members = [method for method in METHODS.values() if method.family is family]
            family_menu = menu if family is MethodFamily.INDEXED or not members else menu.addMenu(family.value)
            family_menu.setToolTipsVisible(True)
            for method in members:
                action = self.method_actions[method.name] = family_menu.addAction(method.title)
                set_properties(action, checkable=True, toolTip=method.summary)
                action.triggered.connect(lambda _=False, name=method.name: self._set_methods(parse_methods(name)))
            if family is MethodFamily.INDEXED:
                self.weights_action = menu.addAction(
                    "Mix…", lambda: MethodWeightsDialog(self, self._methods, self._set_methods).open()
                )
                menu.addSeparator()
        menu.addSeparator()
        self.settings_action = menu.addAction("Settings…", self._edit_settings)
        self.setMenu(menu)
        self._display_methods(methods)

    def sync_with_query(self, query: Query) -> None:
        """Disable the choices that `query` excludes: all for a palette or a text, and some for a region or outliers."""
        self._display_methods(query.methods)
        self.setEnabled(not isinstance(query, PaletteQuery | TextQuery))
        self.setText(query.scoring_methods.title)
        for name, action in self.method_actions.items():
            action.setEnabled(not query.needs_embeddings or METHODS[name]().embedder is not None)

    def _set_methods(self, methods: WeightedMethods) -> None:
        for method in methods.methods:
            if dependency := method.find_missing_dependency():
                self._display_methods(self._methods)
                ModelDownloadDialog(self, method, dependency, lambda: self._set_methods(methods)).open()
                return
        self._display_methods(methods)
        self.methods_chosen.emit(methods)

    def _display_methods(self, methods: WeightedMethods) -> None:
        self._methods, is_single = methods, len(methods.components) == 1
        self.setText(methods.title)
        self.setToolTip(methods.primary_method.summary if is_single else "A mix of methods, by weight")
        self.settings_action.setEnabled(is_single and bool(fields(methods.primary_method)))
        for name, action in self.method_actions.items():
            action.setChecked(is_single and name == methods.primary_method.name)

    def _edit_settings(self) -> None:
        MethodSettingsDialog(
            self, self._methods.primary_method, lambda value: self._set_methods(parse_methods(value))
        ).open()
