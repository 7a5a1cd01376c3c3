"""Cached, thread-safe read access to an index."""

import threading
from collections import defaultdict
from contextlib import suppress

from cachetools import LRUCache

from wwbrowser.core.config import Config
from wwbrowser.core.errors import CorruptIndexError, StaleSnapshotError
from wwbrowser.core.typing import Array, ImageId, Integers, Pixels
from wwbrowser.descriptors.base import FeatureExtractor
from wwbrowser.descriptors.protocols import Descriptor
from wwbrowser.imaging.jpeg_codec import decode_jpeg
from wwbrowser.imaging.preprocessing import ImageReader
from wwbrowser.imaging.reader import read_image
from wwbrowser.index.artifact_store import ArtifactKey
from wwbrowser.index.index import Index
from wwbrowser.vectors.matrix import StepCallback, Vectorizer, VectorMatrix, update_matrix

_CACHE_BYTES = 120_000_000
_ENTRY_OVERHEAD_BYTES = 200


class IndexReader:
    """An index with caches keyed by image id. The content of an id never changes, so no entry becomes stale."""

    def __init__(self, index: Index, config: Config, image_reader: ImageReader = read_image) -> None:
        self.index, self.config = index, config
        self.read_image = image_reader
        """The decoder of every original file. The window substitutes one that runs in a worker process."""
        self._cache = LRUCache[tuple[str, int], Descriptor](_CACHE_BYTES, lambda d: d.nbytes + _ENTRY_OVERHEAD_BYTES)
        self._cache_lock = threading.Lock()
        self._matrices: dict[ArtifactKey, VectorMatrix] = {}
        self._unsaved_keys: set[ArtifactKey] = set()
        self._matrix_locks = defaultdict[ArtifactKey, threading.Lock](threading.Lock)

    def get_descriptors(
        self, extractor: FeatureExtractor, image_ids: Integers, *, evict: bool = True
    ) -> list[Descriptor]:
        """Return the descriptor of each image, or raise StaleSnapshotError if one has none.

        A scan of the whole collection passes `evict=False`, since it would otherwise displace every entry in turn.
        """
        key, cache, id_list = extractor.key, self._cache, image_ids.tolist()
        with self._cache_lock, suppress(KeyError):
            return [cache[key, image_id] for image_id in id_list]
        with self._cache_lock:
            descriptors = {image_id: cache[key, image_id] for image_id in id_list if (key, image_id) in cache}
        missing = {image_id for image_id in id_list if image_id not in descriptors}
        stored = self.index.descriptors.read_descriptors(key, list(missing))
        loaded = {image_id: extractor.unpack_descriptor(data) for image_id, data in stored.items()}
        if len(loaded) < len(missing):
            raise StaleSnapshotError(f"The collection changed: image {min(missing - loaded.keys())} has no descriptor")
        with self._cache_lock:
            if evict or cache.currsize < 0.95 * _CACHE_BYTES:
                cache.update(((key, image_id), descriptor) for image_id, descriptor in loaded.items())
        descriptors |= loaded
        return [descriptors[image_id] for image_id in id_list]

    def read_descriptor_stack(self, extractor: FeatureExtractor, image_ids: Integers) -> Descriptor:
        """Return (images, rows, columns), bypassing the cache. A missing descriptor is extracted from the thumbnail."""
        stored = self.index.descriptors.read_descriptors(extractor.key, id_list := image_ids.tolist())
        data = b"".join(
            stored.get(i) or extractor.pack_descriptor(extractor.extract_descriptor(self.read_thumbnail(i)))
            for i in id_list
        )
        return extractor.unpack_descriptor(data).reshape(len(image_ids), -1, extractor.column_count)

    def read_thumbnail(self, image_id: ImageId, max_side_px: int | None = None) -> Pixels:
        if (jpeg := self.index.images.read_thumbnail_jpeg(image_id)) is None:
            raise StaleSnapshotError(f"Image {image_id} is no longer in the collection")
        try:
            return decode_jpeg(jpeg, max_side_px)
        except OSError as error:
            raise CorruptIndexError(f"The index {self.index.path} is damaged: invalid thumbnail {image_id}") from error

    def get_vectors(self, key: ArtifactKey, image_ids: Integers, compute: Vectorizer, on_step: StepCallback) -> Array:
        """Return one vector for each image, from memory, the index, or else `compute`; see `update_matrix`."""
        with self._matrix_locks[key]:
            previous = self._matrices.get(key) or self.index.embeddings.load_artifact(key)
            matrix = self._matrices[key] = update_matrix(previous, image_ids, compute, on_step)
            if matrix is not previous:
                self._unsaved_keys.add(key)
            return matrix.vectors

    def save_vectors(self, key: ArtifactKey) -> None:
        """Store the matrix that `get_vectors` last returned, if it differs from the stored one."""
        with self._matrix_locks[key]:
            if key in self._unsaved_keys:
                self.index.embeddings.save_artifact(key, self._matrices[key])
                self._unsaved_keys.remove(key)
