"""The explanation of the selected match, or a heat map for words. Expanded to the window, it has the teaching aids."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QStackedWidget

from wwbrowser.explain.diagrams import UNFOLDED, Step
from wwbrowser.explain.heat_map import HeatMap
from wwbrowser.explain.report import PairReport, Sheet
from wwbrowser.gui.controllers.action_registry import ActionRegistry
from wwbrowser.gui.controllers.settings import Settings
from wwbrowser.gui.explanation.heat_map_view import HeatMapView
from wwbrowser.gui.explanation.pair_view import PairView
from wwbrowser.gui.explanation.teaching_bar import TeachingBar
from wwbrowser.gui.models.comparison_controller import ComparisonController, PairOptions
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.gui.widgets.buttons import SegmentedControl, create_icon_button
from wwbrowser.gui.widgets.labels import ElidedLabel, Label, PlaceholderLabel
from wwbrowser.gui.widgets.layouts import create_frame, create_hbox, create_vbox, set_properties
from wwbrowser.imaging.preprocessing import ImageReader
from wwbrowser.search.query import OutlierQuery

_HEAT_MAP_OPTION = "Words"
# The text grows with the window, from this width on.
_BASE_WIDTH_PX = 1000
_MIN_TWO_DIAGRAM_HEIGHT_PX = 700


class ExplanationPanel(QFrame):
    def __init__(
        self,
        comparisons: ComparisonController,
        search: SearchController,
        read_image: ImageReader,
        tasks: TaskGroup,
        actions: ActionRegistry,
        settings: Settings,
    ) -> None:
        super().__init__()
        set_properties(self, objectName="panel")
        self._comparisons, self._search, self._settings, self._is_expanded = comparisons, search, settings, False
        comparisons.options = PairOptions(layout_name=settings.get_value("tree/plane", ""))
        self.sheet: Sheet | None = None
        """The pairs that are shown, if any."""
        self.pair_views = PairView(read_image, tasks), PairView(read_image, tasks)
        self.teaching_bar = TeachingBar(comparisons)
        self.method_selector = SegmentedControl(tooltip="Which method's tree to show")
        self.plane_selector = SegmentedControl(
            tooltip="The plane of colours; or the whole tree, with true edge lengths"
        )
        self.step_selector = SegmentedControl(Step, "The steps of the test (Page Up and Page Down)")
        self.step_selector.get_button(Step.RESULT).setChecked(True)
        self.rebuild_box = QCheckBox("Test in this plane")
        self.rebuild_box.setToolTip("Test on these two coordinates alone. That is not the test behind the score.")
        self.heat_map_view, self.heat_map_label = HeatMapView(), Label(wrap=True)
        self._placeholder, self._title_label = PlaceholderLabel(), ElidedLabel(role="heading", elide_right=True)
        self._expand_button = create_icon_button(
            "expand", actions["show_explain"].toolTip(), actions["show_explain"].trigger
        )
        self._build_layout()
        self.method_selector.option_selected.connect(self._on_method_chosen)
        self.plane_selector.option_selected.connect(self._on_plane_chosen)
        self.step_selector.option_selected.connect(self._update_content)
        self.rebuild_box.clicked.connect(lambda is_checked: comparisons.change_options(rebuild=is_checked))
        comparisons.changed.connect(self._update_content)
        self._update_content()

    @property
    def report(self) -> PairReport | None:
        return self.sheet.reports[0] if self.sheet else None

    def set_expanded(self, is_expanded: bool) -> None:
        """The teaching options rest while the panel is small, so that it always explains the search."""
        if is_expanded != self._is_expanded:
            self._is_expanded = is_expanded
            self._comparisons.set_teaching(is_expanded)
            self._update_content()

    def move_step(self, offset: int) -> None:
        steps = list(Step)
        index = (steps.index(Step(self.step_selector.current_option)) + offset) % len(steps)
        self.step_selector.get_button(steps[index]).click()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        if self._is_expanded:
            self._update_content()

    def _build_layout(self) -> None:
        heat_map_layout = create_vbox(self.heat_map_view, self.heat_map_label, spacing=8)
        heat_map_layout.setStretch(0, 1)
        self.heat_map_label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        pair_layout = create_vbox(*self.pair_views, spacing=10)
        self._pages = QStackedWidget()
        for index in range(len(self.pair_views)):
            pair_layout.setStretch(index, 1)
        for page in (self._placeholder, create_frame(pair_layout), create_frame(heat_map_layout)):
            self._pages.addWidget(page)
        right_items = self.method_selector, self.rebuild_box, self.plane_selector, self._expand_button
        header = create_frame(create_hbox(self._title_label, self.teaching_bar, None, *right_items))
        # The controls must not force the window wider.
        header.setMinimumSize(1, 28)
        self._step_row = create_frame(create_hbox(Label("Step by step", "muted"), self.step_selector, None))
        layout = create_vbox(header, self._pages, self._step_row, margins=(12, 6, 8, 4), spacing=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _update_content(self) -> None:
        comparisons, is_expanded = self._comparisons, self._is_expanded
        reports, heat_map, options = comparisons.reports, comparisons.heat_map, comparisons.options
        titles = [tree.method.title for tree in reports[0].comparison.explanations] if reports else []
        self.method_selector.set_options([_HEAT_MAP_OPTION] * bool(heat_map) + titles)
        self.method_selector.setVisible(bool(heat_map) + len(titles) > 1)
        self.sheet, title = None, self._get_title()
        if heat_map and self.method_selector.current_option == _HEAT_MAP_OPTION:
            self._show_heat_map(heat_map)
            title = "Where it matches"
        elif reports:
            self._show_reports(reports if is_expanded else reports[:1])
        else:
            self._pages.setCurrentIndex(0)
            self._placeholder.setText(self._get_placeholder_text())
        self._title_label.setText(title)
        self._title_label.setVisible(not (is_expanded and comparisons.comparison))
        self._expand_button.setVisible(not is_expanded)
        self.teaching_bar.setVisible(is_expanded and bool(comparisons.comparison or options.pinned))
        self.plane_selector.setVisible(self.sheet is not None)
        self.rebuild_box.setChecked(options.rebuild)
        for widget in (self._step_row, self.rebuild_box):
            widget.setVisible(is_expanded and self.sheet is not None)

    def _show_heat_map(self, heat_map: HeatMap) -> None:
        ranking = self._search.ranking
        position = ranking.find_index(heat_map.image.image_id)
        label = None if position is None else ranking.get_label(position)
        self._pages.setCurrentIndex(2)
        self.heat_map_view.set_heat_map(heat_map)
        sentence = f"The lit parts are the most like “{heat_map.text}”."
        self.heat_map_label.setText(f"{label}. {sentence}" if label else sentence)

    def _show_reports(self, reports: tuple[PairReport, ...]) -> None:
        self.sheet, text_scale = Sheet(reports, Step.RESULT, 1), 1.0
        if self._is_expanded:
            diagram_count = 2 if len(reports) == 1 and self.height() >= _MIN_TWO_DIAGRAM_HEIGHT_PX else 1
            self.sheet = Sheet(reports, Step(self.step_selector.current_option), diagram_count)
            text_scale = max(self.width() / _BASE_WIDTH_PX, 1) ** 0.7 * (1 if reports[1:] else 1.1)
        self._pages.setCurrentIndex(1)
        for index, view in enumerate(self.pair_views):
            view.setVisible(index < len(reports))
            if index < len(reports):
                view.show_report(self.sheet, index, text_scale, is_small=not self._is_expanded)
        tree, diagram = reports[0].explanation, reports[0].select_diagrams(self.sheet.step, 1)[0]
        self.plane_selector.set_options([*tree.planes, UNFOLDED])
        self.plane_selector.get_button(diagram.name).setChecked(True)

    def _on_method_chosen(self, title: str) -> None:
        self._comparisons.change_options(component_title=title)

    def _on_plane_chosen(self, name: str) -> None:
        self._settings.set_value("tree/plane", name)
        # A step shows the tree that is tested, which is in a plane only if the test is.
        needs_rebuild = (
            self.sheet and self.sheet.step is not Step.RESULT and self.sheet.reports[0].explanation.has_features
        )
        rebuild = bool(self._comparisons.options.rebuild or needs_rebuild) and name != UNFOLDED
        self._comparisons.change_options(layout_name=name, rebuild=rebuild)

    def _get_title(self) -> str:
        query = self._search.ranking.query
        if self._comparisons.compares_selected_pair:
            return "The two selected"
        if isinstance(query, OutlierQuery):
            return "Its closest, and why it stands out"
        return "Why it matches" if query.is_ranked else "A close pair"

    def _get_placeholder_text(self) -> str:
        if comparison := self._comparisons.comparison:
            return f"{comparison.methods.primary_method.title} compares histograms, so there is no tree to show."
        if self._search.query.is_ranked:
            return "Select a match to see why it matches."
        return "Once two pictures have been compared, their likeness is explained here."
