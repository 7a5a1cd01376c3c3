"""Plots of retrieval quality."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.plot_colours import GROUP_COLOURS
from wwbrowser.core.typing import Floats
from wwbrowser.evaluation.results import ConfidenceInterval, Evaluation, MethodResult
from wwbrowser.export.figure_style import write_figure

_MAX_CLASS_COUNT = 40


def format_title(evaluation: Evaluation) -> str:
    return f"{sanitize_text(evaluation.folder.name)}: {evaluation.summary}"


def save_overview(evaluation: Evaluation, path: Path) -> None:
    """Save a figure with the precision-recall curves and the precision of each class."""
    colours = dict(zip(evaluation.results, cycle(GROUP_COLOURS)))
    row_count = min(len(evaluation.classes), _MAX_CLASS_COUNT)
    with write_figure(path, 11, max(5, 1.5 + row_count * (0.12 + 0.03 * min(len(colours), 6)))) as figure:
        curve_axes, class_axes = figure.subplots(1, 2)
        for result, colour in colours.items():
            draw_curve(curve_axes, result, colour)
        _draw_class_precisions(class_axes, evaluation, colours)
        figure.legend(loc="outside lower center", ncols=min(len(colours), 3))
        figure.suptitle(format_title(evaluation))


def draw_curve(axes: Axes, result: MethodResult, colour: str, line_style: str = "-") -> None:
    label = f"{result.method}  (mAP {result.overall.average_precision.mean:.3f})"
    axes.plot(result.curve.recall, result.curve.precision, line_style, color=colour, lw=1.5, label=label)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
    draw_grid(axes)


def draw_grid(axes: Axes) -> None:
    axes.grid(color="#e8eaed", lw=0.6)
    axes.set_axisbelow(True)


def get_interval_columns(intervals: Sequence[ConfidenceInterval]) -> Floats:
    """Return the means, lower bounds and upper bounds, (3, n)."""
    return np.array(list(map(astuple, intervals))).T


def _draw_class_precisions(axes: Axes, evaluation: Evaluation, colours: Mapping[MethodResult, str]) -> None:
    names = sorted(evaluation.classes, key=lambda name: sum(result.classes[name].precision.mean for result in colours))
    if len(names) > _MAX_CLASS_COUNT:
        axes.set_title(f"{_MAX_CLASS_COUNT} of {len(names):,} classes, from best to worst")
        names = [names[index] for index in np.linspace(0, len(names) - 1, _MAX_CLASS_COUNT).astype(int)]
    offsets = np.linspace(0.45, -0.45, len(colours) + 2)[1:-1]
    for (result, colour), offset in zip(colours.items(), offsets, strict=True):
        mean, low, high = get_interval_columns([result.classes[name].precision for name in names])
        y = np.arange(len(names)) + offset
        axes.hlines(y, low, high, color=colour, lw=1, alpha=0.6)
        axes.plot(mean, y, "o", color=colour, ms=3.5, clip_on=False)
    for row in range(0, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f3f4f6", lw=0, zorder=0)
    axes.set_yticks(range(len(names)), [sanitize_text(name)[:30] for name in names])
    axes.set(xlabel=f"Precision at {evaluation.top}, with 95% interval", xlim=(0, 1), ylim=(-0.5, len(names) - 0.5))
