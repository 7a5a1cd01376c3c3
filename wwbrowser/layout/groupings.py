"""The named and coloured groups by which a map is coloured. Rows are those of the map's own images."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from wwbrowser.catalog.annotations import Annotations
from wwbrowser.catalog.user_data import Kind
from wwbrowser.core.plot_colours import OTHER_GROUP_COLOUR, SIDE_COLOURS, get_group_colour, list_ramp_colours
from wwbrowser.core.typing import Integers
from wwbrowser.imaging.colour_names import COLOUR_NAMES, COLOUR_SWATCHES, classify_colours
from wwbrowser.index.snapshot import IndexSnapshot
from wwbrowser.layout.clusters import Clustering, list_groups

_TOP_DIRECTORY_NAME = "(top folder)"
_MIN_DOMINANT_FRACTION = 0.6
_MAX_DATE_GROUP_COUNT = 40
_RANK_BOUNDS = (0, 10, 30, 100, 300, 1000)
MAX_GROUPED_RANK = _RANK_BOUNDS[-1]


class Group(NamedTuple):
    name: str
    colour: str
    rows: Integers


@dataclass(frozen=True, eq=False)
class Grouping:
    """Groups of `image_count` images. Groups may overlap, and an image then has the colour of its first."""

    image_count: int
    groups: list[Group]
    is_regional: bool = False
    """Whether the groups are expected to occupy areas of the map, which are then outlined and labelled."""
    own_colours: Integers | None = None
    """The colour of each image's dot as 0xRRGGBB, if not that of its group."""

    @cached_property
    def group_indices(self) -> Integers:
        """The first group of each image, or -1."""
        indices = np.full(self.image_count, -1)
        for index, group in reversed(list(enumerate(self.groups))):
            indices[group.rows] = index
        return indices

    @cached_property
    def group_colours(self) -> Integers:
        """The colour of each image's group, as 0xRRGGBB."""
        table = [int(colour[1:], 16) for colour in (*(group.colour for group in self.groups), OTHER_GROUP_COLOUR)]
        return np.array(table)[self.group_indices]

    @property
    def colours(self) -> Integers:
        """The colour of each image's dot."""
        return self.group_colours if self.own_colours is None else self.own_colours

    def count_members(self, rows: Integers) -> list[tuple[Group, int]]:
        """Return the groups that have some of `rows`, with that number, the largest first."""
        is_selected = np.zeros(self.image_count, bool)
        is_selected[rows] = True
        counts = ((group, int(is_selected[group.rows].sum())) for group in self.groups)
        return sorted((item for item in counts if item[1]), key=lambda item: -item[1])


def get_distinguishing_names(directories: list[str], depth: int = 1) -> list[str]:
    """Return `depth` path components of each distinct directory, from the first in which they differ."""
    paths, start = [directory.split("/") for directory in directories], 0
    while len(paths) > 1 and len({tuple(parts[: start + 1]) for parts in paths}) == 1:
        start += 1
    return ["/".join(parts[start : start + depth]) for parts in paths]


def count_directory_levels(images: IndexSnapshot) -> int:
    """Return the greatest `depth` that makes a difference to `group_by_directory`."""
    names = get_distinguishing_names(images.directories[0], sys.maxsize)
    return 1 + max((name.count("/") for name in names), default=0)


def group_by_directory(images: IndexSnapshot, depth: int = 1) -> Grouping:
    directories, directory_indices = images.directories
    indices: dict[str, int] = {}
    labels = [indices.setdefault(name, len(indices)) for name in get_distinguishing_names(directories, depth)]
    members = list_groups(np.array(labels, np.int64)[directory_indices])
    groups = _colour_groups(zip((name or _TOP_DIRECTORY_NAME for name in indices), members, strict=True))
    return Grouping(len(images), groups, is_regional=len(groups) > 1)


def group_by_cluster(images: IndexSnapshot, clustering: Clustering, parts: Clustering | None = None) -> Grouping:
    """An unlabelled cluster is named after its `parts`, or after its main directory, or else numbered."""
    by_directory = [group_by_directory(images, depth) for depth in (sys.maxsize, 1)]
    named_rows = []
    for number, (members, label) in enumerate(zip(clustering.members, clustering.labels, strict=True), 1):
        rows = _find_present_rows(images, clustering.snapshot.image_ids[members])
        name = (label or (_join_part_labels(parts, members) if parts else "")).capitalize()
        directory_names = filter(None, (_name_by_directory(item, rows) for item in by_directory))
        named_rows.append((name or next(directory_names, f"Cluster {number}"), rows))
    return Grouping(len(images), _colour_groups(_number_repeated_names(named_rows)), is_regional=True)


