"""The grouping of burst shots."""

import numpy as np

from wwbrowser.core.typing import Integers
from wwbrowser.descriptors.registry import DEFAULT_METHOD
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.index.snapshot import IndexSnapshot
from wwbrowser.numerics.neighbours.graph_reranking import NEAR_DUPLICATE_MIN_W, KnnGraph
from wwbrowser.search.context import SearchContext, cache_per_context

_MAX_INTERVAL_S = 5


@cache_per_context
def get_burst_labels(context: SearchContext, methods: WeightedMethods) -> Integers:
    """Return a label for each snapshot row, equal within a burst.

    A burst is a first shot with those that are nearly identical to it, or similar and captured within seconds.
    The relation is not transitive, or a time-lapse would be one burst. It is read from the graph of the default
    method, or else of `methods`; without any graph, only identical pixels are grouped.
    """
    for method in (DEFAULT_METHOD, *methods.methods):
        candidates = context.get_candidates(parse_methods(method))
        if method.embedder and (graph := candidates.get_graph(method)):
            return _label_bursts(context.snapshot, _find_burst_links(candidates, graph, method.embedder.same_scene_w))
    return _label_bursts(context.snapshot, np.empty((2, 0), np.int64))


def find_first_occurrences(labels: Integers) -> Integers:
    return np.sort(np.unique(labels, return_index=True)[1])


def _find_burst_links(candidates: CandidateSet, graph: KnnGraph, same_scene_w: float) -> Integers:
    """Return (2, n): pairs of snapshot rows that may belong to one burst."""
    snapshot = candidates.snapshot
    sources, slots = np.nonzero((graph.neighbours >= 0) & (graph.w > same_scene_w))
    pairs = candidates.rows[np.stack([sources, graph.neighbours[sources, slots]])]
    has_capture_times = snapshot.capture_times[pairs].all(axis=0)
    is_close_in_time = snapshot.get_capture_intervals_s(*pairs) <= _MAX_INTERVAL_S
    return pairs[:, np.where(has_capture_times, is_close_in_time, graph.w[sources, slots] > NEAR_DUPLICATE_MIN_W)]


def _label_bursts(snapshot: IndexSnapshot, links: Integers) -> Integers:
    """Return each row's representative, by leader clustering in capture order."""
    from scipy.sparse import csr_array

    # Images with equal pixels count as one.
    _, first_rows, inverse = np.unique(snapshot.pixel_hashes, return_index=True, return_inverse=True)
    edges = first_rows[inverse[np.hstack([links, links[::-1]])]]
    adjacency = csr_array((np.ones(edges.shape[1], bool), tuple(edges)), (len(snapshot), len(snapshot)))
    linked_rows = np.unique(edges)
    representatives, is_unassigned = np.arange(len(snapshot)), np.ones(len(snapshot), bool)
    for row in linked_rows[np.argsort(snapshot.capture_times[linked_rows], kind="stable")].tolist():
        if is_unassigned[row]:
            members = adjacency.indices[adjacency.indptr[row] : adjacency.indptr[row + 1]]
            members = np.append(members[is_unassigned[members]], row)
            representatives[members], is_unassigned[members] = row, False
    return representatives[first_rows[inverse]]
