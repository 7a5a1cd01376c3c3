"""The arrangement of the panels: all together for browsing, or the map or the explanation alone, over a filmstrip."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QFrame, QSplitter, QWidget

from wwbrowser.gui.controllers.settings import Settings
from wwbrowser.gui.explanation.panel import ExplanationPanel
from wwbrowser.gui.map.panel import MapPanel
from wwbrowser.gui.query_bar.toolbar import ViewMode
from wwbrowser.gui.widgets.layouts import create_vbox

_COLUMN_WIDTHS_PX, _PANEL_HEIGHTS_PX = [190, 630, 460], [240, 290, 72]
_MIN_GRID_WIDTH_PX = 340


class Workspace(QFrame):
    def __init__(
        self,
        sidebar: QWidget,
        grid_column: QWidget,
        map_panel: MapPanel,
        tree_panel: ExplanationPanel,
        details_panel: QWidget,
        filmstrip: QWidget,
        settings: Settings,
    ) -> None:
        super().__init__()
        self.mode, self._settings = ViewMode.BROWSE, settings
        self._sidebar, self._map_panel, self._tree_panel, self._filmstrip = sidebar, map_panel, tree_panel, filmstrip
        self._browse_widgets = grid_column, details_panel
        self._has_sidebar = settings.get_value("layout/sidebar", True)
        self.panels, self.columns = (
            QSplitter(way, handleWidth=1) for way in (Qt.Orientation.Vertical, Qt.Orientation.Horizontal)
        )
        for splitter, widgets, stretches in (
            (self.panels, (map_panel, tree_panel, details_panel), (5, 5, 1)),
            (self.columns, (sidebar, grid_column, self.panels), (0, 3, 2)),
        ):
            for index, (widget, stretch) in enumerate(zip(widgets, stretches, strict=True)):
                splitter.addWidget(widget)
                splitter.setStretchFactor(index, stretch)
        # Below this width the column collapses altogether.
        grid_column.setMinimumWidth(_MIN_GRID_WIDTH_PX)
        self._splitters = {"layout/columns": self.columns, "layout/panels": self.panels}
        self._browse_states = {key: settings.get_value(key, QByteArray()) for key in self._splitters}
        self.setLayout(layout := create_vbox(self.columns, filmstrip, spacing=0))
        layout.setStretch(0, 1)
        # Otherwise a switch of mode could enlarge the window, while the panels of both modes are shown.
        self.columns.setMinimumSize(_MIN_GRID_WIDTH_PX, 200)
        self.reset_sizes()
        self._show_mode()

    def set_mode(self, mode: ViewMode) -> None:
        if mode is not self.mode:
            self._remember_sizes()
            self.mode = mode
            self._show_mode()

    def toggle_sidebar(self) -> None:
        self._has_sidebar = not self._has_sidebar
        self._sidebar.setVisible(self._has_sidebar and self.mode is ViewMode.BROWSE)

    def reset_sizes(self) -> None:
        self.columns.setSizes(_COLUMN_WIDTHS_PX)
        self.panels.setSizes(_PANEL_HEIGHTS_PX)

    def reveal_details(self) -> None:
        if not all(splitter.sizes()[-1] for splitter in self._splitters.values()):
            self.reset_sizes()

    def save_settings(self) -> None:
        self._remember_sizes()
        for key, value in (self._browse_states | {"layout/sidebar": self._has_sidebar}).items():
            self._settings.set_value(key, value)

    def _remember_sizes(self) -> None:
        if self.mode is ViewMode.BROWSE:
            self._browse_states = {key: splitter.saveState() for key, splitter in self._splitters.items()}

    def _show_mode(self) -> None:
        is_browsing = self.mode is ViewMode.BROWSE
        self._map_panel.set_expanded(self.mode is ViewMode.MAP)
        self._tree_panel.set_expanded(self.mode is ViewMode.EXPLAIN)
        self._filmstrip.setHidden(is_browsing)
        self._sidebar.setHidden(not (is_browsing and self._has_sidebar))
        for widget in self._browse_widgets:
            widget.setHidden(not is_browsing)
        self._map_panel.setHidden(self.mode is ViewMode.EXPLAIN)
        self._tree_panel.setHidden(self.mode is ViewMode.MAP)
        # The sizes are reset first, since the panel that gets the window may be collapsed.
        self.reset_sizes()
        for key, splitter in self._splitters.items() if is_browsing else ():
            splitter.restoreState(self._browse_states[key])
