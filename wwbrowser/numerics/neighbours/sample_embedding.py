"""Fixed-length embeddings of point samples, whose dot products select the pairs for the Wald-Wolfowitz test."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

_EMBEDDING_LENGTH = 256
_QUANTISATION_SCALE = 400


def embed_samples(samples: NDArray[np.float32], bandwidth: float) -> NDArray[np.int8]:
    """Embed `samples` (k, n, d) as weighted means (k, 256) of random Fourier features (Rahimi and Recht 2007).

    The dot product of two embeddings estimates the overlap of their samples. They are integers, so that
    products do not depend on the machine or on the order of summation.
    """
    squared_norms = np.square(samples).sum(axis=2)
    squared_distances = squared_norms[:, :, None] + squared_norms[:, None] - 2 * samples @ samples.swapaxes(1, 2)
    diagonal = np.arange(samples.shape[1])
    squared_distances[:, diagonal, diagonal] = np.inf
    # The spanning tree joins two samples at isolated points; a dense cluster, such as a sky, has few cross edges.
    isolation = np.sqrt(squared_distances.min(axis=2).clip(0) + (bandwidth / 50) ** 2)
    weights = (isolation / isolation.sum(axis=1, keepdims=True))[:, None]
    phases = samples @ (_get_frequencies(samples.shape[2]) / bandwidth)
    means = np.concatenate([weights @ np.cos(phases), weights @ np.sin(phases)], axis=2)[:, 0]
    # An exponent above 1 favours widely spread samples, whose mean has a small norm, as W does.
    means /= np.linalg.norm(means, axis=1, keepdims=True) ** 1.15
    return np.round(means * _QUANTISATION_SCALE).clip(-127, 127).astype(np.int8)


@cache
def _get_frequencies(dims: int) -> NDArray[np.float32]:
    """Return frequencies (dims, 128) in orthogonal blocks, which avoids redundant directions."""
    rng = np.random.RandomState(0)  # Embeddings are stored, and NumPy freezes this generator's stream.
    bases = [np.linalg.qr(rng.normal(size=(dims, dims))).Q for _ in range(_EMBEDDING_LENGTH // 2 // dims + 1)]
    return (np.hstack(bases)[:, : _EMBEDDING_LENGTH // 2] * dims**0.5).astype(np.float32)
