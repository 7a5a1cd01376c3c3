import sys
from typing import Annotated

import typer

from wwbrowser.cli import options
from wwbrowser.cli.console import open_updated_collection, print_stderr
from wwbrowser.core.formatting import format_count
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.export.tables import build_cluster_table, format_json, write_csv
from wwbrowser.layout.clusters import DEFAULT_LEVEL, LEVELS, check_cluster_options


def run_command(
    folder: options.Directory,
    method: options.Method = None,
    level: Annotated[str, typer.Option(help=f"One of {', '.join(LEVELS)}.")] = DEFAULT_LEVEL,
    as_json: options.AsJson = False,
) -> None:
    """Group alike pictures, the most typical first. Prints CSV: cluster, label, path."""
    check_cluster_options(parse_methods(method), level)
    with open_updated_collection(folder, method) as (collection, on_progress):
        clusters = collection.find_clusters(method, level=level, on_progress=on_progress)
    print_stderr(format_count(len(clusters), "cluster"))
    if as_json:
        print(format_json(build_cluster_table(clusters)))
    else:
        write_csv(build_cluster_table(clusters), sys.stdout)
