"""One index file and its stores."""

from pathlib import Path

from wwbrowser.core.errors import CorruptIndexError
from wwbrowser.core.sqlite import Database
from wwbrowser.index.artifact_store import ArtifactStore, StoredDuplicatePairs, StoredLayout
from wwbrowser.index.descriptor_store import DescriptorStore
from wwbrowser.index.details_store import DetailsStore
from wwbrowser.index.image_store import ImageStore
from wwbrowser.index.metadata_store import MetadataStore
from wwbrowser.index.migrations import MIGRATIONS
from wwbrowser.index.snapshot_store import SnapshotStore
from wwbrowser.index.verdict_store import VerdictStore
from wwbrowser.vectors.knn_graph import PairScores, StoredGraph
from wwbrowser.vectors.matrix import VectorMatrix


class Index:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._database = database = Database(path, MIGRATIONS)
        self.metadata = MetadataStore(database)
        self.images = ImageStore(database)
        self.descriptors = DescriptorStore(database)
        self.details = DetailsStore(database)
        self.verdicts = VerdictStore(database)
        self.embeddings = ArtifactStore(database, "embeddings", VectorMatrix)
        self.graphs = ArtifactStore(database, "graph", StoredGraph)
        self.pair_scores = ArtifactStore(database, "pair_scores", PairScores)
        self.layouts = ArtifactStore(database, "layout", StoredLayout)
        self.duplicate_pairs = ArtifactStore(database, "duplicate_pairs", StoredDuplicatePairs)
        self.snapshots = SnapshotStore(database)

    def close(self) -> None:
        self._database.close()

    def check_integrity(self) -> None:
        """Read the whole file, and raise CorruptIndexError if a page is damaged."""
        if (check_result := self._database.fetch_value("PRAGMA quick_check(1)")) != "ok":
            raise CorruptIndexError(f"The index {self.path} is damaged: {check_result}")

    def erase_deleted_data(self) -> None:
        """Erase the verdicts of removed images, and their thumbnails in the write-ahead log."""
        self.verdicts.remove_orphans()
        self._database.truncate_wal()
