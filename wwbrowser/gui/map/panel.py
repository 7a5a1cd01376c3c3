"""The map canvas with its controls. Expanded to the whole window, it also has the legend and the layout options."""

import sys
from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QStackedWidget

from wwbrowser.core.tasks import Progress
from wwbrowser.gui.controllers.action_registry import ActionRegistry
from wwbrowser.gui.controllers.settings import Settings
from wwbrowser.gui.map.canvas import MapCanvas
from wwbrowser.gui.map.legend import MapLegend
from wwbrowser.gui.map.selection_bar import SelectionBar
from wwbrowser.gui.models.index_scheduler import IndexScheduler
from wwbrowser.gui.models.map_model import Colouring, MapModel
from wwbrowser.gui.widgets.buttons import SegmentedControl, create_icon_button
from wwbrowser.gui.widgets.labels import ElidedLabel, Label, PlaceholderLabel
from wwbrowser.gui.widgets.layouts import create_frame, create_hbox, create_vbox, set_properties
from wwbrowser.gui.widgets.zoom_input import ZOOM_STEP
from wwbrowser.layout.arrangement import MapStyle
from wwbrowser.layout.clusters import LEVELS
from wwbrowser.layout.groupings import count_directory_levels

_LEGEND_WIDTH_PX = 256
_MAX_DEPTH_BUTTON_COUNT = 8
_USAGE_HINT = "Click a picture to search, or a name to select. Shift and drag lassoes; Ctrl adds."


