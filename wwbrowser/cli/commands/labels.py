import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from wwbrowser.cli import options
from wwbrowser.cli.console import ask_confirmation, check_confirmable, open_updated_collection, print_stderr
from wwbrowser.cli.result_output import report_move
from wwbrowser.core.formatting import format_count
from wwbrowser.export.output_files import TABLE_SUFFIXES, check_output_file
from wwbrowser.export.tables import build_label_table, build_suggestion_table, format_json, save_table, write_csv


def run_command(
    folder: options.Directory,
    suggest: Annotated[bool, typer.Option("--suggest", help="List likely errors, then labels for the rest.")] = False,
    method: options.Method = None,
    depth: Annotated[int | None, typer.Option(min=1, help="The label's subfolder.", show_default="the last")] = None,
    tags: Annotated[bool, typer.Option("--tags", help="Take the labels from your tags.")] = False,
    tag: Annotated[list[str] | None, typer.Option(help="Take only this tag as a label; may be repeated.")] = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="Leave out less certain suggestions.")] = 0,
    accept: Annotated[bool, typer.Option("--accept", help="Move or retag as suggested, after asking.")] = False,
    dismiss: Annotated[
        list[Path] | None, typer.Option(help="Never make this picture's suggestion again.", readable=False)
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="With --accept, do not ask.")] = False,
    as_json: options.AsJson = False,
    out: Annotated[Path | None, typer.Option(help="Write a .csv or .json file.")] = None,
    force: options.Force = False,
) -> None:
    """Print each picture's label as CSV, or check the labels."""
    if out:
        check_output_file(out, TABLE_SUFFIXES, overwrite=force)
    if accept:
        check_confirmable("--accept", yes)
    source: dict[str, Any] = {"labels": tag or ("tags" if tags else "subfolders"), "depth": depth}
    with open_updated_collection(folder, method) as (collection, on_progress):
        if suggest or accept or dismiss:
            suggestions = collection.suggest_labels(method, **source, on_progress=on_progress)
            dismissed_paths = {collection.get_details(path).path for path in dismiss or ()}
            collection.dismiss_labels([item for item in suggestions if item.path in dismissed_paths])
            suggestions = [
                item for item in suggestions if item.confidence >= min_confidence and item.path not in dismissed_paths
            ]
            table = build_suggestion_table(suggestions)
        else:
            table = build_label_table(collection.get_labels(**source))
        if out:
            save_table(table, out)
        elif as_json:
            print(format_json(table))
        else:
            write_csv(table, sys.stdout)
        if (
            accept
            and suggestions
            and (yes or ask_confirmation(f"Relabel {format_count(len(suggestions), 'picture')}?"))
        ):
            result = collection.accept_labels(suggestions, on_progress=on_progress)
            if tag or tags:
                print_stderr(f"Retagged {format_count(len(suggestions), 'picture')}.")
            else:
                report_move(result, "their labels' folders")
