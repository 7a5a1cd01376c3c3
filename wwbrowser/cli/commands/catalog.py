from pathlib import Path
from typing import Annotated, Literal

import typer

from wwbrowser.cli import options
from wwbrowser.cli.console import format_path, print_stderr
from wwbrowser.core.formatting import format_count
from wwbrowser.services import library
from wwbrowser.services.indexes import Kind


def run_command(
    action: Literal["export", "import", "protect", "unprotect"],
    path: Annotated[Path, typer.Argument(help="A .json file, or the folder to protect.", readable=False)],
    force: options.Force = False,
) -> None:
    """Export or import all your ratings, tags and albums, or protect a folder from trash and moves."""
    if action == "export":
        library.export_catalog(path, overwrite=force)
    elif action == "import":
        print_stderr(f"Imported the data of {format_count(library.import_catalog(path), 'picture')}.")
    else:
        library.set_directory_protection(path, action == "protect")
        for directory in library.list_directories(Kind.PROTECTED_DIRECTORY):
            print(format_path(directory))
