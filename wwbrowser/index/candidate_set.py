"""The images of a snapshot that a search can score, with their embeddings and k-NN graphs."""

from functools import cached_property, partial
from itertools import batched

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.tasks import SILENT_TASK, Stage, TaskContext
from wwbrowser.core.typing import Array, Integers
from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.descriptors.protocols import Descriptor
from wwbrowser.index.artifact_store import ArtifactKey
from wwbrowser.index.reader import IndexReader
from wwbrowser.index.snapshot import IndexSnapshot
from wwbrowser.numerics.neighbours.graph_reranking import KnnGraph
from wwbrowser.vectors.knn_graph import reindex_graph

_EMBEDDING_BATCH_SIZE = 32


def get_artifact_key(method: SimilarityMethod) -> ArtifactKey:
    return ArtifactKey(method.spec, (method.key,))


class CandidateSet:
    """A subset of a snapshot's rows, indexed in pixel-hash order, so that no file name decides a tie."""

    def __init__(self, reader: IndexReader, snapshot: IndexSnapshot, rows: Integers) -> None:
        self.reader, self.snapshot, self.config = reader, snapshot, reader.config
        self.rows = rows[np.argsort(snapshot.pixel_hashes[rows], kind="stable")]
        self.image_ids, self.pixel_hashes = snapshot.image_ids[self.rows], snapshot.pixel_hashes[self.rows]
        self._indices_by_row = np.full(len(snapshot) + 1, -1, np.int32)
        self._indices_by_row[self.rows] = np.arange(len(rows))
        self._graphs: dict[SimilarityMethod, tuple[KnnGraph | None, bool]] = {}

    def __len__(self) -> int:
        return len(self.image_ids)

    def find_indices(self, image_ids: Array) -> NDArray[np.int32]:
        """Return the candidate index of each id, or -1 if it is no candidate."""
        return self._indices_by_row[self.snapshot.find_rows(image_ids)]

    def add_identical_images(self, indices: Array) -> Integers:
        """Return `indices` in ascending order, with every candidate that has the same pixels as one of them."""
        hashes = np.unique(self.pixel_hashes[indices])
        starts, ends = (np.searchsorted(self.pixel_hashes, hashes, side) for side in ("left", "right"))
        counts = ends - starts
        return np.repeat(ends - counts.cumsum(), counts) + np.arange(counts.sum())

    def get_descriptors(self, method: SimilarityMethod, indices: Array, *, evict: bool = True) -> list[Descriptor]:
        return self.reader.get_descriptors(method, self.image_ids[indices], evict=evict)

    def find_nearest_in_colour(self, colour: int, count: int) -> Integers:
        """Return the `count` candidates whose mean colour is nearest to 0xRRGGBB in L1 distance."""
        from wwbrowser.numerics.neighbours.top_k import find_top_k

        channels = np.array([colour >> 16, colour >> 8 & 255, colour & 255], np.int16)
        return find_top_k(-np.abs(self._mean_channels - channels[:, None]).sum(axis=0, dtype=np.int32), count)

    def get_embeddings(self, method: SimilarityMethod, task: TaskContext = SILENT_TASK) -> NDArray[np.int8]:
        """Return (candidates, dimensions) for a method that has an embedder. The set must not be empty."""

        def embed_images(image_ids: Integers) -> Array:
            assert method.embedder
            descriptors = self.reader.get_descriptors(method, image_ids, evict=False)
            batches = batched(descriptors, _EMBEDDING_BATCH_SIZE, strict=False)
            return np.vstack(list(map(method.embedder.embed_descriptors, batches)))

        on_step = partial(task.report_progress, Stage.EMBEDDING)
        return self.reader.get_vectors(get_artifact_key(method), self.image_ids, embed_images, on_step)

    def get_graph(self, method: SimilarityMethod) -> KnnGraph | None:
        """Return the method's k-NN graph over the candidates, which may be incomplete, or None if it has none."""
        return self._load_graph(method)[0]

    def has_complete_graph(self, method: SimilarityMethod) -> bool:
        return self._load_graph(method)[1]

    def _load_graph(self, method: SimilarityMethod) -> tuple[KnnGraph | None, bool]:
        if method not in self._graphs:
            stored = self.reader.index.graphs.load_artifact(get_artifact_key(method))
            if stored is None:
                self._graphs[method] = None, False
            elif np.array_equal(stored.image_ids, self.image_ids):
                self._graphs[method] = KnnGraph(*stored[1:]), bool(stored.is_searched.all())
            else:
                self._graphs[method] = reindex_graph(stored, self.find_indices(stored.image_ids), len(self)), False
        return self._graphs[method]

    @cached_property
    def _mean_channels(self) -> NDArray[np.int16]:
        return (self.snapshot.mean_colours[self.rows] >> np.array([[16], [8], [0]]) & 255).astype(np.int16)
