from dataclasses import astuple
from pathlib import Path
from typing import Annotated

import typer

from wwbrowser.cli import options
from wwbrowser.cli.console import print_stderr, show_progress
from wwbrowser.core.errors import InputError
from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.tasks import TaskContext
from wwbrowser.descriptors.registry import DEFAULT_METHOD
from wwbrowser.evaluation.paper_experiments import JOURNAL_QUERY_COUNT, Experiments, run_experiments
from wwbrowser.evaluation.reports import paper_tables
from wwbrowser.evaluation.reports.tables import check_evaluation_output, format_evaluation_json, save_evaluation
from wwbrowser.evaluation.results import Evaluation, RetrievalMetrics
from wwbrowser.export.output_files import check_output_directory
from wwbrowser.export.tables import Table
from wwbrowser.services.evaluation import evaluate
from wwbrowser.services.library import resolve_roots


def run_command(
    folder: options.Directory,
    methods: Annotated[
        list[str] | None,
        typer.Option("--method", "-m", help="What to evaluate; may be repeated.", show_default=DEFAULT_METHOD.name),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many matches count: T.")] = 10,
    queries: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="Queries to set aside from each class; 0 for leave-one-out.",
            show_default=f"0, or {JOURNAL_QUERY_COUNT} with --papers",
        ),
    ] = None,
    draws: Annotated[int, typer.Option(min=1, help="Draws to average for a random method.")] = 10,
    by_class: Annotated[bool, typer.Option("--by-class", help="Also print a row for each class.")] = False,
    papers: Annotated[bool, typer.Option("--papers", help="Rerun the two papers' experiments.")] = False,
    as_json: options.AsJson = False,
    out: Annotated[
        Path | None, typer.Option(help="Write a .csv, .json, .png, .svg or .pdf file, or all into a folder.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Measure how well methods find a picture's class: its subfolder, or the start of its file name."""
    queries = JOURNAL_QUERY_COUNT if papers and queries is None else queries or None
    if papers:
        if methods or by_class or not out:
            raise InputError("--papers needs --out FOLDER, and takes neither --method nor --by-class")
        check_output_directory(out, paper_tables.FILE_PATTERNS, overwrite=force)
        with show_progress() as on_progress:
            experiments = run_experiments(
                resolve_roots(folder), top=top, queries=queries, draws=draws, task=TaskContext(on_progress)
            )
        _report_experiments(experiments, out, overwrite=force, as_json=as_json)
        return
    if out:
        check_evaluation_output(out, overwrite=force)
    with show_progress() as on_progress:
        evaluation = evaluate(folder, methods or None, top=top, queries=queries, draws=draws, on_progress=on_progress)
    print_stderr(evaluation.summary)
    if out:
        save_evaluation(evaluation, out, overwrite=force)
    print(format_evaluation_json(evaluation) if as_json else _format_evaluation(evaluation, by_class))


def _report_experiments(experiments: Experiments, output_directory: Path, *, overwrite: bool, as_json: bool) -> None:
    from wwbrowser.evaluation.reports.paper_figures import save_experiments

    save_experiments(experiments, output_directory, overwrite=overwrite)
    print_stderr(f"{experiments.evaluation.summary}\nThe tables and figures are in {sanitize_text(output_directory)}")
    if as_json:
        print(paper_tables.format_experiments_json(experiments))
        return
    for name, table in paper_tables.build_numbered_tables(experiments).items():
        print(f"\n{name}: {paper_tables.TABLE_TITLES[name]}\n{_format_table(table)}")


def _format_evaluation(evaluation: Evaluation, by_class: bool) -> str:
    def format_row(name: str, metrics: RetrievalMetrics) -> list[str]:
        return [name, *(f"{mean:.3f} ({low:.3f}-{high:.3f})" for mean, low, high in map(astuple, metrics.intervals))]

    rows = []
    for result in evaluation.results:
        rows.append(format_row(result.method, result.overall))
        if by_class:
            rows += [format_row(f"  {sanitize_text(name)}", metrics) for name, metrics in result.classes.items()]
    header = ("method", f"precision at {evaluation.top}", f"recall at {evaluation.top}", "mAP (95% intervals)")
    return _format_table(Table(header, rows))


def _format_table(table: Table) -> str:
    rows = [[f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
