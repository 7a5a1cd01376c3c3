"""The figure of the joint minimum spanning trees of image pairs, after Figs. 1 and 3 of the journal paper."""

import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import SubFigure
from matplotlib.patches import ConnectionPatch, Rectangle
from matplotlib.patheffects import withStroke

from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.explain.baseline import Standing
from wwbrowser.explain.diagrams import Step, TreeDiagram
from wwbrowser.explain.explanation import Explanation
from wwbrowser.explain.report import PairReport, Sheet
from wwbrowser.export.figure_style import write_figure

_SIDE_MARKERS = "os"
_EDGE_COLOUR, _LINK_COLOUR = "#a9aeb6", "#1b1d21"
_MAX_PATCH_COUNT = 300
_LINE_LENGTH = 84


def save_sheet(sheet: Sheet, path: Path) -> None:
    """Save one row for each pair."""
    diagrams = [report.select_diagrams(sheet.step, sheet.max_diagram_count) for report in sheet.reports]
    with write_figure(path, 7.5 + 4.5 * max(map(len, diagrams)), 4.8 * len(diagrams)) as figure:
        rows = figure.subfigures(len(diagrams), squeeze=False)[:, 0]
        for row, report, row_diagrams in zip(rows, sheet.reports, diagrams, strict=True):
            _draw_report(row, report, row_diagrams, sheet.step)


def _draw_report(figure: SubFigure, report: PairReport, diagrams: list[TreeDiagram], step: Step) -> None:
    grid = figure.add_gridspec(
        3, 2 + len(diagrams), width_ratios=[1, 1, *[1.25] * len(diagrams)], height_ratios=[9, 3, 1]
    )
    image_axes = [figure.add_subplot(grid[0, side]) for side in (0, 1)]
    for side, name in enumerate(report.names):
        _draw_image(image_axes[side], report.explanation, side, name, step)
    if step.shows_links:
        _draw_links(figure, image_axes, report.explanation)
    for column, diagram in enumerate(diagrams, 2):
        _draw_diagram(figure.add_subplot(grid[:, column]), diagram, step)
    (text_axes := figure.add_subplot(grid[1, :2])).set_axis_off()
    text_axes.text(0, 1, textwrap.fill(report.get_text(step), _LINE_LENGTH), va="top", fontsize=11, in_layout=False)
    if step in (Step.COUNT, Step.RESULT):
        numbers = f"{textwrap.fill(report.explanation.summary, round(1.4 * _LINE_LENGTH))}\n{report.statistics}"
        text_axes.text(0, 0, numbers, va="bottom", fontsize=8, color="#5d636b", in_layout=False)
    if report.standing and step is Step.RESULT:
        _draw_gauge(figure.add_subplot(grid[2, :2]), report.standing)


def _draw_links(figure: SubFigure, image_axes: list[Axes], tree: Explanation) -> None:
    boxes, image_sizes = tree.boxes[tree.drawn_links], [pixels.shape[1::-1] for pixels in tree.images]
    centres = (boxes[..., :2] + boxes[..., 2:]) / 2 * image_sizes
    outline = [withStroke(linewidth=1.6, foreground=_LINK_COLOUR, alpha=0.3)]
    for start, end in centres:
        line = ConnectionPatch(start, end, image_axes[0].transData, image_axes[1].transData, color="white", lw=0.7)
        line.set(path_effects=outline, in_layout=False)
        figure.add_artist(line)
    for side, axes in enumerate(image_axes):
        x, y = centres[:, side].T
        axes.scatter(x, y, s=16, marker=_SIDE_MARKERS[side], c=SIDE_COLOURS[side], edgecolors="white", linewidths=0.5)


def _draw_gauge(axes: Axes, standing: Standing) -> None:
    axes.stairs(standing.bar_heights, np.linspace(0, 1, len(standing.bar_heights) + 1), fill=True, color=_EDGE_COLOUR)
    axes.axvline(standing.position, color=SIDE_COLOURS[1], linewidth=3, clip_on=False)
    axes.set(xlim=(0, 1), xticks=[], yticks=[], xlabel=standing.caption)
    axes.spines["left"].set_visible(False)


