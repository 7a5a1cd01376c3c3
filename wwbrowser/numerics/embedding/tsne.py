"""t-SNE embedding of neighbour lists, with openTSNE."""

from collections.abc import Callable

import numpy as np

from wwbrowser.core.thread_pool import get_core_count
from wwbrowser.core.typing import Array, Floats
from wwbrowser.numerics.embedding.graph_diffusion import build_rank_adjacency

# Affinity decays by a factor of e over this many ranks, which gives a perplexity of about 11.
_AFFINITY_DECAY_RANKS = 4.0
# The start has its neighbours together already, so there is no phase of early exaggeration.
_EXAGGERATION = 1.3
_MIN_ITERATIONS, _MAX_ITERATIONS, _MAX_UPDATE_COUNT = 40, 300, 8_000_000
_ITERATIONS_PER_REPORT = 5
_MIN_POINTS_FOR_FFT = 10_000


def embed_graphs(graphs: list[tuple[Array, float]], start: Floats, on_fraction: Callable[[float], None]) -> Floats:
    """Return centred coordinates (n, 2) with unit RMS radius. `start` is the result of `refine_layout`.

    Each of `graphs` is a pair: neighbour indices (n, k), nearest first, and the weight of their affinities.
    """
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PrecomputedAffinities
    from scipy import sparse

    affinities = sum(
        weight * build_rank_adjacency(indices, np.exp(-np.arange(indices.shape[1]) / _AFFINITY_DECAY_RANKS))
        for indices, weight in graphs
    )
    iteration, iteration_count = 0, int(np.clip(_MAX_UPDATE_COUNT // len(start), _MIN_ITERATIONS, _MAX_ITERATIONS))

    def report_progress(*_state: object) -> None:
        nonlocal iteration
        iteration += _ITERATIONS_PER_REPORT
        on_fraction(iteration / iteration_count)

    embedding = TSNEEmbedding(
        np.ascontiguousarray(start + np.random.default_rng(0).normal(size=start.shape) * 1e-3) * len(start) ** 0.27,
        PrecomputedAffinities(sparse.csr_matrix(affinities)),
        negative_gradient_method="fft" if len(start) >= _MIN_POINTS_FOR_FFT else "bh",
        n_jobs=get_core_count(),
        random_state=0,
        callbacks=report_progress,
        callbacks_every_iters=_ITERATIONS_PER_REPORT,
    )
    embedding.optimize(iteration_count, momentum=0.8, exaggeration=_EXAGGERATION, inplace=True)
    xy = np.array(embedding) - np.mean(embedding, axis=0)
    return xy / np.sqrt(np.square(xy).sum() / len(xy))
