"""A drawing of a tree in the plane in which every edge has its true length."""

import numpy as np

from wwbrowser.core.typing import Floats, Integers

_MAX_ITERATIONS, _MAX_PAIR_UPDATES = 40, 6_000_000
# Below 1, distant nodes are drawn nearer than their path, so that long branches curl and the drawing is compact.
_PATH_EXPONENT = 0.8


def unfold_tree(edges: Integers, lengths: Floats) -> Floats:
    """Return coordinates (n, 2), widest along x, for the tree whose `edges` (n - 1, 2) have `lengths`.

    The equal-angle layout (Felsenstein 2004) has no crossings. Stress majorisation of the path lengths then spreads
    its nodes, and only the resulting directions of the edges are kept.
    """
    from scipy import sparse
    from scipy.sparse import csgraph
    from scipy.spatial.distance import cdist

    count, unit = len(edges) + 1, lengths.mean() or 1
    graph = sparse.csr_array((np.maximum(lengths / unit, 1e-3), tuple(edges.T)), (count, count))
    paths = csgraph.dijkstra(graph, directed=False)
    order, parents = csgraph.breadth_first_order(graph, paths.sum(axis=1).argmin(), directed=False)
    children, parent_lengths = order[1:], np.zeros(count)
    parent_lengths[np.where(parents[edges[:, 0]] == edges[:, 1], edges[:, 0], edges[:, 1])] = lengths / unit

    def place_nodes(angles: Floats) -> Floats:
        xy = parent_lengths[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        for node in children.tolist():
            xy[node] += xy[parents[node]]
        return xy

    xy = place_nodes(_divide_circle(order, parents))
    targets = np.where(paths > 1, paths**_PATH_EXPONENT, paths)
    weights = (1 - np.eye(count)) / (targets + 0.1) ** 2
    for _ in range(min(_MAX_ITERATIONS, _MAX_PAIR_UPDATES // count**2)):
        pushes = weights * targets / np.maximum(cdist(xy, xy), 1e-9)
        moved = ((weights - pushes) @ xy + pushes.sum(axis=1)[:, None] * xy) / weights.sum(axis=1)[:, None]
        xy = 0.2 * xy + 0.8 * moved
    dx, dy = (xy - xy[parents.clip(0)]).T
    xy = place_nodes(np.arctan2(dy, dx)) * unit
    xy -= xy.mean(axis=0)
    return xy @ np.linalg.eigh(xy.T @ xy).eigenvectors[:, ::-1]


def _divide_circle(order: Integers, parents: Integers) -> Floats:
    """Give each subtree a wedge of its parent's in proportion to its size, and return the wedges' middle angles."""
    sizes, starts, widths = np.ones(len(order)), np.zeros(len(order)), np.full(len(order), 2 * np.pi)
    for node in order[:0:-1].tolist():
        sizes[parents[node]] += sizes[node]
    next_starts = starts.copy()
    for node in order[1:].tolist():
        parent = parents[node]
        starts[node] = next_starts[node] = next_starts[parent]
        widths[node] = widths[parent] * sizes[node] / (sizes[parent] - 1)
        next_starts[parent] += widths[node]
    return starts + widths / 2
