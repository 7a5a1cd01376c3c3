from pathlib import Path
from typing import Annotated

import typer

from wwbrowser.api.collection import Collection
from wwbrowser.cli import options
from wwbrowser.cli.console import print_stderr, report_offline_paths, show_progress
from wwbrowser.core.formatting import format_count, sanitize_text
from wwbrowser.export.tables import format_json
from wwbrowser.services.indexes import move_index


def run_command(
    folder: options.Directory,
    method: options.Method = None,
    as_json: options.AsJson = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Read the files on this Dask cluster.")
    ] = None,
    moved_from: Annotated[
        Path | None, typer.Option(help="Where the folder was before it moved; its index is taken over.")
    ] = None,
) -> None:
    """Bring a folder's index up to date."""
    if moved_from:
        move_index(moved_from, folder)
    with Collection(folder) as collection, show_progress() as on_progress:
        collection.service.check_integrity()
        report = collection.update(method, scheduler=scheduler, on_progress=on_progress)
        image_count = len(collection)
    counts = {kind: getattr(report, kind) for kind in ("added", "changed", "moved", "removed")}
    if as_json:
        skipped = [{"path": path, "reason": reason} for path, reason in report.skipped]
        print(format_json({"pictures": image_count, **counts, "skipped": skipped, "offline": report.offline}))
        return
    for path, reason in report.skipped:
        print_stderr(f"Skipped {sanitize_text(path)}: {reason}")
    report_offline_paths(report)
    counts["skipped"] = len(report.skipped)
    details = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
    print(f"{format_count(image_count, 'picture')}: {details}")
