"""The view of one `PairReport`: the images, the sentence, the gauge, the numbers and the trees."""

from contextlib import suppress
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QBoxLayout, QFrame, QGridLayout, QSizePolicy, QToolButton

from wwbrowser.core.errors import PictureError
from wwbrowser.core.tasks import TaskContext
from wwbrowser.explain.diagrams import Step
from wwbrowser.explain.report import PairReport, Sheet
from wwbrowser.gui.explanation.gauge import Gauge
from wwbrowser.gui.explanation.image_pair import ImagePair
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.gui.widgets.labels import ElidedLabel, Label
from wwbrowser.gui.widgets.layouts import create_frame, create_hbox, create_vbox, set_properties
from wwbrowser.gui.widgets.qimage_conversion import convert_to_qimage
from wwbrowser.gui.widgets.theme import create_icon
from wwbrowser.imaging.preprocessing import ImageReader
from wwbrowser.search.query_image import QueryImage

if TYPE_CHECKING:
    from wwbrowser.gui.explanation.plot import TreePlot

_LARGE_IMAGE_SIDE_PX = 1400
_LEGEND_SUFFIX = "  ·  links are bold"
_STATISTICS_TOOLTIP = (
    "R: the pieces that the tree falls into when the links between the pictures are cut.\n"
    "Expected R: the mean of R if both samples came from one distribution.\n"
    "C: the pairs of edges that share a point, on which the variance of R depends.\n"
    "W: how many standard deviations R lies above its mean.\n"
    "p: the chance of so low a W. It is only nominal unless the points are independent draws."
)
_TREE_TOOLTIP = (
    "Blue: the first picture. Orange: the second.\nA bold edge is a link between the two: the more, the more alike."
)


class _Layout(NamedTuple):
    cells: tuple[tuple[int, int, int, int], ...]
    """The row, column, row span and column span of the images, the plots and the text."""
    column_stretches: tuple[int, int, int]
    spacing_px: int


_SMALL_LAYOUT = _Layout(((0, 0, 1, 1), (0, 1, 1, 1), (1, 0, 1, 2)), (1, 2, 0), 4)
_ROW_LAYOUT = _Layout(((0, 0, 2, 1), (0, 1, 2, 1), (0, 2, 2, 1)), (8, 6, 5), 16)
_LARGE_LAYOUT = _Layout(((0, 0, 1, 1), (0, 1, 2, 1), (1, 0, 1, 1)), (3, 2, 0), 16)


