from pathlib import Path
from typing import Annotated

import typer

from wwbrowser.api.collection import Collection
from wwbrowser.cli import options
from wwbrowser.cli.console import show_progress
from wwbrowser.cli.result_output import report_move


def run_command(
    folder: options.Directory,
    to: Annotated[Path, typer.Option(metavar="FOLDER", help="Where they go.")],
    pictures: options.Pictures = None,
) -> None:
    """Move pictures with their companion files, replacing none. Their ratings, tags and albums follow."""
    with Collection(folder) as collection, show_progress() as on_progress:
        result = collection.move(pictures or (), to, on_progress=on_progress)
    report_move(result, to)
