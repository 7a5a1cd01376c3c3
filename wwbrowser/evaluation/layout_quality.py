"""The clustering of classes in a 2-D layout (journal paper, Fig. 6; conference paper, Fig. 4)."""

from dataclasses import dataclass

import numpy as np

from wwbrowser.core.tasks import TaskContext
from wwbrowser.core.typing import Floats, Integers
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.evaluation.labels import NO_CLASS
from wwbrowser.evaluation.split import Split
from wwbrowser.layout.map import update_layout
from wwbrowser.numerics.embedding.mds import kruskal_mds
from wwbrowser.search.context import SearchContext
from wwbrowser.search.pairwise import compute_score_matrix

_MAX_NEIGHBOUR_COUNT = 10


@dataclass(frozen=True, eq=False)
class LabelledLayout:
    method: str
    paths: list[str]
    labels: Integers
    """(n,): each image's class index, or NO_CLASS."""
    xy: Floats
    stress: float

    @property
    def neighbour_count(self) -> int:
        """The k of `purity`: the size of the largest class less 1, clipped to 1 to 10."""
        return int(np.clip(np.bincount(self.labels[self.labels != NO_CLASS]).max() - 1, 1, _MAX_NEIGHBOUR_COUNT))

    @property
    def purity(self) -> float:
        """The mean fraction of a labelled image's k nearest neighbours in `xy` that have its class."""
        from scipy.spatial import KDTree

        neighbours = KDTree(self.xy).query(self.xy, self.neighbour_count + 1)[1][:, 1:]
        return float((self.labels[neighbours] == self.labels[:, None])[self.labels != NO_CLASS].mean())


def compute_labelled_layout(
    context: SearchContext, split: Split, spec: str, task: TaskContext, rows: Integers | None = None
) -> LabelledLayout:
    """Return the Kruskal layout of all images, or of `rows` only; `spec` must then be one symmetric method."""
    methods = parse_methods(spec)
    if rows is None:
        layout_map = update_layout(context, methods, "kruskal", task)
        rows, xy, stress = split.snapshot.find_rows(layout_map.images.image_ids), layout_map.xy, layout_map.stress
    else:
        descriptors = context.reader.get_descriptors(methods.primary_method, split.snapshot.image_ids[rows])
        scores = compute_score_matrix(methods.primary_method, descriptors, None, task)
        mds_result = kruskal_mds(scores.max() - scores)
        xy, stress = mds_result.xy, mds_result.stress
    return LabelledLayout(
        methods.spec, [split.snapshot.paths[row] for row in rows], split.classes.labels[rows], xy, stress
    )
