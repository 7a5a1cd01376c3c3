"""Reproductions of the papers' tables, and the data of their figures."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

from wwbrowser.evaluation.labels import NO_CLASS
from wwbrowser.evaluation.layout_quality import LabelledLayout
from wwbrowser.evaluation.paper_experiments import (
    BASELINES,
    CONFERENCE_METHODS,
    INTERSECTION,
    TABLE_METHODS,
    TABLE_SIZES,
    Experiments,
)
from wwbrowser.evaluation.reports import tables
from wwbrowser.evaluation.results import MethodResult
from wwbrowser.export.tables import Table

FILE_PATTERNS = ("papers.json", "journal-fig-?.*", "journal-table-?.*", "conference-fig-?.*", "conference-table-?.*")
TABLE_TITLES = {
    "journal-table-1": "precision by the number of vectors",
    "journal-table-2": f"the time of a query, relative to {INTERSECTION}",
    "journal-table-3": "each step's share of that time",
    "conference-table-1": "precision by the length of the list",
}
_CONFERENCE_CUTOFFS = (5, 8, 10, 15)
_STEP_NAMES = ("describing", "comparing", "statistic")
"""The output names of the fields of QueryTime."""


@dataclass(frozen=True)
class SweepFigure:
    """A plot of precision against sample size, with the baselines as horizontal lines."""

    sample_unit: str
    method_names: Sequence[str]
    baselines: Sequence[MethodResult]


def get_sweep_figures(experiments: Experiments) -> dict[str, SweepFigure]:
    grid_baselines = list(map(experiments.find_best_grid_result, BASELINES))
    return {
        "journal-fig-4": SweepFigure("Random pixels", ["pixels"], list(map(experiments.get_result, BASELINES))),
        "journal-fig-5": SweepFigure("Blocks", ["blocks", "block-means", "block-axes"], grid_baselines),
        "conference-fig-2": SweepFigure("Random pixels", ["dense-pixels", "pixels"], []),
    }


def get_curve_figures(experiments: Experiments) -> dict[str, list[MethodResult]]:
    figure_specs = {"journal-fig-8": ("blocks", "pixels", *BASELINES), "conference-fig-3": CONFERENCE_METHODS}
    return {name: list(map(experiments.get_result, specs)) for name, specs in figure_specs.items()}


def get_map_figures(experiments: Experiments) -> dict[str, list[LabelledLayout]]:
    return {"journal-fig-6": experiments.full_maps, "conference-fig-4": experiments.subset_maps}


def build_numbered_tables(experiments: Experiments) -> dict[str, Table]:
    """Build the tables that appear in the papers."""
    precision_rows, time_rows, step_rows = [], [], []
    for name, specs in TABLE_METHODS.items():
        times = [experiments.query_times[spec] for spec in specs]
        precision_rows.append((name, *(experiments.get_result(spec).overall.precision.mean for spec in specs)))
        time_rows.append((name, *(time.total_s / experiments.query_times[INTERSECTION].total_s for time in times)))
        for index, step in enumerate(_STEP_NAMES):
            step_rows.append((name, step, *(astuple(time)[index] / time.total_s for time in times)))
    size_columns = [f"N={size}" for size in TABLE_SIZES]
    cutoffs = [cutoff for cutoff in _CONFERENCE_CUTOFFS if cutoff <= experiments.evaluation.searched]
    curves = {spec: experiments.get_result(spec).curve for spec in CONFERENCE_METHODS}
    cutoff_rows = [(spec, *(float(curves[spec].precision[cutoff - 1]) for cutoff in cutoffs)) for spec in curves]
    return {
        "journal-table-1": Table(("method", *size_columns), precision_rows),
        "journal-table-2": Table(("method", *size_columns), time_rows),
        "journal-table-3": Table(("method", "step", *size_columns), step_rows),
        "conference-table-1": Table(("method", *(f"T={cutoff}" for cutoff in cutoffs)), cutoff_rows),
    }


def build_all_tables(experiments: Experiments) -> dict[str, Table]:
    map_figures = get_map_figures(experiments)
    map_rows = [
        (name, class_map.method, class_map.stress, class_map.neighbour_count, class_map.purity)
        for name, class_maps in map_figures.items()
        for class_map in class_maps
    ]
    time_rows = [(spec, *astuple(time)) for spec, time in experiments.query_times.items()]
    return {
        **build_numbered_tables(experiments),
        **{name: _build_sweep_table(experiments, sweep) for name, sweep in get_sweep_figures(experiments).items()},
        **{name: tables.build_curve_table(results) for name, results in get_curve_figures(experiments).items()},
        **{name: _build_class_map_table(maps, experiments.evaluation.classes) for name, maps in map_figures.items()},
        "maps": Table(("figure", "method", "stress", "neighbours", "purity"), map_rows),
        "seconds": Table(("method", *_STEP_NAMES), time_rows),
        "methods": tables.build_method_table(experiments.evaluation.results),
    }


def format_experiments_json(experiments: Experiments) -> str:
    return tables.format_evaluation_json(experiments.evaluation, build_all_tables(experiments))


def _build_sweep_table(experiments: Experiments, sweep: SweepFigure) -> Table:
    points = [(name, *point) for name in sweep.method_names for point in experiments.get_sweep_results(name).items()]
    baselines = [(result.method, None, result) for result in sweep.baselines]
    rows = [(name, count, result.overall) for name, count, result in (*points, *baselines)]
    return tables.build_metric_table("count", rows)


def _build_class_map_table(class_maps: Iterable[LabelledLayout], class_names: Sequence[str]) -> Table:
    rows = [
        (class_map.method, path, None if label == NO_CLASS else class_names[label], *xy)
        for class_map in class_maps
        for path, label, xy in zip(class_map.paths, class_map.labels, class_map.xy.tolist(), strict=True)
    ]
    return Table(("method", "path", "class", "x", "y"), rows)
