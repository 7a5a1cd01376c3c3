"""Tables of results, and their serialisation as CSV and JSON."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from wwbrowser.export.output_files import write_text_file
from wwbrowser.labels.suggestions import LabelSuggestion
from wwbrowser.layout.clusters import Cluster
from wwbrowser.layout.map import MapLayout
from wwbrowser.search.results import Hit


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


def build_hit_table(hits: Sequence[Hit]) -> Table:
    """Build one row per hit. The box columns and the column `folded` are present only if a hit has a value for them."""
    box_columns = ("left", "top", "right", "bottom") if any(hit.area for hit in hits) else ()
    burst_columns = ("folded",) if any(hit.folded for hit in hits) else ()
    header = ("rank", "path", "score", "w", "pvalue", *box_columns, *burst_columns, "pvalue_kind", "identical")
    rows = []
    for rank, hit in enumerate(hits, 1):
        optional_cells = (hit.area or (None,) * len(box_columns)) + (hit.folded,) * len(burst_columns)
        rows.append((rank, hit.path, hit.score, hit.w, hit.pvalue, *optional_cells, hit.pvalue_kind, hit.identical))
    return Table(header, rows)


def build_map_table(layout_map: MapLayout) -> Table:
    return Table(("path", "x", "y"), list(zip(layout_map.paths, *layout_map.xy.T.tolist(), strict=True)))


def build_cluster_table(clusters: Sequence[Cluster]) -> Table:
    rows = [(number, cluster.label, path) for number, cluster in enumerate(clusters, 1) for path in cluster.paths]
    return Table(("cluster", "label", "path"), rows)


def build_label_table(labels: Mapping[Path, str | None]) -> Table:
    return Table(("path", "label"), list(labels.items()))


def build_suggestion_table(suggestions: Sequence[LabelSuggestion]) -> Table:
    header = "path", "label", "suggested_label", "confidence"
    return Table(header, [[getattr(suggestion, name) for name in header] for suggestion in suggestions])


def format_json(value: object) -> str:
    """Serialise `value`. A Table becomes a list of objects, and any other non-JSON value a string."""

    def encode_item(item: object) -> object:
        return [dict(zip(item.header, row, strict=True)) for row in item.rows] if isinstance(item, Table) else str(item)

    return json.dumps(value, indent=2, default=encode_item)


def write_csv(table: Table, stream: TextIO) -> None:
    writer = csv.writer(stream)
    writer.writerow(table.header)
    writer.writerows(map(_escape_formula, row) for row in table.rows)


def save_table(table: Table, path: Path) -> None:
    stream = io.StringIO(newline="")
    if path.suffix.lower() == ".json":
        stream.write(format_json(table) + "\n")
    else:
        write_csv(table, stream)
    write_text_file(path, stream.getvalue())


def _escape_formula(cell: object) -> object:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    return f"'{cell}" if isinstance(cell, str | Path) and str(cell).lstrip().startswith(tuple("=+-@")) else cell
