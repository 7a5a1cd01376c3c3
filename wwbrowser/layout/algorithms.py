"""The layout of a whole candidate set: Kruskal's MDS, on landmarks if the set is large, then a pass over the graph."""

from collections.abc import Callable

import numpy as np

from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.typing import Floats
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.layout.dissimilarity import create_dissimilarity
from wwbrowser.numerics.embedding import mds, tsne
from wwbrowser.numerics.library_loading import load_libraries
from wwbrowser.search.pairwise import Matrix

type PartialCallback = Callable[[Floats], None]

_MIN_LANDMARK_COUNT, _MIN_ANCHOR_COUNT = 64, 48
# Limits on images times landmarks: the matrix cells in memory, and the pairs that are scored exactly.
_MAX_CELL_COUNT, _MAX_TEST_COUNT = 19_000_000, 6_000_000
_EVENNESS = 0.5
_BATCH_SIZE = 4096
_STRESS_SAMPLE_SIZE = 1000
_MIN_TSNE_COUNT = 12


def compute_layout(
    candidates: CandidateSet, methods: WeightedMethods, layout_name: str, task: TaskContext, on_partial: PartialCallback
) -> mds.MdsResult:
    """Position all candidates. With landmarks, `on_partial` first receives the positions (k, 2) of the first k."""
    load_libraries()
    from scipy.spatial.distance import cdist, pdist, squareform

    count, config = len(candidates), candidates.config
    if count < 2:
        return mds.MdsResult(np.zeros((count, 2)), 0.0)
    max_landmark_count = min(config.max_landmark_count, max(_MAX_CELL_COUNT // count, _MIN_LANDMARK_COUNT))
    landmark_count = count if count <= config.max_full_layout_count else max_landmark_count
    # The anchors are the first landmarks; the other images are positioned relative to them.
    max_anchor_count = count if methods.has_embeddings else max(_MAX_TEST_COUNT // count, _MIN_ANCHOR_COUNT)
    anchor_count = min(max_anchor_count, landmark_count)
    parts = [create_dissimilarity(candidates, method, landmark_count, task) for method in methods.methods]
    # Each method has its own scale, so the weights are divided by the standard deviations.
    deviations = [float(part.landmark_matrix.std()) or 1 for part in parts]
    weights = (methods.weights / deviations).tolist()

    def blend_matrices(matrices: list[Matrix]) -> Matrix:
        return np.sum([weight * matrix for weight, matrix in zip(weights, matrices, strict=True)], axis=0)

    def report_fraction(fraction: float) -> None:
        task.report_progress(Stage.MAPPING, int(fraction * count), count)

    matrix, evenness = blend_matrices([part.landmark_matrix for part in parts]), _EVENNESS * methods.has_embeddings
    xy = mds.kruskal_mds(matrix, evenness=evenness, on_step=lambda: task.report_progress(Stage.MAPPING)).xy
    condensed = squareform(matrix, checks=False)
    use_tsne = layout_name == "neighbours" and count >= _MIN_TSNE_COUNT and condensed.any()
    profiles, stress_sample = [matrix[:, :anchor_count]], matrix[:0]
    if count > landmark_count:
        distance_curve, xy_batches = mds.fit_distance_curve(condensed, pdist(xy)), [xy]
        for start in range(landmark_count, count, _BATCH_SIZE):
            task.report_progress(Stage.MAPPING, start, count)
            batch = slice(start, start + _BATCH_SIZE)
            rows = blend_matrices([part.compute_rows(batch, anchor_count) for part in parts])
            xy_batches.append(mds.position_points(distance_curve(rows), xy[:anchor_count]))
            if start == landmark_count:
                stress_sample = rows[:_STRESS_SAMPLE_SIZE]
                on_partial(np.vstack(xy_batches))
            if use_tsne and not methods.has_embeddings:
                profiles.append(rows)
        xy = np.vstack(xy_batches)
    if use_tsne or (condensed.any() and all(map(candidates.has_complete_graph, methods.methods))):
        from wwbrowser.numerics.embedding.neighbour_refinement import refine_layout

        graphs = list(zip([part.find_neighbours(np.vstack(profiles)) for part in parts], methods.weights, strict=True))
        xy = refine_layout(xy, graphs)
        xy = tsne.embed_graphs(graphs, xy, report_fraction) if use_tsne else xy
    if count > landmark_count:
        distances = cdist(xy[landmark_count:][: len(stress_sample)], xy[:anchor_count])
        return mds.MdsResult(xy, mds.compute_stress(stress_sample.ravel(), distances.ravel()))
    return mds.MdsResult(xy, mds.compute_stress(condensed, pdist(xy)))
