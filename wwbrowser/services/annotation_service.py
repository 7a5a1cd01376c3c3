"""The use cases that change the user's data on pictures. Each is one operation, which can be undone."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wwbrowser.catalog.catalog import Editor
from wwbrowser.catalog.locations import describe_rows
from wwbrowser.catalog.user_data import FLAGS, NO_ENTRY, Kind
from wwbrowser.core.errors import InputError
from wwbrowser.core.formatting import format_count
from wwbrowser.core.typing import EntryId
from wwbrowser.imaging.metadata.details import FileDetails
from wwbrowser.search.context import SearchContext
from wwbrowser.search.listing import list_burst_rows
from wwbrowser.search.metadata_filters import check_rating
from wwbrowser.search.query import Query
from wwbrowser.search.query_json import decode_query, encode_query
from wwbrowser.search.query_parsing import parse_names
from wwbrowser.services.index_service import IndexService
from wwbrowser.services.library import edit_catalog

_KIND_NOUNS = {Kind.TAG: "tag", Kind.ALBUM: "album", Kind.SEARCH: "saved search"}
_FLAG_VERBS = {"pick": "Pick", "reject": "Reject", "none": "Unflag"}


@dataclass(frozen=True)
class PictureDetails:
    path: Path
    rating: int
    """The user's own, or else the file's."""
    flag: str
    """"pick", "reject" or "none"."""
    tags: list[str]
    albums: list[str]
    keep: bool
    file: FileDetails
    """What the file and its sidecars say."""


class AnnotationService:
    """Images are given by their ids in the current snapshot. Each change returns its description."""

    def __init__(self, index_service: IndexService) -> None:
        self._index_service = index_service

    def read_details(self, image_id: int) -> PictureDetails | None:
        def read_from_context(context: SearchContext) -> PictureDetails | None:
            if (row := context.snapshot.find_row(image_id)) is None:
                return None
            annotations = context.annotations
            flag = next(name for name, value in FLAGS.items() if value == annotations.flags[row])
            tags, albums, keep = (annotations.list_names(kind, row) for kind in (Kind.TAG, Kind.ALBUM, Kind.KEEP))
            file = context.reader.index.details.read_details([image_id]).get(image_id, FileDetails())
            return PictureDetails(
                context.snapshot.get_path(row), int(annotations.ratings[row]), flag, tags, albums, bool(keep), file
            )

        return self._index_service.run_operation(read_from_context)

    def set_rating(self, image_ids: Sequence[int], rating: int) -> str:
        check_rating(rating, "rating")
        description = (
            f"Rate {_format_image_count(image_ids)} {format_count(rating, 'star')}"
            if rating
            else f"Clear the rating of {_format_image_count(image_ids)}"
        )
        return self._set_value(description, image_ids, Kind.RATING, int(rating))

    def set_flag(self, image_ids: Sequence[int], flag: str) -> str:
        if flag not in FLAGS:
            raise InputError(f"flag must be one of {', '.join(FLAGS)}, not {flag!r}")
        return self._set_value(
            f"{_FLAG_VERBS[flag]} {_format_image_count(image_ids)}", image_ids, Kind.FLAG, FLAGS[flag]
        )

    def set_keep(self, image_ids: Sequence[int], keep: bool) -> str:
        description = (
            f"Mark {_format_image_count(image_ids)} to stay"
            if keep
            else f"Stop marking {_format_image_count(image_ids)} to stay"
        )
        return self._set_value(description, image_ids, Kind.KEEP, 1 if keep else None)

    def pick_from_burst(self, image_id: int, query: Query) -> str:
        """Pick an image, and reject the other shots of its burst that are not picked."""
        context = self._index_service.load_context()
        (row,) = _find_rows(context, [image_id])
        rows = list_burst_rows(context, query, row)
        rejected_ids = context.snapshot.image_ids[rows[(rows != row) & (context.annotations.flags[rows] <= 0)]].tolist()
        description = f"Pick 1 shot and reject {len(rejected_ids):,}"
        with self._edit_images(description, [image_id, *rejected_ids]) as (editor, entry_ids):
            editor.set_values(Kind.FLAG, "", dict.fromkeys(entry_ids, FLAGS["reject"]) | {entry_ids[0]: FLAGS["pick"]})
        return description

    def change_tags(
        self, image_ids: Sequence[int], added: str | Iterable[str] = (), removed: str | Iterable[str] = ()
    ) -> str:
        user_data = self._index_service.load_context().user_data
        changes: dict[str, tuple[str, int | None]] = {}
        for names, value in ((removed, None), (added, 1)):
            changes |= {name.casefold(): (user_data.resolve_name(Kind.TAG, name), value) for name in parse_names(names)}
        verb = "Tag" if any(value for _, value in changes.values()) else "Untag"
        description = f"{verb} {_format_image_count(image_ids)}: {', '.join(name for name, _ in changes.values())}"
        with self._edit_images(description, image_ids) as (editor, entry_ids):
            for name, value in changes.values():
                editor.set_values(Kind.TAG, name, dict.fromkeys(entry_ids, value))
        return description

    def add_to_album(
        self, image_ids: Sequence[int], album: str, before_id: int | None = None, *, move: bool = False
    ) -> str:
        """Insert images before the member `before_id`, or append them. Members stay where they are, unless `move`."""
        context = self._index_service.load_context()
        name = context.user_data.resolve_name(Kind.ALBUM, album)
        description = (
            f"Reorder the album {name}" if move else f"Add {_format_image_count(image_ids)} to the album {name}"
        )
        before = None if before_id is None else int(context.annotations.entry_ids[_find_rows(context, [before_id])[0]])
        with self._edit_images(description if image_ids else f"Create the album {name}", image_ids) as (
            editor,
            entry_ids,
        ):
            positions = editor.read_values(Kind.ALBUM, name)
            members = sorted(positions.keys() - {NO_ENTRY}, key=positions.__getitem__)
            inserted = dict.fromkeys(entry_id for entry_id in entry_ids if move or entry_id not in positions)
            split = members.index(EntryId(before)) if before and before in positions else len(members)
            head, tail = (
                [entry_id for entry_id in part if entry_id not in inserted]
                for part in (members[:split], members[split:])
            )
            editor.set_values(
                Kind.ALBUM,
                name,
                {entry_id: index for index, entry_id in enumerate([NO_ENTRY, *head, *inserted, *tail])},
            )
        return description if image_ids else f"Create the album {name}"

    def remove_from_album(self, image_ids: Sequence[int], album: str) -> str:
        name = self.find_name(Kind.ALBUM, album)
        return self._set_value(
            f"Remove {_format_image_count(image_ids)} from the album {name}", image_ids, Kind.ALBUM, None, name
        )

    def mark_distinct(self, image_id_sets: Sequence[Sequence[int]]) -> str:
        """Record that the images of each set are not duplicates of each other."""
        image_ids = list(dict.fromkeys(image_id for image_ids in image_id_sets for image_id in image_ids))
        if len(image_ids) < 2:
            raise InputError(f"It takes at least two pictures to be no duplicates, not {len(image_ids)}")
        with self._edit_images(description := f"Mark {_format_image_count(image_ids)} as no duplicates", image_ids) as (
            editor,
            entry_ids,
        ):
            entry_ids_by_image = dict(zip(image_ids, entry_ids, strict=True))
            for members in image_id_sets:
                editor.set_values(
                    Kind.DISTINCT, secrets.token_hex(8), {entry_ids_by_image[image_id]: 1 for image_id in members}
                )
        return description

    def save_search(self, name: str, query: Query) -> str:
        """Store `query`, but for the parts that refer to this index's ids."""
        name = self._index_service.load_context().user_data.resolve_name(Kind.SEARCH, name)
        with edit_catalog(description := f"Save the search {name}") as editor:
            editor.set_values(
                Kind.SEARCH, name, {NO_ENTRY: encode_query(replace(query.replace_selection(None), open_burst=None))}
            )
        return description

    def load_search(self, name: str) -> Query:
        name = self.find_name(Kind.SEARCH, name)
        return self.decode_query(self._index_service.context.user_data.get_values(Kind.SEARCH, name)[NO_ENTRY])

    def decode_query(self, text: str) -> Query:
        self._index_service.load_context()
        return self._index_service.run_operation(
            lambda context: decode_query(text, context.load_image, context.snapshot)
        )

    def rename_item(self, kind: Kind, name: str, new_name: str | None) -> str:
        """Rename a tag, an album or a saved search in all collections, or delete it for None. Tags can be merged."""
        name, noun = self.find_name(kind, name), _KIND_NOUNS[kind]
        if new_name is not None:
            user_data, (new_name,) = self._index_service.context.user_data, parse_names(new_name)
            if (existing := user_data.resolve_name(kind, new_name)) != name and user_data.get_values(kind, existing):
                if kind is not Kind.TAG:
                    raise InputError(f"The {noun} {existing!r} exists already")
                new_name = existing
        description = f"Rename the {noun} {name} to {new_name}" if new_name else f"Delete the {noun} {name}"
        with edit_catalog(description) as editor:
            editor.set_values(kind, name, dict.fromkeys(values := editor.read_values(kind, name)))
            if new_name:
                editor.set_values(kind, new_name, values)
        return description

    def find_name(self, kind: Kind, name: str) -> str:
        """Return the stored spelling of an existing name."""
        user_data = self._index_service.load_context().user_data
        user_data.check_available()
        if not user_data.get_values(kind, stored_name := user_data.resolve_name(kind, name)):
            raise InputError(f"There is no {_KIND_NOUNS[kind]} {name!r}")
        return stored_name

    def _set_value(
        self, description: str, image_ids: Sequence[int], kind: Kind, value: int | None, name: str = ""
    ) -> str:
        with self._edit_images(description, image_ids) as (editor, entry_ids):
            editor.set_values(kind, name, dict.fromkeys(entry_ids, value))
        return description

    @contextmanager
    def _edit_images(self, description: str, image_ids: Sequence[int]) -> Iterator[tuple[Editor, list[EntryId]]]:
        context = self._index_service.load_context()
        locations = describe_rows(context.snapshot, _find_rows(context, image_ids))
        with edit_catalog(description) as editor:
            yield editor, editor.ensure_entries(locations)


def _find_rows(context: SearchContext, image_ids: Sequence[int]) -> list[int]:
    if ((rows := context.snapshot.find_rows(np.array(image_ids, np.int64))) < 0).any():
        raise InputError("One of the pictures has just changed or gone, so nothing was changed. Try again")
    return rows.tolist()


def _format_image_count(image_ids: Sequence[int]) -> str:
    return format_count(len(image_ids), "picture")
