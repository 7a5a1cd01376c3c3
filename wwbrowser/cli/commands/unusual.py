from typing import Annotated, Any, Literal

import typer

from wwbrowser.cli import options
from wwbrowser.cli.console import open_updated_collection
from wwbrowser.cli.result_output import report_hits
from wwbrowser.export.output_files import check_output_file


@options.add_filter_options
def run_command(
    folder: options.Directory,
    within: Annotated[
        Literal["collection", "subfolder"], typer.Option(help="What each picture is compared with.")
    ] = "collection",
    method: options.Method = None,
    top: Annotated[int, typer.Option(min=1, help="How many pictures.")] = 20,
    as_json: options.AsJson = False,
    out: options.HitsFile = None,
    force: options.Force = False,
    title: options.Title = "",
    copy_to: options.CopyTo = None,
    **filters: Any,
) -> None:
    """List the pictures least like any other, or least like their own subfolder: rank, likeness and path."""
    if out:
        check_output_file(out, overwrite=force)
    with open_updated_collection(folder, method) as (collection, on_progress):
        hits = collection.unusual(top, within=within, method=method, on_progress=on_progress, **filters)
        report_hits(hits, collection, out, copy_to, overwrite=force, as_json=as_json, title=title)
