from pathlib import Path
from typing import Annotated

import typer

from wwbrowser.cli import options
from wwbrowser.cli.console import format_path, open_updated_collection
from wwbrowser.core.errors import InputError
from wwbrowser.export.dispatch import save
from wwbrowser.fileops.copy import copy_pictures


def run_command(
    folder: options.Directory,
    name: Annotated[str | None, typer.Argument(help="The album. Without one, the albums are listed.")] = None,
    pictures: options.Pictures = None,
    before: Annotated[Path | None, typer.Option(help="Put the pictures before this member.", readable=False)] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the pictures out of the album.")] = False,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the album. Its pictures stay.")] = False,
    out: options.HitsFile = None,
    force: options.Force = False,
    title: options.Title = "",
    copy_to: options.CopyTo = None,
) -> None:
    """Add pictures to an album, and list it in order. Copies are numbered in that order."""
    if ((remove or before) and not pictures) or (delete and (pictures or not name)):
        raise InputError("--remove and --before need pictures, and --delete needs only an album")
    with open_updated_collection(folder, None) as (collection, on_progress):
        if name is None:
            for album, count in collection.list_albums().items():
                print(f"{count}\t{album}")
            return
        if delete:
            collection.delete_album(name)
            return
        if pictures and remove:
            collection.remove_from_album(pictures, name)
        elif pictures:
            collection.add_to_album(pictures, name, before=before)
        paths = collection.get_album(name)
        if out:
            save(paths, out, title=title or name, load_thumbnail=collection.service.read_preview, overwrite=force)
        for path in copy_pictures(paths, copy_to, numbered=True, on_progress=on_progress) if copy_to else paths:
            print(format_path(path))
