"""The immutable state that one search runs against."""

import os
import threading
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial, wraps
from typing import Any, Concatenate

import numpy as np
from cachetools import LRUCache, cached, keys

from wwbrowser.catalog.annotations import Annotations
from wwbrowser.catalog.user_data import UserData
from wwbrowser.core.errors import StaleSnapshotError
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.typing import Mask, Pixels
from wwbrowser.descriptors.base import FeatureExtractor, SimilarityMethod
from wwbrowser.descriptors.protocols import Descriptor
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.imaging.preprocessing import WORKING_SIZE_PX, ImageInput, ImageReader
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.index.file_records import FileStat
from wwbrowser.index.reader import IndexReader
from wwbrowser.index.snapshot import IndexSnapshot
from wwbrowser.search.query_image import QueryImage, load_external_image


def cache_per_context[**P, T](
    function: Callable[Concatenate[SearchContext, P], T],
) -> Callable[Concatenate[SearchContext, P], T]:
    """Memoize a function of a context and hashable arguments. The results are freed with the context."""

    @wraps(function)
    def call_cached(context: SearchContext, /, *args: P.args, **kwargs: P.kwargs) -> T:
        decorate = cached(context.results, partial(keys.hashkey, function), context.lock)
        return decorate(partial(function, context))(*args, **kwargs)

    return call_cached


@dataclass(frozen=True, eq=False)
class SearchContext:
    """One snapshot of an index. A change to the images or to a k-NN graph yields a new context."""

    reader: IndexReader
    snapshot: IndexSnapshot
    graph_version: tuple[int, int] = (0, 0)
    results: LRUCache[Hashable, Any] = field(default_factory=lambda: LRUCache(32), repr=False)
    lock: threading.Lock = field(default_factory=threading.Lock, repr=False)
    user_data: UserData = field(default_factory=UserData, repr=False)
    """A context that differs only in this shares `results`, so none of those may depend on it."""

    @cached_property
    def annotations(self) -> Annotations:
        return Annotations(self.snapshot, self.user_data)

    def get_candidates(self, methods: WeightedMethods) -> CandidateSet:
        """Return the images that have every descriptor that `methods` requires."""
        return _create_candidate_set(self, frozenset(extractor.key for extractor in methods.required_extractors))

    def count_described(self, extractor: FeatureExtractor) -> int:
        return int(np.count_nonzero(_get_described_mask(self, extractor.key)))

    def is_fully_described(self, extractors: Iterable[FeatureExtractor]) -> bool:
        return all(self.count_described(extractor) == len(self.snapshot) for extractor in extractors)

    def load_indexed_image(self, image_id: int) -> QueryImage:
        if not (image := self.snapshot.find_record(image_id)):
            raise StaleSnapshotError(f"The image with id {image_id} is no longer in the collection")
        attributes = image.path, image.image_id, image.pixel_hash, image.mean_colour, image.width, image.height
        return QueryImage(*attributes, self.reader.read_thumbnail(image.image_id), file_hash=image.file_hash)

    def load_image(self, source: ImageInput) -> QueryImage:
        """Load an array or a file, from the index if it is current there.

        A relative path is tried in the working directory, then in the collection.
        """
        if not isinstance(source, str | os.PathLike):
            return load_external_image(source)
        snapshot, path = self.snapshot, resolve_user_path(source)
        if not path.exists():
            collection_path = resolve_user_path(snapshot.roots / path.as_posix() if not path.is_absolute() else path)
            if collection_path.exists() or snapshot.find_row_by_path(path.as_posix()) is not None:
                path = collection_path
        if (row := snapshot.find_row_by_file(path)) is not None:
            stat = self.reader.index.images.read_stat(image_id := snapshot.get_record(row).image_id)
            if stat and (not path.exists() or stat.matches_stat(FileStat.from_stat(path.stat()))):
                return self.load_indexed_image(image_id)
        return load_external_image(path, self.reader.read_image)

    def find_row(self, image: QueryImage) -> int | None:
        """Return the row of the image's own file, even if that has changed since it was indexed."""
        row = self.snapshot.find_row(image.image_id)
        # A rebuilt index reuses ids.
        if row is not None and self.snapshot.pixel_hashes[row] == image.pixel_hash:
            return row
        return self.snapshot.find_row_by_file(image.path) if image.path else None

    def get_descriptor(self, image: QueryImage, method: SimilarityMethod) -> Descriptor:
        """Return the stored descriptor, or else extract one from the file or, failing that, from the thumbnail."""
        row = self.find_row(image)
        if row is not None and self.snapshot.pixel_hashes[row] == image.pixel_hash:
            with suppress(StaleSnapshotError):
                return self.reader.get_descriptors(method, self.snapshot.image_ids[[row]])[0]
        is_file_needed = bool(image.image_id and image.path and image.path.exists())
        return _extract_descriptor(self.reader.read_image if is_file_needed else None, image, method)


# A model takes a tenth of a second, and a query is repeated while the index grows.
@cached(
    LRUCache(128),
    lambda image_reader, image, method: (bool(image_reader), image.pixel_hash, image.pixels.shape, method.key),
    threading.Lock(),
)
def _extract_descriptor(image_reader: ImageReader | None, image: QueryImage, method: SimilarityMethod) -> Descriptor:
    return method.extract_descriptor(_read_pixels(image_reader, image) if image_reader else image.pixels)


# One pair is described again for every change of its method.
@cached(LRUCache(8), lambda _, image: image.pixel_hash, threading.Lock())
def _read_pixels(image_reader: ImageReader, image: QueryImage) -> Pixels:
    assert image.path
    return image_reader(image.path, WORKING_SIZE_PX).pixels


@cache_per_context
def _get_described_mask(context: SearchContext, descriptor_key: str) -> Mask:
    described_ids = context.reader.index.descriptors.list_image_ids(descriptor_key)
    return np.isin(context.snapshot.image_ids, described_ids, kind="table")


@cache_per_context
def _create_candidate_set(context: SearchContext, descriptor_keys: frozenset[str]) -> CandidateSet:
    is_described = np.all([_get_described_mask(context, key) for key in descriptor_keys], axis=0)
    return CandidateSet(context.reader, context.snapshot, np.flatnonzero(is_described))
