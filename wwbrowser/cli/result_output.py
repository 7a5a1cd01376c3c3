"""The output of the commands that list hits."""

import sys
from collections.abc import Sequence
from pathlib import Path

from wwbrowser.api.collection import Collection
from wwbrowser.cli.console import format_path, print_stderr
from wwbrowser.core.errors import WWBrowserError
from wwbrowser.core.formatting import format_count, sanitize_text
from wwbrowser.export.dispatch import save
from wwbrowser.export.tables import build_hit_table, format_json
from wwbrowser.fileops.copy import copy_pictures
from wwbrowser.fileops.operation import MoveResult
from wwbrowser.search.results import Hits


def report_hits(
    hits: Hits,
    collection: Collection,
    output_path: Path | None,
    copy_directory: Path | None,
    *,
    overwrite: bool,
    as_json: bool,
    title: str = "",
    always_report_hidden: bool = False,
) -> None:
    if copy_directory:
        copies = copy_pictures(hits, copy_directory)
        print_stderr(f"Copied {format_count(len(copies), 'picture')} to {sanitize_text(copy_directory)}")
    if hits.hidden or always_report_hidden:
        print_stderr(f"{format_count(hits.hidden, 'picture')} hidden.")
    if hits.unindexed:
        print_stderr(
            f"{format_count(hits.unindexed, 'picture')} not searched: offline, and not indexed by this method."
        )
    if hits.dated_by_file:
        print_stderr(f"{format_count(hits.dated_by_file, 'picture')} without a capture time passed by the file's date.")
    if output_path:
        save(hits, output_path, title=title, load_thumbnail=collection.service.read_preview, overwrite=overwrite)
    elif as_json:
        print(format_json(build_hit_table(hits)))
    else:
        for rank, hit in enumerate(hits, 1):
            box_column = "\t" + ",".join(f"{coordinate:.3f}" for coordinate in hit.area) if hit.area else ""
            burst_column = f"\t+{hit.folded}" if hit.folded else ""
            # Programs parse the columns of a pipe, so there the label goes to stderr.
            label = "  (identical)" if hit.identical and sys.stdout.isatty() else ""
            print(f"{rank}\t{hit.score:z.3f}\t{format_path(hit.path)}{box_column}{burst_column}{label}")
            if hit.identical and not label:
                print_stderr(f"{sanitize_text(hit.path)} is identical to the query.")


def report_refusals(refused: Sequence[tuple[Path, str]], verb: str) -> None:
    """Print each refusal, and raise if there is one, so that the command fails."""
    for path, reason in refused:
        print_stderr(sanitize_text(f"{path}: {reason}"))
    if refused:
        raise WWBrowserError(f"{format_count(len(refused), 'file')} not {verb}")


def report_move(result: MoveResult, destination: object) -> None:
    companions = f", with {format_count(len(result.companions), 'companion file')}" if result.companions else ""
    print_stderr(sanitize_text(f"Moved {format_count(len(result.moved), 'file')} to {destination}{companions}."))
    report_refusals(result.refused, "moved")
