"""The use cases of a data set's labels: listing them, checking them, and acting on the suggestions."""

from collections.abc import Sequence
from pathlib import Path

from wwbrowser.catalog.locations import describe_rows
from wwbrowser.catalog.user_data import Kind
from wwbrowser.core.errors import InputError
from wwbrowser.core.formatting import format_count, sanitize_text
from wwbrowser.core.tasks import TaskContext
from wwbrowser.core.typing import EntryId
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.fileops.operation import MoveResult
from wwbrowser.labels.sources import LabelSource, read_labels
from wwbrowser.labels.suggestions import LabelSuggestion, suggest_labels
from wwbrowser.search.context import SearchContext
from wwbrowser.services.file_service import FileService
from wwbrowser.services.index_service import IndexService
from wwbrowser.services.library import edit_catalog
from wwbrowser.services.requirements import get_method_requirements


class LabelService:
    def __init__(self, index_service: IndexService, file_service: FileService) -> None:
        self._index_service, self._file_service = index_service, file_service

    def list_labels(self, source: LabelSource) -> dict[Path, str | None]:
        """Return the label of every image in the current snapshot; None if it has none, or several."""
        annotations = self._index_service.load_context().annotations
        labels = read_labels(annotations, source)
        return {
            annotations.snapshot.get_path(row): labels.names[index] if index >= 0 else None
            for row, index in enumerate(labels.indices.tolist())
        }

    def suggest_labels(
        self, methods: WeightedMethods, source: LabelSource, task: TaskContext, *, update_first: bool = True
    ) -> list[LabelSuggestion]:
        if not methods.has_embeddings:
            raise InputError(
                f"The method {methods.spec} cannot check labels. Use semantic, content, look, colour or texture"
            )
        service, requirements = self._index_service, get_method_requirements(methods)

        def suggest_from_graphs(_context: SearchContext) -> list[LabelSuggestion]:
            return suggest_labels(service.build_graphs(service.refresh_context(), requirements, task), methods, source)

        return service.run_operation(suggest_from_graphs, task, requirements if update_first else None)

    def accept_suggestions(self, suggestions: Sequence[LabelSuggestion], task: TaskContext) -> MoveResult:
        """Move or retag the images. The result lists only moves."""
        if retagged := [item for item in suggestions if not item.target_folder]:
            changes = [(item, item.label, None) for item in retagged if item.label]
            self._set_names("Relabel", Kind.TAG, [*changes, *((item, item.suggested_label, 1) for item in retagged)])
        moves = [(item.image, item.target_folder) for item in suggestions if item.target_folder]
        return self._file_service.move_images(moves, task) if moves else MoveResult()

    def dismiss_suggestions(self, suggestions: Sequence[LabelSuggestion]) -> None:
        changes = [(item, sanitize_text(item.suggested_label), 1) for item in suggestions]
        self._set_names("Dismiss the suggestion for", Kind.DISMISSED_LABEL, changes)

    def _set_names(self, verb: str, kind: Kind, changes: Sequence[tuple[LabelSuggestion, str, int | None]]) -> None:
        snapshot = self._index_service.load_context().snapshot
        rows = [row for item, *_ in changes if (row := snapshot.find_row_by_file(item.path)) is not None]
        if len(rows) < len(changes):
            raise InputError("One of the pictures is no longer where it was, so nothing was changed")
        values_by_name: dict[str, dict[EntryId, int | None]] = {}
        with edit_catalog(f"{verb} {format_count(len(set(rows)), 'picture')}") as editor:
            for (_, name, value), entry_id in zip(
                changes, editor.ensure_entries(describe_rows(snapshot, rows)), strict=True
            ):
                values_by_name.setdefault(name, {})[entry_id] = value
            for name, values in values_by_name.items():
                editor.set_values(kind, name, values)
