"""Conversion of a request to trash paths into verified removals."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from wwbrowser.core.tasks import TaskContext
from wwbrowser.core.typing import ImageId
from wwbrowser.duplicates.detector import find_groups
from wwbrowser.duplicates.groups import DuplicateFile, Duplicates, MatchKind, has_replacement
from wwbrowser.duplicates.verifier import Verifier
from wwbrowser.search.context import SearchContext


class TrashPlan(NamedTuple):
    duplicates: Duplicates
    removed_ids: set[ImageId]
    refused: list[tuple[Path, str]]


def plan_trash(context: SearchContext, paths: Sequence[Path], level: MatchKind, task: TaskContext) -> TrashPlan:
    """Verify each of the absolute `paths` against its group's retained files, and plan those that `level` allows."""
    snapshot = context.snapshot
    rows_by_path = {path: snapshot.find_row_by_file(path, follow_symlink=False) for path in paths}
    ids_by_path = {path: snapshot.get_record(row).image_id for path, row in rows_by_path.items() if row is not None}
    requested_ids = set(ids_by_path.values())
    groups = [group for group in find_groups(context, task) if not requested_ids.isdisjoint(group)]
    verifier = Verifier(context, requested_ids)
    if level is MatchKind.COPY:
        verifier.verify_groups(groups, task, lambda: None)
    plan = TrashPlan(verifier.classify_groups(groups), set(), [])
    for files in plan.duplicates.groups:
        retained = [file for file in files if file.image_id not in requested_ids]
        for file in (file for file in files if file.image_id in requested_ids):
            # remove_duplicates refuses protected and irreplaceable files itself, with a more specific reason.
            if file.is_removed_at(level) or file.protection or not has_replacement(file, retained):
                plan.removed_ids.add(file.image_id)
            else:
                plan.refused.append((file.path, _explain_refusal(file)))
    grouped_ids = {image_id for group in groups for image_id in group}
    ungrouped_paths = [path for path in rows_by_path if ids_by_path.get(path) not in grouped_ids]
    plan.refused.extend((path, "it is in no group of copies") for path in ungrouped_paths)
    return plan


def _explain_refusal(file: DuplicateFile) -> str:
    if file.is_redundant or file.is_pending:
        return "it is not identical to a file that stays"
    return f'it is no plain copy of a file that stays ({file.reason}); match="similar" takes it anyway'
