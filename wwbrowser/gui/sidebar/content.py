"""What the sidebar lists, computed off the main thread."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wwbrowser.core.roots import Roots
from wwbrowser.services.indexes import Annotations, Kind


class SidebarContent(NamedTuple):
    roots: Roots
    directory_counts: dict[str, int]
    """The number of images in and below each relative directory. "" is the whole collection."""
    subdirectories: dict[str, list[str]]
    protected_directories: list[Path]
    item_counts: dict[Kind, dict[str, int | None]]
    """The albums, the tags that occur here, and the saved searches, which have no count."""


def build_content(annotations: Annotations) -> SidebarContent:
    snapshot, user_data = annotations.snapshot, annotations.user_data
    directories, indices = snapshot.directories
    counts: dict[str, int] = defaultdict(int, dict.fromkeys(["", *(name for name, _ in snapshot.roots.items)], 0))
    for directory, count in zip(directories, np.bincount(indices).tolist(), strict=True):
        parts = directory.split("/") if directory else []
        for length in range(len(parts) + 1):
            counts["/".join(parts[:length])] += count
    subdirectories = defaultdict(list)
    for directory in filter(None, counts):
        subdirectories[directory.rpartition("/")[0]].append(directory)
    albums, tags = (
        {name: annotations.count_rows(kind, name) for name in user_data.list_names(kind)}
        for kind in (Kind.ALBUM, Kind.TAG)
    )
    item_counts: dict[Kind, dict[str, int | None]] = {
        Kind.ALBUM: {**albums},
        Kind.TAG: {name: count for name, count in tags.items() if count},
        Kind.SEARCH: dict.fromkeys(user_data.list_names(Kind.SEARCH)),
    }
    return SidebarContent(
        snapshot.roots, counts, subdirectories, user_data.list_directories(Kind.PROTECTED_DIRECTORY), item_counts
    )
