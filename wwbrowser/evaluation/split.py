"""The division of a snapshot into query images and database images."""

import os
from dataclasses import dataclass

import numpy as np
import xxhash

from wwbrowser.core.typing import Integers
from wwbrowser.evaluation.labels import NO_CLASS, ClassLabels, infer_class_labels
from wwbrowser.index.snapshot import IndexSnapshot


@dataclass(frozen=True, eq=False)
class Split:
    """Rows of the snapshot in pixel hash order, which is pseudo-random and independent of names and classes."""

    snapshot: IndexSnapshot
    classes: ClassLabels
    held_out_count: int | None
    """The number of queries per class that are excluded from the database; None for leave-one-out."""
    query_rows: Integers
    database_rows: Integers

    @property
    def ranking_length(self) -> int:
        return len(self.database_rows) - (self.held_out_count is None)

    def sample_class_rows(self, label: int, count: int) -> Integers:
        return self.database_rows[self.classes.labels[self.database_rows] == label][:count]


def split_snapshot(snapshot: IndexSnapshot, held_out_count: int | None) -> Split:
    classes = infer_class_labels(snapshot.paths, held_out_count or 0)
    # Identical images differ only in their paths, and a hash does not preserve the order of those.
    path_hashes = np.array([xxhash.xxh3_64_intdigest(os.fsencode(path)) for path in snapshot.paths], np.uint64)
    rows = np.lexsort((path_hashes, snapshot.pixel_hashes))
    labels = classes.labels[rows]
    if held_out_count is None:
        return Split(snapshot, classes, None, rows[labels != NO_CLASS], rows)
    is_query = np.zeros(len(rows), bool)
    for label in range(len(classes.names)):
        is_query[np.flatnonzero(labels == label)[:held_out_count]] = True
    return Split(snapshot, classes, held_out_count, rows[is_query], rows[~is_query])