class PairView(QFrame):
    def __init__(self, read_image: ImageReader, tasks: TaskGroup) -> None:
        super().__init__()
        self._read_image, self._image_runner = read_image, tasks.create_runner()
        self.report: PairReport | None = None
        self.plots: list[TreePlot] = []
        self._titles: list[ElidedLabel] = []
        self._layout: _Layout | None = None
        self._large_images: object = None
        self.images, self.gauge, self.gauge_label = ImagePair(), Gauge(), ElidedLabel(role="muted", elide_right=True)
        self.sentence_label = Label(wrap=True)
        self.statistics_label = set_properties(
            Label(role="muted", wrap=True), toolTip=_STATISTICS_TOOLTIP, visible=False
        )
        self.numbers_button = set_properties(
            QToolButton(), text="Numbers", checkable=True, toolTip="Show R, C, W and p"
        )
        set_properties(
            self.numbers_button, icon=create_icon("down"), toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon
        )
        self.numbers_button.toggled.connect(self._show_numbers)
        self._gauge_box = create_hbox(self.gauge, self.gauge_label, self.numbers_button)
        self._gauge_box.setStretch(1, 1)
        self._text = create_frame(
            create_vbox(None, self.sentence_label, self._gauge_box, self.statistics_label, None, spacing=3)
        )
        self._plot_column = create_frame(create_vbox(spacing=0))
        self._plot_column.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.images.nodes_hovered.connect(self._highlight_nodes)
        self.images.node_clicked.connect(self._open_block_scatter)

    def show_report(self, sheet: Sheet, index: int, text_scale: float, *, is_small: bool) -> None:
        report, step = sheet.reports[index], sheet.step
        self.report, standing = report, report.standing if step is Step.RESULT else None
        layout = _SMALL_LAYOUT if is_small else _ROW_LAYOUT if sheet.reports[1:] else _LARGE_LAYOUT
        if layout is not self._layout:
            self._arrange_widgets(layout)
        self.images.set_report(report, step, is_small=is_small)
        self._load_large_images(report, is_needed=not is_small)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * text_scale * (1 if step is Step.RESULT else 1.4))
        self.sentence_label.setFont(font)
        self.sentence_label.setText(report.get_text(step))
        numbers = report.statistics.replace(" = ", "\xa0=\xa0")
        self.statistics_label.setText(numbers if is_small else f"{report.explanation.summary}\n{numbers}")
        # The images keep their size from step to step and from pair to pair.
        self._text.setMinimumHeight(0 if is_small else round(5.4 * self.fontMetrics().height() * text_scale))
        self._show_numbers(self.numbers_button.isChecked())
        self.gauge.set_standing(standing)
        self.gauge.setVisible(standing is not None)
        self.gauge.setFixedSize(*((76, 22) if is_small else (round(130 * text_scale), round(26 * text_scale))))
        self.gauge_label.setText(standing.caption if standing else report.plane_result if step is Step.RESULT else "")
        diagrams = report.select_diagrams(step, sheet.max_diagram_count)
        all_diagrams = [diagram for other in sheet.reports for diagram in other.diagrams]
        while len(self.plots) < len(diagrams):
            self._add_plot()
        for plot, title, diagram in zip_longest(self.plots, self._titles, diagrams):
            plot.setVisible(diagram is not None)
            title.setVisible(diagram is not None)
            if diagram:
                plot.set_diagram(diagram, step, all_diagrams, has_axis_labels=not is_small)
                title.setText(diagram.title + _LEGEND_SUFFIX * (not is_small) if step is Step.RESULT else "")

    def _arrange_widgets(self, layout: _Layout) -> None:
        self._layout, grid, directions = layout, self._grid, QBoxLayout.Direction
        for widget, cell in zip((self.images, self._plot_column, self._text), layout.cells, strict=True):
            grid.removeWidget(widget)
            grid.addWidget(widget, *cell)
        grid.setRowStretch(0, 1)
        grid.setHorizontalSpacing(layout.spacing_px)
        grid.setVerticalSpacing(4)
        for column, stretch in enumerate(layout.column_stretches):
            grid.setColumnStretch(column, stretch)
        self._gauge_box.setDirection(directions.TopToBottom if layout is _ROW_LAYOUT else directions.LeftToRight)

    def _show_numbers(self, is_shown: bool) -> None:
        self.statistics_label.setVisible(is_shown)
        self.sentence_label.setVisible(not (is_shown and self._layout is _SMALL_LAYOUT))
        self.numbers_button.setIcon(create_icon("up" if is_shown else "down"))

    def _add_plot(self) -> None:
        from wwbrowser.gui.explanation.plot import TreePlot

        plot, title, layout = TreePlot(), ElidedLabel(role="muted", elide_right=True), self._plot_column.layout()
        assert isinstance(layout, QBoxLayout)
        title.setToolTip(_TREE_TOOLTIP)
        plot.nodes_hovered.connect(self._highlight_nodes)
        plot.node_clicked.connect(self._open_block_scatter)
        layout.addWidget(title)
        layout.addWidget(plot, 1)
        self.plots.append(plot)
        self._titles.append(title)

    def _load_large_images(self, report: PairReport, *, is_needed: bool) -> None:
        """Replace the thumbnails by the files' pixels."""
        images = report.comparison.images

        def read_image(image: QueryImage, task: TaskContext) -> QImage:
            task.token.raise_if_cancelled()
            with suppress(PictureError):
                if image.path:
                    return convert_to_qimage(self._read_image(image.path, _LARGE_IMAGE_SIDE_PX).pixels)
            return convert_to_qimage(image.pixels)

        # By identity, since an equal image that was loaded again has reset the view to its thumbnail.
        if (key := list(map(id, report.explanation.images))) != self._large_images:
            self._image_runner.cancel()
            self._large_images = key if is_needed else None
            if is_needed and report.comparison.is_whole:
                self._image_runner.submit(
                    lambda task: [read_image(image, task) for image in images], self.images.set_images
                )

    def _highlight_nodes(self, nodes: list[int]) -> None:
        if nodes != self.images.highlighted_nodes:
            self.images.highlight_nodes(nodes)
            for plot in self.plots:
                plot.highlight_nodes(nodes if plot.isVisible() else [])

    def _open_block_scatter(self, node: int) -> None:
        if (report := self.report) and (space := report.explanation.explainer.block_colour_space):
            from wwbrowser.gui.explanation.block_scatter import BlockScatterDialog

            image, box = (
                report.comparison.images[report.explanation.sample_indices[node]],
                report.explanation.boxes[node],
            )
            BlockScatterDialog(self, space, image, box, self._read_image).open()
