"""The methods of `Collection` that change the user's data and move files. Each change can be undone."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from wwbrowser.catalog.user_data import Kind
from wwbrowser.core.errors import InputError
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.tasks import SILENT_TASK, ProgressCallback, TaskContext
from wwbrowser.descriptors.weighted_methods import MethodSpec, parse_methods
from wwbrowser.fileops.copy import PathOrHit, PathsOrHits, list_paths
from wwbrowser.fileops.operation import MoveResult, UndoResult
from wwbrowser.labels.sources import LabelSource
from wwbrowser.labels.suggestions import LabelSuggestion
from wwbrowser.search.context import SearchContext
from wwbrowser.search.query_parsing import parse_names
from wwbrowser.services.annotation_service import PictureDetails
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.file_service import SidecarResult
from wwbrowser.services.library import UserPath, set_directory_protection, undo_operation

type LabelOrigin = Literal["subfolders", "tags"] | Iterable[str]
type Suggestions = LabelSuggestion | Iterable[LabelSuggestion]


class OrganizingMethods:
    """`paths` is one path or hit, or several. A change is on the disk when its method returns."""

    service: CollectionService

    def get_details(self, path: PathOrHit) -> PictureDetails:
        """Return a picture's rating, flag, tags and albums, and in `.file` what its file says."""
        self._load_current_context()
        details = self.service.annotations.read_details(*self._find_ids(path))
        assert details
        return details

    def set_rating(self, paths: PathsOrHits, rating: int) -> None:
        """Give pictures 1 to 5 stars, or none for 0."""
        self.service.annotations.set_rating(self._find_ids(paths), rating)

    def set_flag(self, paths: PathsOrHits, flag: Literal["pick", "reject", "none"]) -> None:
        self.service.annotations.set_flag(self._find_ids(paths), flag)

    def add_tags(self, paths: PathsOrHits, tags: str | Iterable[str]) -> None:
        self.service.annotations.change_tags(self._find_ids(paths), added=tags)

    def remove_tags(self, paths: PathsOrHits, tags: str | Iterable[str]) -> None:
        self.service.annotations.change_tags(self._find_ids(paths), removed=tags)

    def list_tags(self) -> dict[str, int]:
        """Return the tags of this collection's pictures, with their numbers."""
        return {name: count for name, count in self._count_members(Kind.TAG).items() if count}

    def list_albums(self) -> dict[str, int]:
        """Return all albums, with their numbers of pictures in this collection."""
        return self._count_members(Kind.ALBUM)

    def get_album(self, name: str) -> list[Path]:
        """Return the album's pictures that are in this collection, in its order."""
        context = self._load_current_context()
        rows = context.annotations.list_album_rows(self.service.annotations.find_name(Kind.ALBUM, name))
        return list(map(context.snapshot.get_path, rows))

    def add_to_album(self, paths: PathsOrHits, name: str, *, before: PathOrHit | None = None) -> None:
        """Append pictures to an album, which is created if need be. With `before`, put them there, also its members."""
        before_id = None if before is None else self._find_ids(before)[0]
        self.service.annotations.add_to_album(self._find_ids(paths), name, before_id, move=before is not None)

    def remove_from_album(self, paths: PathsOrHits, name: str) -> None:
        self.service.annotations.remove_from_album(self._find_ids(paths), name)

    def delete_album(self, name: str) -> None:
        self.service.annotations.rename_item(Kind.ALBUM, name, None)

    def list_searches(self) -> list[str]:
        return self.service.load_context().user_data.list_names(Kind.SEARCH)

    def delete_search(self, name: str) -> None:
        self.service.annotations.rename_item(Kind.SEARCH, name, None)

    def set_keep(self, paths: PathsOrHits, keep: bool = True) -> None:
        """Mark files to stay: they are never trashed or moved."""
        self.service.annotations.set_keep(self._find_ids(paths), keep)

    def set_protected(self, folder: UserPath, protected: bool = True) -> None:
        """Protect a folder: no file in or below it is trashed or moved. A relative path is one in the collection."""
        set_directory_protection(self._resolve_in_collection(folder), protected)

    def mark_not_duplicates(self, paths: PathsOrHits) -> None:
        self.service.annotations.mark_distinct([self._find_ids(paths)])

    def move(self, paths: PathsOrHits, folder: UserPath, *, on_progress: ProgressCallback | None = None) -> MoveResult:
        """Move pictures to `folder` with their companion files, replacing nothing."""
        task, directory = TaskContext(on_progress), resolve_user_path(folder).resolve()
        images = self.service.find_images(list_paths(paths), task)
        return self.service.files.move_images([(image, directory) for image in dict.fromkeys(images)], task)

    def write_sidecars(
        self, paths: PathsOrHits | None = None, *, on_progress: ProgressCallback | None = None
    ) -> SidecarResult:
        """Write the ratings, rejects and tags of pictures, or of all, to XMP sidecars. All else in those is kept."""
        self._load_current_context()
        return self.service.files.write_sidecars(
            None if paths is None else self._find_ids(paths), TaskContext(on_progress)
        )

    def get_labels(self, *, labels: LabelOrigin = "subfolders", depth: int | None = None) -> dict[Path, str | None]:
        """Return every picture's label. The arguments are those of `suggest_labels`."""
        self._load_current_context()
        return self.service.labels.list_labels(_parse_label_source(labels, depth))

    def suggest_labels(
        self,
        method: MethodSpec = None,
        *,
        labels: LabelOrigin = "subfolders",
        depth: int | None = None,
        on_progress: ProgressCallback | None = None,
    ) -> list[LabelSuggestion]:
        """Return the likely label errors, the likeliest first, and then labels for the unlabelled pictures.

        `labels` is "subfolders", "tags", or a list of the tags that are labels. A picture's label is the name of its
        own subfolder, or of the one at `depth`, counted from 1 at the top.
        """
        source = _parse_label_source(labels, depth)
        return self.service.labels.suggest_labels(parse_methods(method), source, TaskContext(on_progress))

    def accept_labels(self, suggestions: Suggestions, *, on_progress: ProgressCallback | None = None) -> MoveResult:
        """Move each picture to the folder of its suggested label, or change its tag."""
        return self.service.labels.accept_suggestions(_list_suggestions(suggestions), TaskContext(on_progress))

    def dismiss_labels(self, suggestions: Suggestions) -> None:
        """Never suggest these labels for these pictures again."""
        self.service.labels.dismiss_suggestions(_list_suggestions(suggestions))

    def undo(self, *, on_progress: ProgressCallback | None = None) -> UndoResult | None:
        """Undo the user's latest change, in whichever collection or program it was made; None if there is none."""
        self.service.expire_scan()
        return undo_operation(TaskContext(on_progress))

    def _find_ids(self, paths: PathsOrHits) -> list[int]:
        return [image.image_id for image in self.service.find_images(list_paths(paths), SILENT_TASK)]

    def _load_current_context(self) -> SearchContext:
        return self.service.run_operation(
            lambda context: context, SILENT_TASK, self.service.get_duplicate_requirements()
        )

    def _count_members(self, kind: Kind) -> dict[str, int]:
        context = self._load_current_context()
        context.user_data.check_available()
        return {name: context.annotations.count_rows(kind, name) for name in context.user_data.list_names(kind)}

    def _resolve_in_collection(self, user_path: UserPath) -> Path:
        path = resolve_user_path(user_path)
        return path if path.is_absolute() else self.service.roots / path.as_posix()


def _parse_label_source(labels: LabelOrigin, depth: int | None) -> LabelSource:
    if isinstance(labels, str) and labels not in ("subfolders", "tags"):
        raise InputError(f"labels must be 'subfolders', 'tags' or a list of tags, not {labels!r}")
    return LabelSource(
        None if labels == "subfolders" else () if labels == "tags" else tuple(parse_names(labels)), depth
    )


def _list_suggestions(suggestions: Suggestions) -> list[LabelSuggestion]:
    return [suggestions] if isinstance(suggestions, LabelSuggestion) else list(suggestions)
