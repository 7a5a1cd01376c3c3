import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from wwbrowser.api.collection import Collection
from wwbrowser.cli import options
from wwbrowser.cli.console import (
    ask_confirmation,
    check_confirmable,
    format_path,
    open_updated_collection,
    print_stderr,
    show_progress,
)
from wwbrowser.cli.result_output import report_move
from wwbrowser.core.errors import InputError
from wwbrowser.core.formatting import format_count, format_file_size, sanitize_text
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.tasks import TaskContext
from wwbrowser.duplicates.groups import DuplicateFile, DuplicateGroup, Duplicates, MatchKind, count_freed_bytes
from wwbrowser.export.duplicates import build_duplicate_table
from wwbrowser.export.output_files import TABLE_SUFFIXES, check_output_file
from wwbrowser.export.tables import format_json, save_table


def run_command(
    folder: options.Directory,
    as_json: options.AsJson = False,
    out: Annotated[Path | None, typer.Option(help="Write a .csv or .json file.")] = None,
    force: options.Force = False,
    trash: Annotated[bool, typer.Option("--trash", help="Move the copies to the trash, after asking.")] = False,
    move_to: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Move the copies there instead, after asking.")
    ] = None,
    across: Annotated[
        list[Path] | None,
        typer.Option(metavar="SUBFOLDER", help="Repeated: only groups that span these. The first one's files stay."),
    ] = None,
    identical: Annotated[bool, typer.Option("--identical", help="Only files with the same bytes.")] = False,
    match: Annotated[
        MatchKind, typer.Option(help="The loosest kind that --trash takes. Similar files may be edits or other shots.")
    ] = MatchKind.COPY,
    yes: Annotated[bool, typer.Option("--yes", help="With --trash or --move-to, do not ask.")] = False,
) -> None:
    """List groups of duplicates: group; keep, identical, copy or similar; and path."""
    if out:
        check_output_file(out, TABLE_SUFFIXES, overwrite=force)
    if trash and move_to:
        raise InputError("Give --trash or --move-to, not both")
    if trash or move_to:
        check_confirmable("--trash" if trash else "--move-to", yes)
    elif yes:
        raise InputError("--yes only goes with --trash or --move-to")
    with open_updated_collection(folder, None) as (collection, on_progress):
        scope = collection.service.parse_duplicate_scope(across or (), only_identical=identical)
        duplicates = collection.service.find_duplicates(TaskContext(on_progress), scope=scope)
    groups = list(map(DuplicateGroup, duplicates.groups))
    if out:
        save_table(build_duplicate_table(groups), out)
    elif as_json:
        print(format_json(build_duplicate_table(groups)))
    else:
        _print_groups(duplicates)
    removable = [file for file in duplicates.files if file.is_removed_at(match)]
    print_stderr(_format_summary(duplicates, removable, match))
    directory = move_to and resolve_user_path(move_to).resolve()
    question = f"Move {format_count(len(removable), 'file')} to {directory or 'the trash'}?"
    if (trash or move_to) and removable and (yes or ask_confirmation(question)):
        # By the groups that were printed, even if the index has changed since.
        with Collection(folder) as collection, show_progress() as on_progress:
            image_ids = {file.image_id for file in removable}
            result = collection.service.files.remove_duplicates(
                duplicates, image_ids, TaskContext(on_progress), directory
            )
        report_move(result, directory or "the trash")


def _print_groups(duplicates: Duplicates) -> None:
    """Print three columns per file. On a terminal, append the reason why a file is retained."""
    for group_number, group in enumerate(duplicates.groups, 1):
        for file in group:
            reason = (file.protection or file.reason) if sys.stdout.isatty() and file.match else ""
            suffix = f"  ({sanitize_text(reason)})" if reason else ""
            print(f"{group_number}\t{file.match or 'keep'}\t{format_path(file.path)}{suffix}")


def _format_summary(duplicates: Duplicates, removable: list[DuplicateFile], match: MatchKind) -> str:
    counts = Counter(file.match for file in duplicates.files)
    summary = (
        f"{format_count(len(duplicates.groups), 'group')}: {counts[MatchKind.IDENTICAL]:,} identical, "
        f"{format_count(counts[MatchKind.COPY], 'copy', 'copies')}, {counts[MatchKind.SIMILAR]:,} similar."
    )
    if removable:
        freed_size = format_file_size(freed_bytes) if (freed_bytes := count_freed_bytes(removable)) else "no space"
        summary += f" {format_count(len(removable), 'file')} can go, freeing {freed_size}."
    if match is not MatchKind.SIMILAR and counts[MatchKind.SIMILAR]:
        summary += " Similar files stay, unless you ask for --match similar."
    return summary