class MapPanel(QFrame):
    def __init__(
        self,
        model: MapModel,
        scheduler: IndexScheduler,
        canvas: MapCanvas,
        legend: MapLegend,
        selection_bar: SelectionBar,
        actions: ActionRegistry,
        settings: Settings,
    ) -> None:
        super().__init__()
        set_properties(self, objectName="panel")
        self._model, self._scheduler, self._settings, self._is_expanded = model, scheduler, settings, False
        self.canvas, self.legend, self.selection_bar, self.placeholder = (
            canvas,
            legend,
            selection_bar,
            PlaceholderLabel(),
        )
        model.style = _find_option(MapStyle, settings.get_value("map/style", ""))
        model.colouring = _find_option(Colouring, settings.get_value("map/colouring", ""))
        self._create_controls(actions)
        self._build_layout()
        self.style_selector.option_selected.connect(self._on_options_chosen)
        self.level_selector.option_selected.connect(self._on_level_chosen)
        self.colouring_box.activated.connect(self._on_options_chosen)
        self.layout_selector.option_selected.connect(self._on_layout_chosen)
        legend.points_hovered.connect(canvas.highlight_points)
        canvas.lasso_finished.connect(lambda: self._set_lasso_mode(False))
        model.changed.connect(self._update_content)
        model.progressed.connect(self._show_note)
        scheduler.changed.connect(self._update_placeholder)
        self.set_expanded(False)

    def set_expanded(self, is_expanded: bool) -> None:
        self._is_expanded = is_expanded
        for widget in (self.layout_selector, self.style_selector, self._legend_column, self._footer):
            widget.setVisible(is_expanded)
        self._title_label.setVisible(not is_expanded)
        self._expand_button.setVisible(not is_expanded)
        (self._legend_header if is_expanded else self._header).insertWidget(1, self.colouring_box)
        self._update_content()

    def update_selection(self) -> None:
        has_selection = self.selection_bar.update_content()
        self._footer.setCurrentIndex(has_selection)
        self._footer.setVisible(self._is_expanded or has_selection)
        self.legend.update_selection()

    def _create_controls(self, actions: ActionRegistry) -> None:
        canvas, self._title_label = self.canvas, Label("Map", "heading")
        tooltip = "Kruskal's stress: 0 if the distances are in exactly the order of the differences."
        self.stress_label = set_properties(Label(role="muted"), toolTip=tooltip)
        self.note_label = Label(role="muted", wrap=True)
        self.colouring_box = set_properties(
            QComboBox(), toolTip="What the map is coloured by", accessibleName="Colour by"
        )
        self.colouring_box.setProperty("role", "quiet")
        self.colouring_box.addItems(list(Colouring))
        self.colouring_box.setCurrentText(self._model.colouring)
        self.level_selector = SegmentedControl(tooltip="How finely to divide the pictures")
        tooltip = "Kruskal keeps large distances true; Neighbours gathers alike pictures"
        self.layout_selector = SegmentedControl(("Kruskal", "Neighbours"), tooltip)
        self.layout_selector.get_button(self._scheduler.layout_name.title()).setChecked(True)
        self.style_selector = SegmentedControl(MapStyle, "Dots lie exactly where the layout puts them")
        self.style_selector.get_button(self._model.style).setChecked(True)
        tooltip = "Lasso pictures (or drag with Shift)"
        self.lasso_button = create_icon_button("lasso", tooltip, lambda: self._set_lasso_mode(not canvas.is_lasso_mode))
        self.lasso_button.setCheckable(True)
        self.zoom_buttons = (
            create_icon_button("zoom_out", "Zoom out (−)", lambda: canvas.zoom_view(1 / ZOOM_STEP)),
            create_icon_button("zoom_in", "Zoom in (+)", lambda: canvas.zoom_view(ZOOM_STEP)),
            create_icon_button("fit", "Show the whole map (0)", lambda: canvas.zoom_view(0)),
        )
        self._expand_button = create_icon_button("expand", actions["show_map"].toolTip(), actions["show_map"].trigger)

    def _build_layout(self) -> None:
        self._pages, self._footer = QStackedWidget(), QStackedWidget()
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self.canvas)
        self._footer.addWidget(create_frame(create_hbox(ElidedLabel(_USAGE_HINT, "muted"), None, self.stress_label)))
        self._footer.addWidget(self.selection_bar)
        selectors = self._title_label, self.layout_selector, 16, self.style_selector
        self._header = create_hbox(
            *selectors, None, self.lasso_button, *self.zoom_buttons, self._expand_button, spacing=1
        )
        map_column = create_vbox(self._header, self._pages, self._footer, spacing=2)
        map_column.setStretch(1, 1)
        self._legend_header = create_hbox(Label("Colour by", "heading"), None, margins=(8, 3, 0, 0), spacing=0)
        level_row = create_hbox(self.level_selector, None, margins=(4, 0, 0, 0))
        self.note_label.setContentsMargins(8, 0, 0, 0)
        self._legend_column = create_frame(create_vbox(self._legend_header, level_row, self.note_label, self.legend))
        self._legend_column.setFixedWidth(_LEGEND_WIDTH_PX)
        self.setLayout(create_hbox(map_column, self._legend_column, margins=(12, 6, 8, 4), spacing=12))

    def _update_content(self) -> None:
        model, content = self._model, self._model.content
        self._pages.setCurrentIndex(content is not None)
        stress = content.arrangement.layout_map.stress if content else None
        self.stress_label.setText(
            "" if stress is None else "A first sketch" if np.isnan(stress) else f"Stress {stress:.3f}"
        )
        levels, current = [level.title() for level in LEVELS], model.cluster_level.title()
        if model.colouring is Colouring.DIRECTORY and content:
            depth_count = min(count_directory_levels(content.arrangement.images), _MAX_DEPTH_BUTTON_COUNT)
            levels = [*map(str, range(1, depth_count)), "All levels"]
            current = levels[min(model.directory_depth, depth_count) - 1]
        self.level_selector.set_options(levels)
        self.level_selector.get_button(current).setChecked(True)
        self.level_selector.setVisible(model.colouring in (Colouring.CLUSTER, Colouring.DIRECTORY) and len(levels) > 1)
        self._show_note(None)
        self._update_placeholder()
        self.update_selection()

    def _show_note(self, progress: Progress | None) -> None:
        note = self._model.content.note if self._model.content else ""
        self.note_label.setText(f"{progress.stage}, once: {progress.done / progress.total:.0%}" if progress else note)
        self.note_label.setVisible(bool(progress or note))

    def _on_options_chosen(self) -> None:
        model = self._model
        model.style, model.colouring = (
            MapStyle(self.style_selector.current_option),
            Colouring(self.colouring_box.currentText()),
        )
        self._settings.set_value("map/style", model.style.value)
        self._settings.set_value("map/colouring", model.colouring.value)
        model.update_content()

    def _on_level_chosen(self, option: str) -> None:
        if option.lower() in LEVELS:
            self._model.cluster_level = option.lower()
        else:
            self._model.directory_depth = int(option) if option.isdecimal() else sys.maxsize
        self._model.update_content()

    def _on_layout_chosen(self, title: str) -> None:
        self._settings.set_value("map/layout", title.lower())
        self.canvas.zoom_view(0)
        self._scheduler.set_layout_name(title.lower())

    def _set_lasso_mode(self, is_enabled: bool) -> None:
        self.canvas.is_lasso_mode = is_enabled
        self.lasso_button.setChecked(is_enabled)
        self.canvas.setCursor(Qt.CursorShape.CrossCursor if is_enabled else Qt.CursorShape.ArrowCursor)

    def _update_placeholder(self) -> None:
        text, layout_map = (
            "The map appears once the pictures have been compared.\nYou can search meanwhile.",
            self._scheduler.layout_map,
        )
        if self._scheduler.is_stopped:
            text = "Resume below to draw the map."
        elif layout_map is not None:
            text = "Arranging the map…" if len(layout_map.xy) else "With no pictures, there is nothing to map."
        self.placeholder.setText(text)


def _find_option[T: str](options: Iterable[T], text: str) -> T:
    """Return the option that equals `text`, or else the first."""
    return max(options, key=lambda option: option == text)
