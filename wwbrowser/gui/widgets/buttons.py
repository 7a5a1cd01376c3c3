"""Button factories, and the segmented control: a row of mutually exclusive buttons, identified by their text."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QButtonGroup, QPushButton, QToolButton, QWidget

from wwbrowser.gui.widgets.layouts import clear_layout, create_hbox, set_properties
from wwbrowser.gui.widgets.theme import create_icon


class SegmentedControl(QWidget):
    option_selected = Signal(str)

    def __init__(self, options: Iterable[str] = (), tooltip: str = "") -> None:
        super().__init__(toolTip=tooltip)
        self._group, self._row = QButtonGroup(self), create_hbox(spacing=1)
        self._group.buttonClicked.connect(lambda button: self.option_selected.emit(button.text()))
        self.setLayout(self._row)
        self.set_options(options)

    def set_options(self, options: Iterable[str]) -> None:
        """Replace the buttons and check the first one, unless `options` is unchanged."""
        if (options := list(options)) != [button.text() for button in self._group.buttons()]:
            for button in self._group.buttons():
                self._group.removeButton(button)
            clear_layout(self._row)
            for option in options:
                button = set_properties(QToolButton(), text=option, checkable=True, checked=option == options[0])
                self._group.addButton(button)
                self._row.addWidget(button)

    def get_button(self, option: str) -> QAbstractButton:
        return next(button for button in self._group.buttons() if button.text() == option)

    @property
    def current_option(self) -> str:
        return next(button.text() for button in self._group.buttons() if button.isChecked())


def create_action_button(action: QAction, *, show_text: bool = False) -> QToolButton:
    button = set_properties(QToolButton(), iconSize=QSize(18, 18), focusPolicy=Qt.FocusPolicy.TabFocus)
    button.setDefaultAction(action)
    if show_text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def create_icon_button(icon_name: str, tooltip: str, on_click: Callable[[], object]) -> QToolButton:
    button = set_properties(QToolButton(), icon=create_icon(icon_name), toolTip=tooltip, accessibleName=tooltip)
    button.clicked.connect(lambda: on_click())
    return set_properties(button, iconSize=QSize(18, 18), focusPolicy=Qt.FocusPolicy.TabFocus)


def create_remove_button(tooltip: str, on_click: Callable[[], object]) -> QToolButton:
    button = create_icon_button("close", tooltip, on_click)
    return set_properties(button, iconSize=QSize(14, 14), styleSheet="padding: 2px")


def create_button(text: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    button = QPushButton(text, autoDefault=False)
    button.setProperty("role", role)
    button.clicked.connect(lambda: on_click())
    return button
