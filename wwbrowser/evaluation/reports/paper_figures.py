"""Reproductions of the papers' figures, and the output directory of the experiments."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage

from wwbrowser.core.formatting import format_count, sanitize_text
from wwbrowser.core.plot_colours import GROUP_COLOURS
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.evaluation.layout_quality import LabelledLayout
from wwbrowser.evaluation.paper_experiments import BASELINES, Experiments
from wwbrowser.evaluation.reports import paper_tables
from wwbrowser.evaluation.reports.plots import draw_curve, draw_grid, format_title, get_interval_columns
from wwbrowser.evaluation.results import MethodResult
from wwbrowser.export.figure_style import write_figure
from wwbrowser.export.output_files import check_output_directory, write_text_file
from wwbrowser.export.tables import save_table
from wwbrowser.imaging import downscale_pixels

_METHOD_NAMES = ("blocks", "pixels", *BASELINES, "dense-pixels", "block-means", "block-axes")
# Colours 8 to 11 are too pale, or too close to earlier ones, for thin lines.
_METHOD_COLOURS = dict(zip(_METHOD_NAMES, GROUP_COLOURS[:8] + GROUP_COLOURS[12:], strict=False))
_CLASS_MARKERS = "o^sD"
_JOURNAL_CLASS_COUNT = 3


def save_experiments(experiments: Experiments, output_directory: Path, *, overwrite: bool = False) -> None:
    """Write each table as CSV, each figure as PNG with its data as CSV, and all data as `papers.json`."""
    check_output_directory(output_directory, paper_tables.FILE_PATTERNS, overwrite=overwrite)
    output_directory.mkdir(exist_ok=True)
    write_text_file(output_directory / "papers.json", paper_tables.format_experiments_json(experiments) + "\n")
    for name, table in paper_tables.build_all_tables(experiments).items():
        save_table(table, output_directory / f"{name}.csv")
    title, directory_name = format_title(experiments.evaluation), sanitize_text(experiments.evaluation.folder.name)
    for name, sweep in paper_tables.get_sweep_figures(experiments).items():
        with _write_paper_figure(output_directory, name, title, 10.5 if sweep.baselines else 7.5) as figure:
            _draw_sweeps(figure.subplots(), experiments, sweep)
    for name, results in paper_tables.get_curve_figures(experiments).items():
        with _write_paper_figure(output_directory, name, title, 7.5) as figure:
            _draw_curves(figure.subplots(), results)
    for name, class_maps in paper_tables.get_map_figures(experiments).items():
        map_title = f"{directory_name}: {format_count(len(class_maps[0].xy), 'picture')}"
        with _write_paper_figure(output_directory, name, map_title, 10.5) as figure:
            _draw_maps(figure, experiments, class_maps)


@contextmanager
def _write_paper_figure(output_directory: Path, name: str, title: str, width_inches: float) -> Iterator[Figure]:
    paper, _, figure_number = name.split("-")
    with write_figure(output_directory / f"{name}.png", width_inches, 5.4) as figure:
        figure.suptitle(f"After Fig. {figure_number} of the {paper} paper\n{title}", fontsize=9.5)
        yield figure


def _draw_sweeps(axes: Axes, experiments: Experiments, sweep: paper_tables.SweepFigure) -> None:
    for name in sweep.method_names:
        results, colour = experiments.get_sweep_results(name), _get_method_colour(name)
        mean, low, high = get_interval_columns([result.overall.precision for result in results.values()])
        axes.plot(list(results), mean, "o-", color=colour, ms=4, lw=1.8, label=name, zorder=3)
        if name == sweep.method_names[0]:
            axes.fill_between(list(results), low, high, color=colour, alpha=0.1, lw=0, label="its 95% interval")
    for baseline in sweep.baselines:
        precision, colour = baseline.overall.precision.mean, _get_method_colour(baseline.method)
        axes.axhline(precision, color=colour, ls="--", lw=1.2, label=f"{baseline.method}  ({precision:.3f})")
    draw_grid(axes)
    axes.set(xlabel=f"{sweep.sample_unit} from each picture", ylabel=f"Precision at {experiments.evaluation.top}")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _draw_curves(axes: Axes, results: Sequence[MethodResult]) -> None:
    for result in results:
        line_style = "-" if parse_methods(result.method).has_ww_statistic else "--"
        draw_curve(axes, result, _get_method_colour(result.method), line_style)
    axes.legend(loc="best")


def _draw_maps(figure: Figure, experiments: Experiments, class_maps: Sequence[LabelledLayout]) -> None:
    is_subset = class_maps is experiments.subset_maps
    labels = experiments.highlighted_classes[: None if is_subset else _JOURNAL_CLASS_COUNT]
    for axes, class_map in zip(figure.subplots(1, len(class_maps)), class_maps, strict=True):
        _draw_classes(axes, class_map, labels)
        if is_subset:
            for xy, label, pixels in zip(class_map.xy, class_map.labels, experiments.subset_thumbnails, strict=True):
                border = {"edgecolor": GROUP_COLOURS[labels.index(label)], "linewidth": 2.5}
                thumbnail = OffsetImage(downscale_pixels(pixels, 96), zoom=0.32)
                axes.add_artist(AnnotationBbox(thumbnail, tuple(xy), pad=0.1, bboxprops=border))
    names = [sanitize_text(experiments.evaluation.classes[label])[:30] for label in labels]
    figure.legend(axes.collections[1:], names, loc="outside lower center", ncols=len(names), markerscale=1.5)


def _get_method_colour(spec: str) -> str:
    """Return the same colour for a method in every figure, regardless of its sample size or grid."""
    name = spec.partition(":")[0]
    return _METHOD_COLOURS[f"{name}:channels=separate" if "channels=separate" in spec else name]


def _draw_classes(axes: Axes, class_map: LabelledLayout, highlighted_labels: Sequence[int]) -> None:
    axes.scatter(class_map.xy[:, 0], class_map.xy[:, 1], s=5, c="#c4c8ce", linewidths=0, rasterized=True)
    for label, colour, marker in zip(highlighted_labels, GROUP_COLOURS, _CLASS_MARKERS, strict=False):
        x, y = class_map.xy[class_map.labels == label].T
        axes.scatter(x, y, s=26, c=colour, marker=marker, edgecolors="white", linewidths=0.4)
    purity_text = f"{class_map.purity:.0%} of a picture's {class_map.neighbour_count} nearest are of its class"
    axes.set_title(f"{class_map.method}\nstress {class_map.stress:.3f}; {purity_text}", fontsize=9)
    low, high = class_map.xy.min(axis=0), class_map.xy.max(axis=0)
    (x, y), radius = (low + high) / 2, 0.6 * (high - low).max() or 1
    axes.set(xlim=(x - radius, x + radius), ylim=(y - radius, y + radius), aspect="equal", xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
