import sys
from pathlib import Path
from typing import Annotated

import typer

from wwbrowser.cli import options
from wwbrowser.cli.console import open_updated_collection, print_stderr
from wwbrowser.core.formatting import format_count
from wwbrowser.export.dispatch import save
from wwbrowser.export.output_files import check_output_file
from wwbrowser.export.tables import build_map_table, format_json, write_csv
from wwbrowser.layout.map import LAYOUTS, MOSAIC


def run_command(
    folder: options.Directory,
    method: options.Method = None,
    layout: Annotated[str, typer.Option(help=f"{', '.join(LAYOUTS)} or {MOSAIC}.")] = LAYOUTS[0],
    as_json: options.AsJson = False,
    out: Annotated[Path | None, typer.Option(help="Write a .csv, .json, .png, .svg or .pdf file.")] = None,
    force: options.Force = False,
) -> None:
    """Place every picture on a map. Prints CSV: path, x, y."""
    if out:
        check_output_file(out, overwrite=force)
    with open_updated_collection(folder, method) as (collection, on_progress):
        layout_map = collection.map(method, layout, on_progress=on_progress)
        if out:
            save(layout_map, out, load_thumbnail=collection.service.read_preview, overwrite=force)
    print_stderr(f"{format_count(len(layout_map.xy), 'picture')}, stress {layout_map.stress:.3f}")
    if out is None and as_json:
        print(format_json({"stress": layout_map.stress, "pictures": build_map_table(layout_map)}))
    elif out is None:
        write_csv(build_map_table(layout_map), sys.stdout)
