"""Copying of images to a directory, without ever replacing a file."""

import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from wwbrowser.catalog.catalog import Catalog
from wwbrowser.core.errors import OutputError, PictureError
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.roots import Roots
from wwbrowser.core.tasks import ProgressCallback, Stage, TaskContext
from wwbrowser.duplicates.attachments import DirectoryReader
from wwbrowser.fileops.operation import describe_file_error, start_operation
from wwbrowser.search.results import Hit

type PathOrHit = str | os.PathLike[str] | Hit
type PathsOrHits = PathOrHit | Iterable[PathOrHit]


def list_paths(paths: PathsOrHits) -> list[str | os.PathLike[str]]:
    items = [paths] if isinstance(paths, str | os.PathLike | Hit) else paths
    return [item.path if isinstance(item, Hit) else item for item in items]


def copy_pictures(
    paths: PathsOrHits,
    folder: str | os.PathLike[str],
    *,
    numbered: bool = False,
    on_progress: ProgressCallback | None = None,
) -> list[Path]:
    """Copy paths or hits to `folder` with their companion files, and return the pictures' copies.

    An existing name gets a suffix: `beach (2).jpg`. With `numbered`, a prefix keeps the order: `01 beach.jpg`.
    """
    sources, output_directory = list(map(resolve_user_path, list_paths(paths))), resolve_user_path(folder)
    for source in sources:
        if not source.is_file():
            raise PictureError(source, "it is not an existing file, so nothing was copied")
    output_directory.mkdir(parents=True, exist_ok=True)
    copies: list[Path] = []
    reader, digit_count = DirectoryReader(Roots()), max(len(str(len(sources))), 2)
    with (
        closing(Catalog()) as catalog,
        start_operation(catalog.journal, "Copy", f" to {output_directory}") as operation,
    ):
        for number, source in enumerate(map(Path.absolute, sources), 1):
            TaskContext(on_progress).report_progress(Stage.COPYING, len(copies), len(sources))
            target = output_directory.absolute() / (f"{number:0{digit_count}} " * numbered + source.name)
            companions = dict.fromkeys(filter(Path.is_file, reader.find_attachments(source).companions), False)
            try:
                operation.run_steps(steps := operation.plan_transfer("copy", source, target, companions))
            except OSError as error:
                raise OutputError(f"{target} cannot be written: {describe_file_error(error)}") from error
            copies.append(output_directory / Path(steps[0].target).name)
    return copies
