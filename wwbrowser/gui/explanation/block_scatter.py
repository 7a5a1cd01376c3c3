"""Scatter plots of one block's pixels, with its average and principal vectors: Fig. 2 of the journal paper."""

from contextlib import suppress
from itertools import combinations

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from wwbrowser.core.errors import PictureError
from wwbrowser.core.formatting import format_count, format_signed
from wwbrowser.core.tasks import TaskContext
from wwbrowser.core.typing import Floats, Pixels
from wwbrowser.descriptors.papers.blocks import compute_block_vectors
from wwbrowser.descriptors.papers.colour_spaces import COLOUR_SPACES
from wwbrowser.gui.dialogs.base import TaskDialog
from wwbrowser.gui.widgets.image_label import ImageLabel
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.gui.widgets.layouts import create_hbox, create_vbox
from wwbrowser.gui.widgets.plot_widget import ThemedPlot
from wwbrowser.gui.widgets.theme import get_theme
from wwbrowser.imaging.preprocessing import ImageReader, read_working_image
from wwbrowser.search.query_image import QueryImage

_MAX_POINT_COUNT = 1200


class BlockScatterDialog(TaskDialog):
    def __init__(self, parent: QWidget, space: str, image: QueryImage, box: Floats, read_image: ImageReader) -> None:
        super().__init__(parent, "One block")
        self._space_name, self._plots = space, [ThemedPlot() for _ in range(3)]
        self._preview, self._details_label = ImageLabel(), Label(wrap=True)
        self._preview.setFixedSize(120, 100)
        legend_text = "Dot: the average vector (AV). Line: the principal vector (PV), drawn from it."
        labels = create_vbox(None, self._details_label, Label(legend_text, "muted", wrap=True), None)
        self.build_layout(create_hbox(self._preview, labels, spacing=16), create_hbox(*self._plots), self.error_label)
        self.resize(960, 500)

        def crop_block(_task: TaskContext) -> Pixels:
            pixels = image.pixels
            # The file is preferred: the thumbnail is smoother than the image that the descriptor was computed from.
            with suppress(PictureError):
                pixels = read_working_image(image.path, read_image).pixels if image.image_id and image.path else pixels
            left, top, right, bottom = (box * np.tile(pixels.shape[1::-1], 2) + 1e-6).astype(int)
            return np.ascontiguousarray(pixels[top : max(bottom, top + 1), left : max(right, left + 1)])

        self.submit_task(crop_block, self._plot_block)

    def _plot_block(self, block: Pixels) -> None:
        space, rgb, colours = COLOUR_SPACES[self._space_name], block.reshape(-1, 3), get_theme()
        (self.average_vector,), (self.principal_vector,) = compute_block_vectors(
            [space.convert_pixels(block)], self._space_name
        )
        self._preview.show_pixels(block)
        vectors = (
            ", ".join(format_signed(value, 1) for value in vector)
            for vector in (self.average_vector, self.principal_vector)
        )
        self._details_label.setText("{}     AV = ({})     PV = ({})".format(format_count(len(rgb), "pixel"), *vectors))
        indices = np.random.default_rng(0).permutation(len(rgb))[:_MAX_POINT_COUNT]
        points = space.convert_pixels(rgb).astype(float)[indices]
        # The colours are quantised, since pyqtgraph renders one symbol per distinct brush.
        point_colours = [tuple(colour) for colour in (rgb[indices] & 0xF0 | 8).tolist()]
        brush_by_colour = {colour: pg.mkBrush(colour) for colour in set(point_colours)}
        brushes = [brush_by_colour[colour] for colour in point_colours]
        for plot, plane in zip(self._plots, map(list, combinations(range(3), 2)), strict=True):
            plot.set_axis_labels(*(space.axis_names[axis] for axis in plane))
            plot.setAspectLocked()
            plot.addItem(pg.ScatterPlotItem(pos=points[:, plane], size=4, pen=None, brush=brushes))
            segment = np.array([self.average_vector, self.average_vector + self.principal_vector])[:, plane]
            for colour, width in ((colours.panel, 6), (colours.accent, 3)):
                plot.plotItem.plot(segment, pen=pg.mkPen(colour, width=width), antialias=True)
            outline = pg.mkPen(colours.panel, width=2)
            plot.addItem(pg.ScatterPlotItem(pos=segment[:1], size=12, pen=outline, brush=colours.accent))