def group_by_colour(images: IndexSnapshot) -> Grouping:
    labels = classify_colours(images.mean_colours[:, None] >> [16, 8, 0] & 255)
    names = ((COLOUR_NAMES[labels[rows[0]]], rows) for rows in list_groups(labels))
    groups = [Group(name.title(), COLOUR_SWATCHES[name], rows) for name, rows in names]
    return Grouping(len(images), groups, own_colours=images.mean_colours)


def group_by_tag(images: IndexSnapshot, annotations: Annotations) -> Grouping:
    """The rarest tag comes first, since it says the most about an image."""
    image_ids = annotations.snapshot.image_ids
    named_rows = [
        (name, _find_present_rows(images, image_ids[annotations.get_mask(Kind.TAG, name)]))
        for name in annotations.user_data.list_names(Kind.TAG)
    ]
    return _add_remainder(images, _colour_groups(sorted(named_rows, key=lambda item: len(item[1]))), "No tag")


def group_by_date(images: IndexSnapshot) -> Grouping:
    """Group by day, month or year: the shortest of which there are not too many."""
    times = images.compute_local_times().astype("datetime64[s]")
    for unit in "DMY":
        periods, labels = np.unique(times.astype(f"datetime64[{unit}]"), return_inverse=True)
        if len(periods) <= _MAX_DATE_GROUP_COUNT:
            break
    groups = map(Group, map(str, periods), list_ramp_colours(len(periods)), list_groups(labels), strict=True)
    return Grouping(len(images), list(groups))


def group_by_rank(images: IndexSnapshot, ranked_ids: Integers, example_ids: Sequence[int]) -> Grouping:
    """Only ranks in the better half get a colour."""
    count = min(len(ranked_ids), max(len(images) // 2, _RANK_BOUNDS[1]))
    bounds = [(start, min(stop, count)) for start, stop in pairwise(_RANK_BOUNDS) if start < count]
    groups = [
        Group(f"Ranks {start + 1:,} to {stop:,}", colour, _find_present_rows(images, ranked_ids[start:stop]))
        for (start, stop), colour in zip(bounds, list_ramp_colours(len(_RANK_BOUNDS))[::-1], strict=False)
    ]
    examples = Group("The query", SIDE_COLOURS[0], _find_present_rows(images, np.array(example_ids, np.int64)))
    return _add_remainder(images, [*groups, examples], "The others")


def _number_repeated_names(named_rows: list[tuple[str, Integers]]) -> Iterator[tuple[str, Integers]]:
    totals, counts = Counter(name for name, _ in named_rows), Counter[str]()
    for name, rows in named_rows:
        counts[name] += 1
        yield f"{name} {counts[name]}" if totals[name] > 1 else name, rows


def _name_by_directory(by_directory: Grouping, rows: Integers) -> str | None:
    counts = np.bincount(by_directory.group_indices[rows], minlength=1)
    if len(by_directory.groups) < 2 or counts.max() < _MIN_DOMINANT_FRACTION * len(rows):
        return None
    return f"Mostly {by_directory.groups[counts.argmax()].name}"


def _join_part_labels(parts: Clustering, members: Integers) -> str:
    labels = list(dict.fromkeys(compress(parts.labels, np.isin([rows[0] for rows in parts.members], members))))
    listed = [label for label in labels if label][:2]
    return ", ".join(listed) + "…" * (0 < len(listed) < len(labels))


def _find_present_rows(images: IndexSnapshot, image_ids: Integers) -> Integers:
    rows = images.find_rows(image_ids)
    return rows[rows >= 0]


def _colour_groups(named_rows: Iterable[tuple[str, Integers]]) -> list[Group]:
    present = (item for item in named_rows if len(item[1]))
    return [Group(name, get_group_colour(index), rows) for index, (name, rows) in enumerate(present)]


def _add_remainder(images: IndexSnapshot, groups: list[Group], name: str) -> Grouping:
    remainder = Group(name, OTHER_GROUP_COLOUR, np.flatnonzero(Grouping(len(images), groups).group_indices < 0))
    return Grouping(len(images), [group for group in (*groups, remainder) if len(group.rows)])