def _draw_diagram(axes: Axes, diagram: TreeDiagram, step: Step) -> None:
    tree, xy = diagram.tree, diagram.xy
    edges, links = diagram.list_edges(step)
    axes.add_collection(LineCollection(list(xy[edges]), colors=_EDGE_COLOUR, linewidths=1.1, zorder=0))
    if len(links):
        style = ":" if step is Step.CUT else "-"
        lines = LineCollection(list(xy[links]), colors=_LINK_COLOUR, linewidths=1.8, linestyles=style)
        lines.set_zorder(0 if diagram.axis_names else len(xy) + 2)
        axes.add_collection(lines).set_label("link between the pictures")
    has_patches = diagram.axis_names is None and len(xy) <= _MAX_PATCH_COUNT
    radius = np.ptp(xy, axis=0).max() / (6 * len(xy) ** 0.5) or 1
    for node in range(len(xy) * (has_patches and step is not Step.BLOCKS)):
        (left, bottom), (right, top), colour = (
            xy[node] - radius,
            xy[node] + radius,
            SIDE_COLOURS[tree.sample_indices[node]],
        )
        axes.imshow(tree.patches[node], extent=(left, right, bottom, top), zorder=node + 1)
        axes.add_patch(Rectangle((left, bottom), 2 * radius, 2 * radius, fill=False, ec=colour, zorder=node + 1.5))
    for side in range(2 * (not has_patches and step is not Step.BLOCKS)):
        for point_type, type_name in enumerate(tree.explainer.point_types):
            x, y = xy[(tree.sample_indices == side) & (tree.point_types == point_type)].T
            colour, name = SIDE_COLOURS[side], f"{type_name} of the {('first', 'second')[side]}"
            axes.scatter(
                x,
                y,
                s=24,
                marker=_SIDE_MARKERS[side],
                c="white" if point_type else colour,
                edgecolors=colour,
                label=name,
            )
    for number, node in enumerate(diagram.list_piece_nodes() if step is Step.COUNT else (), 1):
        axes.annotate(str(number), xy[node], (-5, 5), textcoords="offset points", ha="right", zorder=len(xy) + 2)
    axes.update_datalim(np.vstack([xy - 2 * radius, xy + 2 * radius]))
    axes.set_autoscale_on(True)
    axes.autoscale_view()
    axes.set_title(diagram.title if step is Step.RESULT else "")
    if diagram.axis_names is None:
        axes.set_aspect("equal")
        axes.set_axis_off()
    else:
        axes.set(xlabel=diagram.axis_names[0], ylabel=diagram.axis_names[1])
        if step is not Step.BLOCKS:
            axes.legend(fontsize=8)


def _draw_image(axes: Axes, tree: Explanation, side: int, name: str, step: Step) -> None:
    pixels, provenance = tree.images[side], tree.provenances[side]
    height, width = pixels.shape[:2]
    axes.imshow(pixels, extent=(0, width, height, 0))
    if provenance.excluded_mask is not None:
        axes.imshow(provenance.excluded_mask[..., None] * np.array([0, 0, 0, 0.7]), extent=(0, width, height, 0))
    boxes, nodes = np.unique(provenance.boxes * [width, height, width, height], axis=0, return_index=True)
    is_dimmed = ~tree.linked_mask[tree.sample_indices == side][nodes] & step.shows_links
    if tree.explainer.is_tiled:
        for (left, top, right, bottom), opacity in zip(boxes, 0.32 * is_dimmed, strict=True):
            size = right - left, bottom - top
            axes.add_patch(
                Rectangle((left, top), *size, fc=(0, 0, 0, opacity), ec="white", lw=0.5 * (not step.shows_links))
            )
    else:
        (x, y), colours = (boxes[:, :2] + boxes[:, 2:]).T / 2, np.where(is_dimmed, "none", SIDE_COLOURS[side])
        axes.scatter(x, y, s=22, marker=_SIDE_MARKERS[side], facecolors=colours, edgecolors="white", linewidths=0.8)
    axes.set_axis_off()
    axes.set_title(name[-44:], color=SIDE_COLOURS[side])
