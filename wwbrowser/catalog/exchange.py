"""The JSON form of the catalog, in which it is exported and imported."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wwbrowser.catalog.catalog import Editor
from wwbrowser.catalog.locations import Location, LocationState
from wwbrowser.catalog.user_data import FLAGS, NO_ENTRY, Kind, UserData, parse_name
from wwbrowser.core.typing import EntryId

_FORMAT, _VERSION = "wwbrowser catalog", 1
# The members of a picture: single values with their JSON forms, and lists of names.
_VALUE_MEMBERS: dict[str, tuple[Kind, dict[Any, int]]] = {
    "rating": (Kind.RATING, {rating: rating for rating in range(6)}),
    "flag": (Kind.FLAG, FLAGS),
    "keep": (Kind.KEEP, {True: 1}),
}
_LIST_MEMBERS = {
    "tags": Kind.TAG,
    "sidecar_tags": Kind.SIDECAR_TAG,
    "distinct_sets": Kind.DISTINCT,
    "dismissed_labels": Kind.DISMISSED_LABEL,
}
_DIRECTORY_MEMBERS = {"library": Kind.LIBRARY_DIRECTORY, "protected_directories": Kind.PROTECTED_DIRECTORY}


def encode_catalog(user_data: UserData, locations: Sequence[Location]) -> str:
    """An album lists indices into `pictures`. Hashes are hexadecimal, since many JSON readers round large integers."""
    pictures: dict[EntryId, dict[str, Any]] = defaultdict(dict)
    for member, (kind, stored_values) in _VALUE_MEMBERS.items():
        json_values = {stored: value for value, stored in stored_values.items()}
        for entry_id, value in user_data.get_values(kind).items():
            pictures[entry_id][member] = json_values[value]
    for member, kind in _LIST_MEMBERS.items():
        for name in user_data.list_names(kind):
            for entry_id in user_data.get_values(kind, name):
                pictures[entry_id].setdefault(member, []).append(name)
    albums = {}
    for name in user_data.list_names(Kind.ALBUM):
        positions = user_data.get_values(Kind.ALBUM, name)
        albums[name] = sorted(positions.keys() - {NO_ENTRY}, key=positions.__getitem__)
        pictures |= {entry_id: pictures[entry_id] for entry_id in albums[name]}
    for location in locations:
        if location.entry_id in pictures:
            pictures[location.entry_id].setdefault("files", []).append(
                {
                    "path": os.fsdecode(location.path),
                    "file_hash": f"{location.file_hash:x}",
                    "pixel_hash": f"{location.pixel_hash:x}",
                    "capture_time": location.capture_time,
                    "state": LocationState(location.state).name.lower(),
                }
            )
    indices = {entry_id: index for index, entry_id in enumerate(pictures)}
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        **{member: list(map(str, user_data.list_directories(kind))) for member, kind in _DIRECTORY_MEMBERS.items()},
        "searches": {
            name: json.loads(user_data.get_values(Kind.SEARCH, name)[NO_ENTRY])
            for name in user_data.list_names(Kind.SEARCH)
        },
        "albums": {name: [indices[entry_id] for entry_id in entry_ids] for name, entry_ids in albums.items()},
        "pictures": list(pictures.values()),
    }
    return json.dumps(document, indent=1) + "\n"


def merge_catalog(editor: Editor, data: bytes) -> int:
    """Add the exported catalog `data`, and return its number of pictures. Invalid data raise a built-in exception."""
    document = json.loads(data)
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise ValueError("it is no exported catalog")
    if document["version"] != _VERSION:
        raise ValueError(f"it has format version {document['version']}, and this wwbrowser reads {_VERSION}")
    values: dict[tuple[Kind, str], dict[EntryId, Any]] = defaultdict(dict)
    entry_ids = _merge_locations(
        editor, [list(map(_parse_location, picture["files"])) for picture in document["pictures"]]
    )
    for entry_id, picture in zip(entry_ids, document["pictures"], strict=True):
        for member, (kind, stored_values) in _VALUE_MEMBERS.items():
            if member in picture:
                values[kind, ""][entry_id] = stored_values[picture[member]]
        for member, kind in _LIST_MEMBERS.items():
            for name in _check_list(picture.get(member, [])):
                values[kind, parse_name(name)][entry_id] = 1
    entry_ids_by_index = dict(enumerate(entry_ids))
    for name, indices in document["albums"].items():
        positions = editor.read_values(Kind.ALBUM, name := parse_name(name))
        members = dict.fromkeys([NO_ENTRY, *(entry_ids_by_index[index] for index in indices)])
        new_ids = (entry_id for entry_id in members if entry_id not in positions)
        values[Kind.ALBUM, name] = {
            entry_id: position for position, entry_id in enumerate(new_ids, max(positions.values(), default=-1) + 1)
        }
    for name, query in document["searches"].items():
        values[Kind.SEARCH, parse_name(name)][NO_ENTRY] = json.dumps(query)
    for member, kind in _DIRECTORY_MEMBERS.items():
        # A path of another operating system is not absolute here.
        for directory in filter(Path.is_absolute, map(Path, _check_list(document[member]))):
            values[kind, directory.as_uri()][NO_ENTRY] = 1
    for (kind, name), entry_values in values.items():
        editor.set_values(kind, name, entry_values)
    return len(entry_ids)


def _merge_locations(editor: Editor, pictures: Sequence[Sequence[Location]]) -> list[EntryId]:
    """Return the entry of each picture: one with the same path and pixels, or else a new one."""
    existing = editor.read_locations()
    entry_ids = {(location.path, location.pixel_hash): location.entry_id for location in existing}
    current_paths = {location.path for location in existing if location.state == LocationState.CURRENT}
    last_id: int = max((location.entry_id for location in existing), default=0)
    result, new_locations = [], []
    for first, *others in pictures:
        entry_id = next(filter(None, (entry_ids.get((item.path, item.pixel_hash)) for item in (first, *others))), None)
        if entry_id is None:
            entry_id = EntryId(last_id := last_id + 1)
            for location in (first, *others):
                state = (
                    LocationState.REPLACED if location.path in current_paths and not location.state else location.state
                )
                new_locations.append(location._replace(entry_id=entry_id, state=state))
                current_paths |= set() if state else {location.path}
        result.append(entry_id)
    editor.add_locations(new_locations)
    return result


def _parse_location(file: dict[str, Any]) -> Location:
    hashes = int(file["file_hash"], 16), int(file["pixel_hash"], 16)
    path = os.fsencode(file["path"])
    if b"\0" in path:
        raise ValueError(f"{file['path']!r} is no path")
    return Location(None, NO_ENTRY, path, *hashes, int(file["capture_time"]), 0, LocationState[file["state"].upper()])


def _check_list(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError(f"{value!r:.40} is no list")
    return value
