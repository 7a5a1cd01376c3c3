from dataclasses import asdict
from pathlib import Path

from wwbrowser.cli import options
from wwbrowser.cli.console import format_path
from wwbrowser.core.formatting import format_count, format_file_size
from wwbrowser.export.tables import format_json
from wwbrowser.services.indexes import list_indexes


def run_command(as_json: options.AsJson = False) -> None:
    """List your indexes with their sizes."""
    indexes = list_indexes()
    if as_json:
        print(format_json([asdict(info) for info in indexes]))
        return
    for info in indexes:
        description = format_count(info.pictures, "picture") if info.roots else "unreadable"
        print(f"{format_file_size(info.size)}\t{description}\t{format_path(Path(str(info.roots or info.file)))}")
