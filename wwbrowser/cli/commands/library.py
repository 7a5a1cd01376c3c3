from pathlib import Path
from typing import Annotated, Literal

import typer

from wwbrowser.cli.console import format_path
from wwbrowser.core.errors import InputError
from wwbrowser.services import library
from wwbrowser.services.indexes import Kind


def run_command(
    action: Literal["add", "remove", "list"],
    folders: Annotated[list[Path] | None, typer.Argument(readable=False, show_default=False)] = None,
) -> None:
    """Change the folders of the library, which other commands take as @library, and list them."""
    if (action == "list") == bool(folders):
        raise InputError(f"library {action} takes {'no folder' if folders else 'one or more folders'}")
    if action == "add":
        library.add_library_directories(folders or ())
    for folder in folders or () if action == "remove" else ():
        library.remove_library_directory(folder)
    for directory in library.list_directories(Kind.LIBRARY_DIRECTORY):
        print(format_path(directory) + ("" if directory.is_dir() else "\toffline"))
