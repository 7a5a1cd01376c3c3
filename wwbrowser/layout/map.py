"""The map of a collection: computed once, stored, and extended without moving its images."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from wwbrowser.core.errors import InputError
from wwbrowser.core.tasks import TaskContext
from wwbrowser.core.typing import Floats
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.index.artifact_store import ArtifactKey, StoredLayout
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.index.snapshot import IndexSnapshot
from wwbrowser.layout.algorithms import compute_layout
from wwbrowser.layout.groupings import Grouping
from wwbrowser.numerics.geometry.grid_assignment import assign_grid_cells
from wwbrowser.search.context import SearchContext
from wwbrowser.search.pairwise import compute_score_matrix

LAYOUTS = ("kruskal", "neighbours")
MOSAIC = "mosaic"
"""The Kruskal layout, snapped to a grid."""
ASPECT_RATIO = 1.5
# The layout is recomputed once this fraction of its images has been added or removed.
_MAX_CHANGED_FRACTION = 0.25
_ANCHOR_COUNT = 5
_MAX_ANCHOR_CANDIDATES = 500
_MIN_PREVIEW_COUNT = 5000
# Every choice of weights has a layout of its own.
_MAX_WEIGHTED_LAYOUTS = 8


@dataclass(frozen=True, eq=False)
class MapLayout:
    images: IndexSnapshot
    xy: Floats
    """(n, 2), in the order of `images` and `paths`."""
    stress: float
    """Kruskal's stress-1 when the layout was computed; with landmarks, on a random sample of the other images."""
    is_mosaic: bool = False
    grouping: Grouping | None = None
    """The colours of an exported figure; by directory for None."""

    def snap_to_grid(self) -> MapLayout:
        """Return a gapless mosaic, whose `xy` contains columns and rows from the top. `stress` is unchanged."""
        return replace(self, xy=assign_grid_cells(self.xy * (1, -1), ASPECT_RATIO).astype(float), is_mosaic=True)

    @cached_property
    def paths(self) -> list[Path]:
        return list(map(self.images.get_path, range(len(self.images))))


def update_layout(
    context: SearchContext,
    methods: WeightedMethods,
    layout_name: str,
    task: TaskContext,
    on_partial: Callable[[MapLayout], None] | None = None,
) -> MapLayout:
    """Return the layout of all candidates, and store it if it changed. The methods' k-NN graphs must be complete."""
    if layout_name == MOSAIC:
        return update_layout(context, methods, LAYOUTS[0], task).snap_to_grid()
    if layout_name not in LAYOUTS:
        raise InputError(f"There is no layout {layout_name!r}. The layouts are {', '.join((*LAYOUTS, MOSAIC))}")
    candidates, store = context.get_candidates(methods), context.reader.index.layouts
    previous = store.load_artifact(key := _get_key(methods, layout_name))
    if previous and np.array_equal(previous.image_ids, candidates.image_ids):
        return _join_snapshot(context.snapshot, previous)

    def publish_partial(xy: Floats) -> None:
        if on_partial and previous is None:
            on_partial(_join_snapshot(context.snapshot, _create_stored_layout(candidates, xy, np.nan)))

    stored = previous and _extend_layout(candidates, methods.primary_method, previous, task)
    if not stored:
        result = compute_layout(candidates, methods, layout_name, task, publish_partial)
        xy = _align_to_previous(previous, candidates, result.xy) if previous else result.xy
        stored = _create_stored_layout(candidates, xy, result.stress)
    store.save_artifact(key, stored)
    store.prune_combinations(_MAX_WEIGHTED_LAYOUTS)
    return _join_snapshot(context.snapshot, stored)


def load_layout(context: SearchContext, methods: WeightedMethods, layout_name: str) -> MapLayout | None:
    """Return the stored layout, restricted to the images that still exist."""
    stored = context.reader.index.layouts.load_artifact(_get_key(methods, layout_name))
    return _join_snapshot(context.snapshot, stored) if stored else None


def compute_preview_layout(context: SearchContext, methods: WeightedMethods, task: TaskContext) -> MapLayout | None:
    """Return a layout from the embeddings alone, if the collection is large and its graph is not yet built."""
    candidates, method = context.get_candidates(methods), methods.primary_method
    if len(candidates) < _MIN_PREVIEW_COUNT or not method.embedder or candidates.has_complete_graph(method):
        return None
    xy = compute_layout(candidates, methods, LAYOUTS[0], task, lambda _: None).xy
    return _join_snapshot(context.snapshot, _create_stored_layout(candidates, xy, np.nan))


def _get_key(methods: WeightedMethods, layout_name: str) -> ArtifactKey:
    return ArtifactKey(f"{layout_name} {methods.spec}", tuple(method.key for method in methods.methods))


def _create_stored_layout(candidates: CandidateSet, xy: Floats, stress: float) -> StoredLayout:
    return StoredLayout(candidates.image_ids[: len(xy)], xy, stress, int(len(xy) * _MAX_CHANGED_FRACTION))


def _join_snapshot(snapshot: IndexSnapshot, stored: StoredLayout) -> MapLayout:
    rows = snapshot.find_rows(stored.image_ids)
    order = np.argsort(rows)[np.count_nonzero(rows < 0) :]
    images = snapshot if len(order) == len(snapshot) else snapshot.select_rows(rows[order])
    return MapLayout(images, stored.xy[order], float(stored.stress))


def _extend_layout(
    candidates: CandidateSet, method: SimilarityMethod, stored: StoredLayout, task: TaskContext
) -> StoredLayout | None:
    """Position each new image among its best matches, or return None if the change budget is exceeded."""
    indices = candidates.find_indices(stored.image_ids)
    # The last row stands for the graph's -1.
    xy = np.full((len(candidates) + 1, 2), np.nan)
    xy[indices[indices >= 0]] = stored.xy[indices >= 0]
    is_positioned = ~np.isnan(xy[:, 0])
    new_indices, old_indices = np.flatnonzero(~is_positioned[:-1]), np.flatnonzero(is_positioned)
    change_budget = stored.change_budget - len(new_indices) - int(np.count_nonzero(indices < 0))
    if change_budget < 0:
        return None
    graph = candidates.get_graph(method)
    for index in new_indices.tolist():
        anchors = graph.neighbours[index] if graph else old_indices[:0]
        if not len(anchors := anchors[is_positioned[anchors]]):
            anchors = old_indices[:_MAX_ANCHOR_CANDIDATES]
            descriptor, *others = candidates.get_descriptors(method, np.r_[index, anchors])
            anchors = anchors[np.argsort(-compute_score_matrix(method, [descriptor], others, task)[0])]
        # The median avoids the gap between two clusters; the mean avoids the exact position of another image.
        nearest = xy[anchors[:_ANCHOR_COUNT]]
        xy[index] = 0.5 * np.median(nearest, axis=0) + 0.4 * nearest[0] + 0.1 * nearest.mean(axis=0)
    return StoredLayout(candidates.image_ids, xy[:-1], stored.stress, change_budget)


def _align_to_previous(previous: StoredLayout, candidates: CandidateSet, xy: Floats) -> Floats:
    """Rotate or reflect `xy` (n, 2) onto the previous layout, by orthogonal Procrustes."""
    indices = candidates.find_indices(previous.image_ids)
    left, _, right = np.linalg.svd(xy[indices[indices >= 0]].T @ previous.xy[indices >= 0])
    return xy @ left @ right
