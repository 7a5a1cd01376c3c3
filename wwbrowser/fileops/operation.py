"""Operations on files through the journal: each picture's steps are recorded, then made, then confirmed."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from wwbrowser.catalog.journal import FileGroup, FileStep, Journal, Operation
from wwbrowser.core.errors import PictureError
from wwbrowser.core.formatting import format_count
from wwbrowser.core.tasks import SILENT_TASK, Stage, TaskContext
from wwbrowser.fileops.steps import check_undo, make_step, settle_step, undo_step
from wwbrowser.fileops.system_trash import TrashFinder


@dataclass
class MoveResult:
    moved: list[Path] = field(default_factory=list)
    """The former paths."""
    refused: list[tuple[Path, str]] = field(default_factory=list)
    """The files that were not moved, each with the reason."""
    companions: list[Path] = field(default_factory=list)
    """The sidecars and videos that were moved with their images."""

    def add_steps(self, steps: Sequence[FileStep]) -> None:
        self.moved.append(Path(steps[0].source))
        self.companions += [Path(step.source) for step in steps[1:] if step.action != "copy"]


@dataclass
class UndoResult:
    description: str
    """The operation, such as "Rate 3 pictures"."""
    refused: list[tuple[Path, str]] = field(default_factory=list)
    """The files that were not put back, each with the reason."""
    is_complete: bool = True
    """If not, some files can be put back later, and the next undo tries those again."""


class FileOperation:
    def __init__(self, journal: Journal, description: str) -> None:
        self._journal, self._description = journal, description
        self.operation_id: int | None = None
        self.group_count = 0
        self._name_counts: Counter[Path] = Counter()
        self._targets_by_source: dict[Path, set[Path]] = {}

    def run_steps(self, steps: list[FileStep], data: bytes = b"") -> None:
        """Make all of one picture's steps, or take them back and raise OSError. `data` are the bytes of a write."""
        self.operation_id, group = self._journal.plan_group(self._description, self.operation_id, steps)
        started_count = 0
        try:
            for step in steps:
                started_count += 1
                make_step(step, data)
        except BaseException:
            # If this fails too, the group stays unfinished, and is reconciled later.
            with suppress(OSError):
                made_steps = [step for step in steps[:started_count] if settle_step(step)]
                finder = TrashFinder()
                self._journal.finish_group(
                    group.id, [step for step in made_steps[::-1] if undo_step(step, finder)][::-1]
                )
            raise
        self._journal.finish_group(group.id, steps)
        self.group_count += 1
        for step in steps[1:]:
            self._targets_by_source.setdefault(Path(step.source), set()).add(Path(step.target))

    def plan_transfer(
        self, action: Literal["move", "copy"], path: Path, target: Path, companions: dict[Path, bool]
    ) -> list[FileStep]:
        """Plan to take `path` to `target`, or to `name (2).jpg` and so on if its name or a companion's is taken.

        `companions` says for each whether it is shared with an image that stays, in which case it is copied.
        """
        while True:
            self._name_counts[target] += 1
            stem = target.stem + (f" ({attempt})" if (attempt := self._name_counts[target]) > 1 else "")
            steps = [FileStep(action, str(path), str(picture_target := target.with_stem(stem)))]
            is_free = not os.path.lexists(picture_target)
            for companion, is_shared in companions.items():
                name = stem + companion.name[_find_stem_length(companion.name, path.stem) :]
                companion_target = target.parent / companion.parent.relative_to(path.parent) / name
                # The RAW file of a JPEG, or the reverse, may have brought it already.
                has_arrived = companion_target in self._targets_by_source.get(companion, ())
                is_free &= has_arrived or not os.path.lexists(companion_target)
                if not (has_arrived and (is_shared or action == "copy")):
                    steps.append(FileStep("copy" if is_shared else action, str(companion), str(companion_target)))
            if is_free:
                return steps


@contextmanager
def start_operation(journal: Journal, verb: str, suffix: str = "") -> Iterator[FileOperation]:
    """Yield an operation that is described as, for example, "Move 3 pictures to /x"."""
    with journal.lock_files():
        _reconcile_locked(journal)
        operation = FileOperation(journal, f"{verb} pictures{suffix}")
        yield operation
        if operation.operation_id:
            journal.set_description(
                operation.operation_id, f"{verb} {format_count(operation.group_count, 'picture')}{suffix}"
            )


def describe_file_error(error: OSError) -> str:
    return error.reason if isinstance(error, PictureError) else error.strerror or str(error)


def reconcile_journal(journal: Journal) -> None:
    """Complete the bookkeeping of operations that were killed. Those of a running process are left alone."""
    if journal.list_unfinished_groups() or journal.list_interrupted_undos():
        with journal.lock_files(wait=False) as is_locked:
            if is_locked:
                _reconcile_locked(journal)


def undo_last_operation(journal: Journal, task: TaskContext) -> UndoResult | None:
    with journal.lock_files():
        _reconcile_locked(journal)
        return next((_undo_operation(journal, operation, task) for operation in journal.list_operations(1)), None)


def _reconcile_locked(journal: Journal) -> None:
    for group in journal.list_unfinished_groups():
        # A group on an offline drive waits for it.
        with suppress(OSError):
            _finish_group(journal, group)
    for operation in journal.list_interrupted_undos():
        _undo_operation(journal, operation, SILENT_TASK)


def _finish_group(journal: Journal, group: FileGroup) -> None:
    """If the picture's own step was made, let its companions follow."""
    are_made = list(map(settle_step, group.steps))
    for index, step in enumerate(group.steps):
        if are_made[0] and not are_made[index]:
            with suppress(OSError):
                make_step(step)
                are_made[index] = True
    journal.finish_group(group.id, [step for step, is_made in zip(group.steps, are_made, strict=True) if is_made])


def _undo_operation(journal: Journal, operation: Operation, task: TaskContext) -> UndoResult:
    result, finder = UndoResult(operation.description), TrashFinder()
    groups, unfinished_ids = journal.list_groups(operation.id), {group.id for group in journal.list_unfinished_groups()}
    if groups:
        journal.set_undoing(operation.id, True)
    try:
        for done_count, group in enumerate(reversed(groups)):
            task.report_progress(Stage.UNDOING, done_count, len(groups))
            try:
                for step in group.steps:
                    (settle_step if group.id in unfinished_ids else check_undo)(step)
                reasons = {step: undo_step(step, finder) for step in reversed(group.steps)}
            except OSError as error:
                result.refused.append((Path(error.filename or group.steps[0].source), describe_file_error(error)))
                result.is_complete = False
                continue
            journal.remove_group(group.id, [step for step, reason in reasons.items() if not reason])
            result.refused += [(Path(step.source), reason) for step, reason in reasons.items() if reason]
        if result.is_complete:
            journal.remove_operation(operation.id)
    finally:
        if groups:
            journal.set_undoing(operation.id, False)
    return result


def _find_stem_length(name: str, stem: str) -> int:
    """Return the length of the part of `name` that is `stem`, which it may spell in another case or normalization."""
    return len(".".join(name.split(".")[: stem.count(".") + 1]))
