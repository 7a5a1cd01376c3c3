"""Export of an evaluation as tables, as JSON, or as a directory of files."""

from collections.abc import Iterable
from dataclasses import astuple
from itertools import chain
from pathlib import Path

import numpy as np

from wwbrowser.evaluation.results import Evaluation, MethodResult, RetrievalMetrics
from wwbrowser.export.output_files import check_output_directory, check_output_file, write_text_file
from wwbrowser.export.tables import Table, format_json, save_table

_METRIC_COLUMNS = [name + suffix for name in ("precision", "recall", "map") for suffix in ("", "_low", "_high")]
_SETTING_NAMES = ("folder", "classes_from", "classes", "set_aside", "queries", "searched", "unclassed", "top")
_MAX_CURVE_POINT_COUNT = 120
_FILE_NAMES = ("methods.csv", "by_class.csv", "curves.csv", "evaluation.json", "evaluation.png")


def build_metric_table(key_column: str, entries: Iterable[tuple[str, object, RetrievalMetrics]]) -> Table:
    """Build one row for each entry of method spec, value of `key_column`, and metrics."""
    rows = [(spec, key, metrics.queries, *chain(*map(astuple, metrics.intervals))) for spec, key, metrics in entries]
    return Table(("method", key_column, "queries", *_METRIC_COLUMNS), rows)


def build_method_table(results: Iterable[MethodResult]) -> Table:
    return build_metric_table("draws", ((result.method, result.draws, result.overall) for result in results))


def build_curve_table(results: Iterable[MethodResult]) -> Table:
    """Sample the precision-recall curves at geometrically spaced cutoffs."""
    rows = []
    for result in results:
        precision, recall = result.curve.precision.tolist(), result.curve.recall.tolist()
        for cutoff in np.unique(np.geomspace(1, len(precision), _MAX_CURVE_POINT_COUNT).round().astype(int)).tolist():
            rows.append((result.method, cutoff, precision[cutoff - 1], recall[cutoff - 1]))
    return Table(("method", "top", "precision", "recall"), rows)


def format_evaluation_json(evaluation: Evaluation, tables: dict[str, Table] | None = None) -> str:
    """Serialise the settings of `evaluation` with `tables`, by default its method, class and curve tables."""
    settings = {name: getattr(evaluation, name) for name in _SETTING_NAMES}
    return format_json(settings | (tables or _build_tables(evaluation.results)))


def save_evaluation(evaluation: Evaluation, path: Path, *, overwrite: bool = False) -> None:
    """Write all data to .json, the method table to .csv, the overview to a figure, or all of these to a directory."""
    check_evaluation_output(path, overwrite=overwrite)
    if _is_output_directory(path):
        path.mkdir(exist_ok=True)
        for name, table in _build_tables(evaluation.results).items():
            save_table(table, path / f"{name}.csv")
        save_evaluation(evaluation, path / "evaluation.json", overwrite=overwrite)
        save_evaluation(evaluation, path / "evaluation.png", overwrite=overwrite)
    elif path.suffix.lower() == ".json":
        write_text_file(path, format_evaluation_json(evaluation) + "\n")
    elif path.suffix.lower() == ".csv":
        save_table(build_method_table(evaluation.results), path)
    else:
        from wwbrowser.evaluation.reports.plots import save_overview

        save_overview(evaluation, path)


def check_evaluation_output(path: Path, *, overwrite: bool) -> None:
    if _is_output_directory(path):
        check_output_directory(path, _FILE_NAMES, overwrite=overwrite)
    else:
        check_output_file(path, overwrite=overwrite)


def _is_output_directory(path: Path) -> bool:
    return path.is_dir() or not path.suffix


def _build_tables(results: tuple[MethodResult, ...]) -> dict[str, Table]:
    class_entries = ((result.method, name, metrics) for result in results for name, metrics in result.classes.items())
    by_class = build_metric_table("class", class_entries)
    return {"methods": build_method_table(results), "by_class": by_class, "curves": build_curve_table(results)}
