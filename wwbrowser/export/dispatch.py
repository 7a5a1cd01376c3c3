"""The public `save` function, which selects a writer by result type and file suffix."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from wwbrowser.core.errors import InputError
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.typing import Pixels
from wwbrowser.duplicates.groups import DuplicateGroup
from wwbrowser.explain.comparison import Comparison
from wwbrowser.explain.report import Sheet, create_report
from wwbrowser.export.duplicates import build_duplicate_table
from wwbrowser.export.output_files import ALL_SUFFIXES, FIGURE_SUFFIXES, TABLE_SUFFIXES, check_output_file
from wwbrowser.export.tables import (
    Table,
    build_hit_table,
    build_label_table,
    build_map_table,
    build_suggestion_table,
    save_table,
)
from wwbrowser.imaging.preprocessing import read_working_image
from wwbrowser.labels.suggestions import LabelSuggestion
from wwbrowser.layout.map import MapLayout
from wwbrowser.search.results import Hit

ExportableResult = (
    Sequence[Hit]
    | Sequence[Path]
    | Sequence[DuplicateGroup]
    | Sequence[LabelSuggestion]
    | Mapping[Path, str | None]
    | MapLayout
    | Comparison
    | Sheet
)


def save(
    result: ExportableResult,
    file: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    plane: str | None = None,
    title: str = "",
    load_thumbnail: Callable[[Path], Pixels] = lambda path: read_working_image(path).pixels,
) -> None:
    """Write `result` to `file` as a table (.csv, .json) or a figure (.png, .svg, .pdf).

    The figure of hits, paths or duplicate groups is a contact sheet, under `title`. A comparison has only a
    figure: its spanning tree in `plane`. Without `overwrite`, only an unchanged earlier export is replaced.
    `load_thumbnail` supplies the images of a figure; by default it decodes their files.
    """
    path = resolve_user_path(file)
    check_output_file(
        path, FIGURE_SUFFIXES if isinstance(result, Comparison | Sheet) else ALL_SUFFIXES, overwrite=overwrite
    )
    is_table = path.suffix.lower() in TABLE_SUFFIXES
    # The figure modules are imported lazily, because matplotlib is slow to import.
    if isinstance(result, Comparison):
        if not result.explanations:
            raise InputError(f"{result.methods.spec} compares histograms, so it has no tree to draw")
        result = Sheet((create_report(result, result.explanations[0], plane, label=result.label),))
    if isinstance(result, Sheet):
        from wwbrowser.export.spanning_tree import save_sheet

        save_sheet(result, path)
    elif isinstance(result, Mapping) and is_table:
        save_table(build_label_table(result), path)
    elif not isinstance(result, MapLayout):
        _save_items(result, load_thumbnail, path, title, is_table=is_table)
    elif is_table:
        save_table(build_map_table(result), path)
    else:
        from wwbrowser.export.map import save_map
        from wwbrowser.export.mosaic import save_mosaic

        (save_mosaic if result.is_mosaic else save_map)(result, load_thumbnail, path)


def _save_items(
    result: object, load_thumbnail: Callable[[Path], Pixels], path: Path, title: str, *, is_table: bool
) -> None:
    items = list(result) if isinstance(result, Iterable) and not isinstance(result, str) else [result]
    groups = [item for item in items if isinstance(item, DuplicateGroup)]
    if groups and is_table:
        save_table(build_duplicate_table(groups), path)
        return
    if is_table and (suggestions := [item for item in items if isinstance(item, LabelSuggestion)]):
        save_table(build_suggestion_table(suggestions), path)
        return
    image_paths = []
    for item in [member for group in groups for member in group] or items:
        if not isinstance(item, Hit | LabelSuggestion | str | os.PathLike):
            raise InputError(f"save takes hits, paths, duplicate groups, a map or a comparison as result, not {item!r}")
        image_paths.append(item.path if isinstance(item, Hit | LabelSuggestion) else resolve_user_path(item))
    hits = [item for item in items if isinstance(item, Hit)]
    has_only_hits = len(hits) >= len(image_paths)
    if is_table:
        save_table(build_hit_table(hits) if has_only_hits else Table(("path",), list(zip(image_paths))), path)
    else:
        from wwbrowser.export.contact_sheet import save_contact_sheet

        boxes = [hit.area for hit in hits] if has_only_hits else [None] * len(image_paths)
        save_contact_sheet(image_paths, boxes, load_thumbnail, path, title)
