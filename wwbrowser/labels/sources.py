"""The label of each image: the name of one of its directories, or one of its tags."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import takewhile
from numbers import Integral

import numpy as np

from wwbrowser.catalog.annotations import Annotations
from wwbrowser.catalog.user_data import Kind
from wwbrowser.core.errors import InputError
from wwbrowser.core.typing import Integers

UNLABELLED, AMBIGUOUS = -1, -2
_UNLABELLED_NAMES = {"unlabelled", "unlabeled", "unsorted", "inbox"}


@dataclass(frozen=True)
class LabelSource:
    tags: tuple[str, ...] | None = None
    """The tags that are labels, or all of them if empty. None takes the labels from directories."""
    depth: int | None = None
    """Of the directory, from 1 at the top. None takes an image's own, unless that has subdirectories with images."""

    def __post_init__(self) -> None:
        if self.depth is not None and (not isinstance(self.depth, Integral) or self.depth < 1 or self.tags is not None):
            raise InputError(f"depth must be a whole number from 1, with labels from subfolders, not {self.depth!r}")


@dataclass(frozen=True, eq=False)
class Labels:
    names: list[str]
    indices: Integers
    """For each snapshot row: an index into `names`, `UNLABELLED`, or `AMBIGUOUS` if it has several tags."""
    label_directories: list[tuple[str, ...]]
    """For labels from directories: the components of each snapshot directory up to its label, or none."""


def read_labels(annotations: Annotations, source: LabelSource) -> Labels:
    return (
        _read_directory_labels(annotations, source.depth)
        if source.tags is None
        else _read_tags(annotations, source.tags)
    )


class TargetFinder:
    """The choice of the directory to which an image with a new label is moved."""

    def __init__(self, labels: Labels, directory_indices: Integers) -> None:
        """`directory_indices` has each image's directory. Of equally near ones, that with the most images is chosen."""
        image_counts = Counter(labels.label_directories[index] for index in directory_indices.tolist())
        self._directories_by_label: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        self._labels_by_parent: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for parts in filter(None, dict(image_counts.most_common())):
            self._directories_by_label[parts[-1]].append(parts)
            self._labels_by_parent[parts[:-1]].add(parts[-1])

    def find_directory(self, directory: str, label_parts: tuple[str, ...], label: str) -> str:
        """Return the relative directory for `label` nearest to `directory`, whose own label is `label_parts`."""
        parts = tuple(filter(None, directory.split("/")))
        nearest = max(
            self._directories_by_label[label],
            key=lambda other: len(list(takewhile(bool, map(str.__eq__, other, parts, strict=False)))),
        )
        # Parents that share labels are splits, such as train and test, which an image must not leave.
        if label_parts and self._labels_by_parent[label_parts[:-1]] & self._labels_by_parent[nearest[:-1]]:
            nearest = (*label_parts[:-1], label)
        return "/".join((*nearest, *parts[len(label_parts) :]) if label_parts else nearest)


def _read_directory_labels(annotations: Annotations, depth: int | None) -> Labels:
    directories, directory_indices = annotations.snapshot.directories
    paths = [tuple(filter(None, directory.split("/"))) for directory in directories]
    parents = {parts[:length] for parts in paths for length in range(len(parts))}
    label_directories = [
        ()
        if not parts
        or (len(parts) < depth if depth else parts in parents)
        or parts[(depth or 0) - 1].casefold() in _UNLABELLED_NAMES
        else parts[:depth]
        for parts in paths
    ]
    names = sorted({parts[-1] for parts in label_directories if parts})
    name_indices = {name: index for index, name in enumerate(names)}
    indices = np.array([name_indices[parts[-1]] if parts else UNLABELLED for parts in label_directories], np.int64)
    return Labels(names, indices[directory_indices], label_directories)


def _read_tags(annotations: Annotations, tags: tuple[str, ...]) -> Labels:
    user_data = annotations.user_data
    user_data.check_available()
    names = sorted({user_data.resolve_name(Kind.TAG, tag) for tag in tags} or user_data.list_names(Kind.TAG))
    names = [name for name in names if annotations.count_rows(Kind.TAG, name)]
    indices = np.full(len(annotations.snapshot), UNLABELLED)
    for index, name in enumerate(names):
        has_tag = annotations.get_mask(Kind.TAG, name)
        indices[has_tag] = np.where(indices[has_tag] == UNLABELLED, index, AMBIGUOUS)
    return Labels(names, indices, [])
