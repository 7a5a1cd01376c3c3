"""A `Ranking` as a Qt list model, without per-image objects."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QDate, QLocale, QModelIndex, QPersistentModelIndex, Qt

from wwbrowser.core.formatting import format_count, format_file_size, format_signed, sanitize_text
from wwbrowser.gui.models.index_scheduler import IndexScheduler
from wwbrowser.gui.widgets.labels import format_tooltip
from wwbrowser.search.query import OutlierQuery
from wwbrowser.search.results import Ranking

ModelIndex = QModelIndex | QPersistentModelIndex


class GridModel(QAbstractListModel):
    def __init__(self, ranking: Ranking, scheduler: IndexScheduler) -> None:
        super().__init__()
        self.ranking, self._scheduler = ranking, scheduler
        self.section_starts: list[int] | None = None

    def set_ranking(self, ranking: Ranking) -> None:
        self.beginResetModel()
        self.ranking, keys = ranking, ranking.section_keys
        self.section_starts = None if keys is None else [0, *(np.flatnonzero(np.diff(keys)) + 1).tolist()]
        self.endResetModel()

    def get_file_name(self, position: int) -> str:
        return sanitize_text(self.ranking.images.paths[position].rpartition("/")[2])

    def format_heading(self, section: int) -> tuple[str, str]:
        """Return the day or the rating of a section, and its number of images."""
        assert self.section_starts and self.ranking.section_keys is not None
        start, stop, *_ = (*self.section_starts[section : section + 2], len(self.ranking))
        key, count_text = int(self.ranking.section_keys[start]), format_count(stop - start, "picture")
        if self.ranking.query.sort_order == "rating":
            return {-1: "Rejected", 0: "Not rated"}.get(key, "★" * key), count_text
        return QLocale().toString(QDate(1970, 1, 1).addDays(key), "dddd, d MMMM yyyy"), count_text

    def is_offline(self, position: int) -> bool:
        images, report = self.ranking.images, self._scheduler.report
        return report is not None and any(images.get_path(position).is_relative_to(path) for path in report.offline)

    def format_badge(self, position: int) -> str:
        ranking = self.ranking
        labels = ["identical"] if ranking.is_identical[position] else []
        if ranking.has_matching_name(position):
            labels.append("keyword" if ranking.has_matching_keyword(position) else "name")
        if ranking.burst_ranks is not None and (rank := ranking.burst_ranks[position]):
            labels.append("burst · sharpest" if rank == 1 else f"burst · {rank}")
        if isinstance(ranking.query, OutlierQuery) and ranking.query.within == "subfolder":
            labels.insert(0, sanitize_text(ranking.images.get_path(position).parent.name))
        if ranking.folded_counts is not None and ranking.folded_counts[position]:
            labels.append(f"+{ranking.folded_counts[position]}")
        return " · ".join([*labels, "offline"] if self.is_offline(position) else labels)

    def rowCount(self, parent: ModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.ranking)

    def flags(self, _index: ModelIndex) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid() or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        ranking, position = self.ranking, index.row()
        if role == Qt.ItemDataRole.DisplayRole:
            return self.get_file_name(position)
        image = ranking.images.get_record(position)
        lines = [image.relative_path, f"{image.width} × {image.height} · {format_file_size(image.file_size)}"]
        if ranking.is_identical[position]:
            lines.append("Identical: the same bytes as the query")
        elif label := ranking.get_label(position):
            lines.append(f"{label}: {int(ranking.scores[position])} of 100")
        if ranking.query.has_ww_statistic:
            lines.append(f"W = {format_signed(ranking.raw_scores[position])}")
        return format_tooltip(*lines)
