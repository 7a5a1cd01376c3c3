"""Pop-up menus that are built for one use."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

type MenuEntries = dict[str, Callable[[], object]]


def show_menu(parent: QWidget, entries: Mapping[str, Callable[[], object]], global_point: QPoint) -> None:
    if entries:
        menu = QMenu(parent)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, handler in entries.items():
            menu.addAction(text).triggered.connect(lambda _=False, handler=handler: handler())
        menu.popup(global_point)
