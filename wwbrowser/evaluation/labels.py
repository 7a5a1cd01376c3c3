"""Ground-truth class labels, derived from image paths."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wwbrowser.core.errors import InputError
from wwbrowser.core.typing import Integers
from wwbrowser.index.snapshot import get_path_sort_key
from wwbrowser.layout.groupings import get_distinguishing_names

NO_CLASS = -1
_PREFIX_PATTERN = re.compile(r"(\D*?)[\s_.(-]*\d")


@dataclass(frozen=True, eq=False)
class ClassLabels:
    source: str
    """Either "subfolders" or "file names"."""
    names: tuple[str, ...]
    labels: Integers
    """(n,): each image's index into `names`, or NO_CLASS for an image that is searched but is never a query."""


def infer_class_labels(paths: Sequence[str], held_out_count: int = 0) -> ClassLabels:
    """Label `paths` by subdirectory, or else by file name prefix. Omit classes that leave a query without a match."""
    min_size = max(held_out_count, 1) + 1
    for source, path_classes in (("subfolders", _list_subdirectories(paths)), ("file names", _list_prefixes(paths))):
        sizes = Counter(filter(None, path_classes))
        if sum(size > 1 for size in sizes.values()) < 2:
            continue
        names = sorted((name for name in sorted(sizes) if sizes[name] >= min_size), key=get_path_sort_key)
        if len(names) < 2:
            raise InputError(
                f"To set {held_out_count} queries aside from each class, two classes need at least {min_size} pictures"
            )
        indices = {name: index for index, name in enumerate(names)}
        return ClassLabels(source, tuple(names), np.array([indices.get(name, NO_CLASS) for name in path_classes]))
    raise InputError(
        "These pictures have no classes to evaluate by. Put each class in a subfolder, or start the file "
        "names with it, as in eagles135074.ppm. It takes two classes of at least two pictures"
    )


def _list_subdirectories(paths: Sequence[str]) -> list[str]:
    parents = [path.rpartition("/")[0] for path in paths]
    directories = list(set(parents))
    names = dict(zip(directories, get_distinguishing_names(directories), strict=True))
    return [names[parent] for parent in parents]


def _list_prefixes(paths: Sequence[str]) -> list[str]:
    matches = (_PREFIX_PATTERN.match(path.rpartition("/")[2].rpartition(".")[0]) for path in paths)
    return [match[1].casefold() if match else "" for match in matches]
