"""The persistent state of the duplicate search. It is keyed by pixel hash, and so outlives any single file."""

import numpy as np

from wwbrowser.core.typing import Integers
from wwbrowser.index.artifact_store import ArtifactKey, ArtifactStore, StoredDuplicatePairs

type Pair = tuple[int, int]


def make_pair(first: int, second: int) -> Pair:
    return min(first, second), max(first, second)


class PairStore:
    def __init__(self, store: ArtifactStore[StoredDuplicatePairs], pixel_hashes: Integers) -> None:
        """Load the stored state, restricted to `pixel_hashes`."""
        self._store = store
        no_pairs = np.empty((0, 3), np.int64)
        stored = store.load_artifact(ArtifactKey()) or StoredDuplicatePairs(pixel_hashes[:0], no_pairs, no_pairs)
        candidates, verified = (rows[np.isin(rows[:, :2], pixel_hashes).all(axis=1)].tolist() for rows in stored[1:])
        self.searched_hashes = np.intersect1d(stored.searched_hashes, pixel_hashes)
        self.candidate_pairs = {(first, second) for first, second in candidates}
        self.verified_pairs = {(first, second): bool(verdict) for first, second, verdict in verified}
        self._saved_counts = self._count_entries()

    def _count_entries(self) -> tuple[int, int, int]:
        return len(self.searched_hashes), len(self.candidate_pairs), len(self.verified_pairs)

    @property
    def is_dirty(self) -> bool:
        return self._count_entries() != self._saved_counts

    def save_changes(self) -> None:
        if self.is_dirty:
            candidates = np.array(list(self.candidate_pairs), np.int64).reshape(-1, 2)
            verdict_rows = [(*pair, verdict) for pair, verdict in self.verified_pairs.items()]
            verified = np.array(verdict_rows, np.int64).reshape(-1, 3)
            self._store.save_artifact(ArtifactKey(), StoredDuplicatePairs(self.searched_hashes, candidates, verified))
            self._saved_counts = self._count_entries()
