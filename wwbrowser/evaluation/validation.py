"""Validation of an evaluation's arguments, before any image is read."""

from numbers import Integral

from wwbrowser.core.errors import DirectoryError, InputError
from wwbrowser.core.roots import Roots
from wwbrowser.core.tasks import TaskContext
from wwbrowser.evaluation.labels import infer_class_labels
from wwbrowser.indexing.scanner import scan_roots


def check_counts(top: int, queries: int | None, draws: int) -> None:
    for name, count in {"top": top, "queries": 1 if queries is None else queries, "draws": draws}.items():
        if not isinstance(count, Integral) or count < 1:
            raise InputError(f"{name} must be an integer of at least 1, not {count!r}")


def check_classes(roots: Roots, held_out_count: int | None, task: TaskContext) -> None:
    for directory in roots.directories:
        if not directory.is_dir():
            raise DirectoryError(f"{directory} {'is not a folder' if directory.exists() else 'does not exist'}")
    if not (paths := list(scan_roots(roots, task).files)):
        raise DirectoryError(f"{roots} holds no pictures")
    infer_class_labels(paths, held_out_count or 0)
