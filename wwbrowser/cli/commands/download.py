from pathlib import Path
from typing import Annotated

import typer

from wwbrowser.cli.console import print_stderr, show_progress
from wwbrowser.services.model_download import download


def run_command(
    method: Annotated[str, typer.Argument(help="A name from `wwbrowser methods`: semantic or content.")],
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FOLDER", help="Take the publisher's files from here, offline.")
    ] = None,
) -> None:
    """Download the model that a method needs. Nothing else uses the network."""
    with show_progress() as on_progress:
        download(method, source=source, on_progress=on_progress)
    print_stderr(f"{method} is ready.")
