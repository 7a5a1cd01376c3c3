"""The drawings of a joint spanning tree: in a plane of colours, or unfolded so that its edges keep their lengths."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from wwbrowser.core.formatting import format_count
from wwbrowser.core.typing import Floats, Integers
from wwbrowser.explain.explanation import Explanation
from wwbrowser.numerics.geometry.tree_layout import unfold_tree

UNFOLDED = "Unfolded"


class Step(StrEnum):
    """The stages of the test, for teaching. `RESULT` shows everything at once."""

    BLOCKS = "Blocks"
    POINTS = "Points"
    TREE = "Tree"
    CUT = "Cut"
    COUNT = "Count"
    RESULT = "Result"

    @property
    def shows_links(self) -> bool:
        return self in (Step.CUT, Step.RESULT)


@dataclass(frozen=True, eq=False)
class TreeDiagram:
    name: str
    """That of a plane, or `UNFOLDED`."""
    tree: Explanation
    xy: Floats
    """(nodes, 2)."""
    axis_names: tuple[str, str] | None
    """None for an unfolded tree, whose nodes are drawn as their patches."""
    title: str

    def list_edges(self, step: Step) -> tuple[Integers, Integers]:
        """Return the plain and the highlighted edges that `step` draws."""
        edges, is_crossing = self.tree.result.edges, self.tree.cross_edge_mask
        is_plain = (~is_crossing | (step is Step.TREE)) & (step not in (Step.BLOCKS, Step.POINTS))
        return edges[is_plain], edges[is_crossing & step.shows_links]

    def list_piece_nodes(self) -> Integers:
        """Return one node of each piece that remains after the cut, from left to right."""
        from scipy import sparse
        from scipy.sparse.csgraph import connected_components

        edges = self.list_edges(Step.COUNT)[0]
        graph = sparse.csr_array((np.ones(len(edges)), tuple(edges.T)), (len(self.xy),) * 2)
        order = np.argsort(self.xy[:, 0], kind="stable")
        return order[np.sort(np.unique(connected_components(graph, directed=False)[1][order], return_index=True)[1])]


def create_plane_diagram(explanation: Explanation, plane_name: str | None) -> TreeDiagram:
    """Project a tree of colours, as the papers do. A tree in more dimensions would be a tangle, and is grown anew."""
    plane = explanation.get_plane(plane_name)
    x_name, y_name = (explanation.explainer.axis_names[axis] for axis in plane)
    tree = explanation.rebuild_in_plane(plane) if explanation.has_features else explanation
    title = f"The tree, seen in one plane: {_count_links(tree)}"
    if tree.rebuilt_plane:
        title = f"{x_name} and {y_name.lower()} alone" + (
            f": {_count_links(tree)}" if tree is explanation else ", not the whole tree"
        )
    name = next(name for name, other in explanation.planes.items() if other == plane)
    return TreeDiagram(name, tree, tree.coordinates[:, plane].astype(float), (x_name, y_name), title)


def create_unfolded_diagram(explanation: Explanation) -> TreeDiagram:
    edges, points = explanation.result.edges, explanation.points.astype(float)
    xy = unfold_tree(edges, np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1))
    return TreeDiagram(
        UNFOLDED, explanation, xy, None, f"All {points.shape[1]} dimensions, unfolded: {_count_links(explanation)}"
    )


def _count_links(tree: Explanation) -> str:
    return format_count(tree.result.runs - 1, "link")
