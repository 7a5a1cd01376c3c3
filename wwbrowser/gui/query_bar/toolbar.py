"""The toolbar of the collection page."""

from enum import StrEnum

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSlider, QWidget

from wwbrowser.gui.controllers.action_registry import ActionRegistry
from wwbrowser.gui.widgets.buttons import SegmentedControl, create_action_button
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.gui.widgets.layouts import create_hbox, set_properties

CELL_SIZE_STEP_PX = 30


class ViewMode(StrEnum):
    BROWSE = "Browse"
    MAP = "Map"
    EXPLAIN = "Explain"

    @property
    def action_name(self) -> str:
        return f"show_{self.lower()}"


class Toolbar(QFrame):
    def __init__(
        self, actions: ActionRegistry, method_selector: QWidget, words_edit: QWidget, name_edit: QWidget
    ) -> None:
        super().__init__()
        set_properties(self, objectName="bar")
        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        set_properties(self.size_slider, minimum=90, maximum=420, singleStep=CELL_SIZE_STEP_PX)
        set_properties(self.size_slider, focusPolicy=Qt.FocusPolicy.TabFocus, minimumWidth=60, maximumWidth=110)
        self.size_slider.setAccessibleName("Thumbnail size")
        self.size_slider.setToolTip("Thumbnail size (Ctrl with + or −, or with the wheel)")
        self.buttons = {
            name: create_action_button(actions[name])
            for name in ("back", "forward", "open_query", "colours", "filters")
        }
        back, forward, by_file, by_colour, filters = self.buttons.values()
        navigation_items = (
            create_action_button(actions["sidebar"]),
            create_action_button(actions["open"], show_text=True),
            8,
            back,
            forward,
            12,
        )
        query_items = words_edit, by_file, by_colour, 12, Label("Match by", "muted"), 2, method_selector, None
        self.mode_selector = set_properties(SegmentedControl(ViewMode), objectName="modes")
        for mode in ViewMode:
            self.mode_selector.get_button(mode).setToolTip(actions[mode.action_name].toolTip())
        view_items = name_edit, filters, 12, self.mode_selector
        layout = create_hbox(*navigation_items, *query_items, *view_items, spacing=4, margins=(8, 4, 8, 7))
        layout.setStretchFactor(words_edit, 100)
        self.setLayout(layout)

    def resize_cells(self, step_px: int) -> None:
        self.size_slider.setValue(self.size_slider.value() + step_px)
