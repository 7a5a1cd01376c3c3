"""The joint minimum spanning tree behind the score of an image pair, and its summary."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from wwbrowser.core.errors import InputError
from wwbrowser.core.formatting import format_pvalue, format_signed
from wwbrowser.core.typing import Array, Floats, Integers, Mask, Pixels
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.protocols import Descriptor, Explainer, PointProvenance
from wwbrowser.numerics.wald_wolfowitz.statistic import WWResult, ww_test

Plane = tuple[int, int]
_MAX_DRAWN_LINK_COUNT = 80


@dataclass(frozen=True, eq=False)
class Explanation:
    """One method's WW test of a query and a match. The query comes first, in each pair and among the nodes."""

    method: SimilarityMethod
    explainer: Explainer
    images: tuple[Pixels, Pixels]
    provenances: tuple[PointProvenance, PointProvenance]
    points: Array
    """(nodes, dimensions): the two samples, in the space in which the tree was grown."""
    result: WWResult
    group_fractions: dict[str, float]
    """Each feature group's fraction of the cross-sample edges, when every group is tested alone."""
    score: float
    """The method's score of the pair, on the scale of W."""
    rebuilt_plane: Plane | None = None
    """Set if the tree was rebuilt in a plane, and so is not the one behind the score."""

    @property
    def coordinates(self) -> Array:
        return np.vstack([provenance.coordinates for provenance in self.provenances])

    @property
    def has_features(self) -> bool:
        """Whether the points have more coordinates than a colour."""
        return self.points.shape[1] > self.coordinates.shape[1]

    @property
    def point_types(self) -> Integers:
        return np.concatenate([provenance.point_types for provenance in self.provenances])

    @property
    def sample_indices(self) -> Integers:
        """The sample of each node: 0 for the query, 1 for the match."""
        return np.repeat([0, 1], [len(provenance.point_types) for provenance in self.provenances])

    @property
    def cross_edge_mask(self) -> Mask:
        """The mask of the edges that join the two samples."""
        return np.diff(self.sample_indices[self.result.edges])[:, 0] != 0

    @property
    def cross_edges(self) -> Integers:
        """The query's node and the match's node (edges, 2) of each edge that joins the two samples."""
        return np.sort(self.result.edges[self.cross_edge_mask])

    @property
    def drawn_links(self) -> Integers:
        """Those of `cross_edges` that are drawn between the images, which too many lines would hide."""
        return self.cross_edges[:: (self.result.runs - 1) // _MAX_DRAWN_LINK_COUNT + 1]

    @property
    def linked_mask(self) -> Mask:
        """Whether each node, or another node from the same tile, has an edge to the other sample."""
        sources = np.unique(np.column_stack([self.sample_indices, self.boxes]), axis=0, return_inverse=True)[1]
        return np.isin(sources, sources[self.cross_edges])

    @cached_property
    def boxes(self) -> Floats:
        return np.vstack([provenance.boxes for provenance in self.provenances])

    @cached_property
    def patches(self) -> list[Pixels]:
        """The pixels from which each node comes."""
        patches = []
        for side, box in zip(self.sample_indices.tolist(), self.boxes, strict=True):
            size = self.images[side].shape[1::-1]
            left, top = np.minimum(box[:2] * size, np.subtract(size, 1)).astype(int)
            right, bottom = (box[2:] * size).astype(int)
            patches.append(self.images[side][top : max(bottom, top + 1), left : max(right, left + 1)])
        return patches

    def find_partners(self, nodes: list[int]) -> list[int]:
        """Return the nodes of the other sample that an edge joins to one of `nodes`."""
        edges = self.cross_edges
        return [node for node in edges[np.isin(edges, nodes).any(axis=1)].ravel().tolist() if node not in nodes]

    @property
    def planes(self) -> dict[str, Plane]:
        """The pairs of plot axes, keyed by their initials, such as RG, RB and GB."""
        axes = self.explainer.axis_names
        return {axes[i][0] + axes[j][0]: (i, j) for i, j in combinations(range(len(axes)), 2)}

    @property
    def statistic_labels(self) -> list[str]:
        runs, expected_runs = f"R = {self.result.runs}", f"expected R = {self.result.expected_runs:.4g}"
        shared_pairs = f"C = {self.result.shared_pairs}"
        pvalue = format_pvalue(self.result.pvalue) + ("" if self.explainer.is_calibrated else " (nominal)")
        return [runs, expected_runs, shared_pairs, f"W = {format_signed(self.result.statistic)}", f"p {pvalue}"]

    @property
    def summary(self) -> str:
        edge_count, expected_count = self.result.runs - 1, self.result.expected_runs - 1
        subject = "1 link joins" if edge_count == 1 else f"{edge_count} links join"
        text = f"{subject} the two pictures, where an even mix would have about {expected_count:.0f}."
        if weight := self.explainer.cosine_weight:
            text += f" The model's view of the whole pictures is {weight:.0%} of the score."
        groups = " and ".join(f"{fraction:.0%} {name}" for name, fraction in self.group_fractions.items())
        return f"{text} The match is {groups}." if groups else text

    def get_plane(self, name: str | None) -> Plane:
        """Return the plane with this case-insensitive name, or the first plane for None."""
        for plane_name, plane in self.planes.items():
            if name is None or name.lower() == plane_name.lower():
                return plane
        raise InputError(f"There is no plane {name!r}. {self.method.name} has {', '.join(self.planes)}")

    def rebuild_in_plane(self, plane: Plane) -> Explanation:
        """Repeat the test on two plot coordinates alone, as in Fig. 1 of the journal paper."""
        query, match = (provenance.coordinates[:, plane] for provenance in self.provenances)
        points = np.vstack([query, match])
        return replace(self, points=points, result=ww_test(query, match), group_fractions={}, rebuilt_plane=plane)


def explain_pair(
    method: SimilarityMethod, descriptors: tuple[Descriptor, Descriptor], images: tuple[Pixels, Pixels], score: float
) -> Explanation:
    explainer = method.explainer
    assert explainer
    x, y = map(method.get_sample, descriptors)
    edge_counts = {name: ww_test(x[:, columns], y[:, columns]).runs - 1 for name, columns in explainer.feature_groups}
    fractions = {name: count / sum(edge_counts.values()) for name, count in edge_counts.items()}
    query, match = map(explainer.trace_points, descriptors, images, strict=True)
    return Explanation(method, explainer, images, (query, match), np.vstack([x, y]), ww_test(x, y), fractions, score)
