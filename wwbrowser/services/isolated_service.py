"""A collection service for the window, which must survive a decoder crash."""

from pathlib import Path

from wwbrowser.core.typing import Mask
from wwbrowser.indexing.workers.isolated_reader import IsolatedReader
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.library import CollectionSource


class IsolatedCollectionService(CollectionService):
    """Decodes every file in a worker process."""

    def __init__(self, source: CollectionSource) -> None:
        self._isolated_reader = IsolatedReader()
        super().__init__(source, self._isolated_reader.read_image)

    def compute_difference_mask(self, path: Path, other_path: Path) -> Mask:
        from wwbrowser.duplicates.difference_mask import compute_difference_mask

        return self._isolated_reader.call_in_worker(path, compute_difference_mask, path, other_path)

    def stop_workers(self) -> None:
        self._isolated_reader.close()
