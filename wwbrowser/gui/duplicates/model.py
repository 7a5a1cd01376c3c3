"""The duplicate groups as a flat list of files, with check states for trashing. A `position` indexes that list."""

from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt, Signal

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.typing import ImageId
from wwbrowser.duplicates.groups import DuplicateFile, Duplicates, MatchKind, has_replacement
from wwbrowser.gui.grid.model import ModelIndex
from wwbrowser.gui.widgets.labels import format_tooltip

_RELATIONS = {MatchKind.IDENTICAL: "The same bytes as", MatchKind.COPY: "A copy of", MatchKind.SIMILAR: "Similar to"}


class DuplicatesModel(QAbstractListModel):
    checks_changed = Signal()
    check_rejected = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._use_suggestions = True
        self._user_choices: dict[Path, bool] = {}
        self.files: list[DuplicateFile] = []
        self.set_duplicates(Duplicates([]))

    def set_duplicates(self, duplicates: Duplicates) -> None:
        """Replace the groups. Existing ones keep their order, so that the user can work while results arrive."""
        positions = {file.path: position for position, file in enumerate(self.files)}
        end = len(positions)
        groups = sorted(duplicates.groups, key=lambda group: min(positions.get(file.path, end) for file in group))
        self.beginResetModel()
        self.duplicates = replace(duplicates, groups=groups)
        self.files = self.duplicates.files
        self.group_indices = [group_index for group_index, group in enumerate(groups) for _ in group]
        self.group_starts = [0, *accumulate(map(len, groups))]
        self.checked_ids = {image_id for group in groups for image_id in self._resolve_checks(group)}
        self.endResetModel()
        self.checks_changed.emit()

    def get_positions(self, group_index: int) -> range:
        return range(*self.group_starts[group_index : group_index + 2])

    def get_compared_file(self, position: int) -> DuplicateFile:
        """Return the file's reference. The fallback is the group's first file, or for that file the second."""
        file, group = self.files[position], self.duplicates.groups[self.group_indices[position]]
        return next((other for other in group if other.image == file.reference), group[1 if file is group[0] else 0])

    def list_checked_files(self) -> list[DuplicateFile]:
        return [file for file in self.files if file.image_id in self.checked_ids]

    def toggle_check(self, position: int) -> None:
        file, group_index = self.files[position], self.group_indices[position]
        group = self.duplicates.groups[group_index]
        if file.protection:
            self.check_rejected.emit(f"This file {file.protection}, so it stays.")
        elif violation := _find_retention_violation(group, self.checked_ids ^ {file.image_id}):
            self.check_rejected.emit(f"{violation} Untick another first.")
        else:
            self._user_choices[file.path] = file.image_id not in self.checked_ids
            self.checked_ids = self.checked_ids - {other.image_id for other in group} | self._resolve_checks(group)
            self._emit_checks_changed(self.get_positions(group_index))

    def reset_checks(self, *, use_suggestions: bool) -> None:
        self._use_suggestions, self._user_choices = use_suggestions, {}
        self.checked_ids = {image_id for group in self.duplicates.groups for image_id in self._resolve_checks(group)}
        self._emit_checks_changed(range(len(self.files)))

    def rowCount(self, parent: ModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.files)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        file = self.files[index.row()]
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if file.image_id in self.checked_ids else Qt.CheckState.Unchecked
        if role == Qt.ItemDataRole.ToolTipRole:
            lines = [file.image.relative_path]
            if file.match and file.reference:
                lines.append(f"{_RELATIONS[file.match]} {file.reference.relative_path}")
            if reason := file.protection or file.reason:
                lines.append(f"Not ticked: {reason}")
            if companions := file.attachments.companions:
                lines.append(f"Moves with {', '.join(path.name for path in companions)}")
            return format_tooltip(*lines)
        return sanitize_text(file.path.name) if role == Qt.ItemDataRole.DisplayRole else None

    def _resolve_checks(self, group: list[DuplicateFile]) -> set[ImageId]:
        """Combine the user's choices with the suggestions. A file is suggested only while its reference is retained."""
        user_checked_ids = {file.image_id for file in group if self._user_choices.get(file.path)}
        checked_ids = user_checked_ids | {
            file.image_id
            for file in group
            if self._use_suggestions
            and file.path not in self._user_choices
            and file.is_removed_at(MatchKind.COPY)
            and not (file.reference and file.reference.image_id in user_checked_ids)
        }
        return checked_ids - {group[0].image_id} if _find_retention_violation(group, checked_ids) else checked_ids

    def _emit_checks_changed(self, positions: range) -> None:
        self.dataChanged.emit(self.index(positions.start), self.index(positions.stop - 1))
        self.checks_changed.emit()


def _find_retention_violation(group: list[DuplicateFile], checked_ids: set[ImageId]) -> str:
    """Return the reason why `checked_ids` cannot all be trashed, or "" if they can."""
    retained_files = [file for file in group if file.image_id not in checked_ids]
    if all(has_replacement(file, retained_files) for file in group):
        return ""
    return "A link holds no picture, so one real file stays." if retained_files else "One picture of each group stays."
