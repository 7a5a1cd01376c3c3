"""The table of duplicate groups."""

from collections.abc import Collection, Sequence
from pathlib import Path

from wwbrowser.duplicates.groups import DuplicateGroup
from wwbrowser.export.tables import Table


def build_duplicate_table(groups: Sequence[DuplicateGroup], removed_paths: Collection[Path] | None = None) -> Table:
    """Build one row per file. The column `keep` is false for `removed_paths`, which default to the removable ones."""
    rows = []
    for group_number, group in enumerate(groups, 1):
        removable_paths = set(group.removable) if removed_paths is None else removed_paths
        for path in group:
            match_cells = group.matches.get(path), group.compared_with.get(path), group.reasons.get(path)
            rows.append((group_number, path not in removable_paths, path, *group.sizes[path], *match_cells))
    return Table(("group", "keep", "path", "width", "height", "bytes", "match", "compared_with", "reason"), rows)
