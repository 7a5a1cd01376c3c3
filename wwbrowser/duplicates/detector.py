"""Detection of exact and near duplicates.

Images with one pixel hash count as one image. Fingerprints select a few candidate pairs for each, and thumbnails
decide the groups. The files of each group are then verified at full resolution.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from wwbrowser.core.tasks import SILENT_TASK, Stage, TaskContext
from wwbrowser.core.thread_pool import map_chunks_with_progress
from wwbrowser.core.throttle import Throttle
from wwbrowser.core.typing import Integers
from wwbrowser.duplicates.clustering import cluster_duplicates
from wwbrowser.duplicates.fingerprints import Fingerprints
from wwbrowser.duplicates.groups import Duplicates
from wwbrowser.duplicates.pair_store import Pair, PairStore, make_pair
from wwbrowser.duplicates.retention_policy import sort_rows_by_quality
from wwbrowser.duplicates.scope import UNLIMITED_SCOPE, DuplicateScope
from wwbrowser.duplicates.verifier import Group, Verifier
from wwbrowser.imaging.decoders.registry import has_raw_suffix
from wwbrowser.index.candidate_set import CandidateSet
from wwbrowser.index.file_records import CaptureTime
from wwbrowser.search.context import SearchContext

type Clusters = list[list[int]]
"""Lists of pixel hashes, each with its representative first."""

_MIN_LARGE_CLUSTER_SIZE = 4


def find_duplicates(
    context: SearchContext,
    task: TaskContext = SILENT_TASK,
    on_partial: Callable[[Duplicates], None] | None = None,
    scope: DuplicateScope = UNLIMITED_SCOPE,
) -> Duplicates:
    """Find and verify the groups among the indexed images. Only new files are searched and verified.

    `on_partial` receives the groups found so far, in which unverified files are pending.
    """
    verifier, throttle = Verifier(context, scope=scope), Throttle()

    def publish_groups(groups: list[Group]) -> None:
        if on_partial:
            on_partial(verifier.classify_groups(groups, on_first_page=on_partial))

    groups = find_groups(context, task, publish_groups if on_partial else None, scope)
    if any(file.is_pending for file in verifier.classify_groups(groups, on_first_page=on_partial).files):
        publish_groups(groups)
        verifier.verify_groups(groups, task, lambda: throttle.call_if_due(lambda: publish_groups(groups)))
    return verifier.classify_groups(groups)


def find_groups(
    context: SearchContext,
    task: TaskContext,
    on_partial: Callable[[list[Group]], None] | None = None,
    scope: DuplicateScope = UNLIMITED_SCOPE,
) -> list[Group]:
    """Return the groups of images whose thumbnails match, sorted by the path of their first image."""
    snapshot = context.snapshot
    order = sort_rows_by_quality(snapshot)
    hashes = (snapshot.file_hashes if scope.only_identical else snapshot.pixel_hashes)[order]
    unique_hashes, first_indices, counts = np.unique(hashes, return_index=True, return_counts=True)

    def expand_to_ids(clusters: Clusters) -> list[Group]:
        representatives = {pixel_hash: cluster[0] for cluster in clusters for pixel_hash in cluster}
        is_grouped = np.isin(hashes, [*representatives, *unique_hashes[counts > 1].tolist()])
        rows_by_key: dict[tuple[int, bool], list[int]] = {}
        for row, pixel_hash in zip(order[is_grouped].tolist(), hashes[is_grouped].tolist(), strict=True):
            # A camera's RAW file and its JPEG look the same, but neither can replace the other.
            key = representatives.get(pixel_hash, pixel_hash), has_raw_suffix(snapshot.paths[row])
            rows_by_key.setdefault(key, []).append(row)
        parts = (part for rows in rows_by_key.values() for part in scope.split_group(context.annotations, rows))
        return [tuple(snapshot.image_ids[rows].tolist()) for rows in sorted(parts)]

    if len(unique_hashes) < 2 or scope.only_identical:
        return expand_to_ids([])
    is_large = len(unique_hashes) >= context.reader.config.min_partial_duplicates_count
    publish = (lambda clusters: on_partial(expand_to_ids(clusters))) if on_partial and is_large else None
    return expand_to_ids(_ClusterSearch(context, order[np.sort(first_indices)], task, publish).find_clusters())


class _ClusterSearch:
    """An incremental search among `rows`, which have distinct pixel hashes and are in descending order of quality."""

    def __init__(
        self, context: SearchContext, rows: Integers, task: TaskContext, on_partial: Callable[[Clusters], None] | None
    ) -> None:
        self._images, snapshot = CandidateSet(context.reader, context.snapshot, rows), context.snapshot
        self._store = store = PairStore(context.reader.index.duplicate_pairs, self._images.pixel_hashes)
        times = zip(snapshot.capture_times[rows].tolist(), snapshot.capture_times_utc[rows].tolist(), strict=True)
        capture_times = dict(zip(snapshot.pixel_hashes[rows].tolist(), map(CaptureTime._make, times), strict=True))
        self._compute_clusters = partial(cluster_duplicates, store.candidate_pairs, store.verified_pairs, capture_times)
        self._task, self._on_partial, self._throttle, self._verified_count = task, on_partial, Throttle(), 0

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        return Fingerprints(self._images, self._task)

    def find_clusters(self) -> Clusters:
        store, all_hashes = self._store, self._images.pixel_hashes
        try:
            new_hashes = np.setdiff1d(all_hashes, store.searched_hashes)
            if len(new_hashes) >= self._images.config.min_partial_duplicates_count:
                self._add_candidate_pairs(new_hashes, all_hashes, is_fast=True)
                self._resolve_clusters()
            self._add_candidate_pairs(new_hashes, all_hashes)
            # One hash stays unsearched until the end, so that the next run resumes an interrupted loop below.
            store.searched_hashes = np.setdiff1d(all_hashes, new_hashes[:1])
            clusters = self._resolve_clusters()
            # A large cluster's members fill each other's candidate lists, so its representative searches without them.
            while len(new_hashes) or store.is_dirty:
                queries = [cluster[0] for cluster in clusters if len(cluster) >= _MIN_LARGE_CLUSTER_SIZE]
                members = np.array([pixel_hash for cluster in clusters for pixel_hash in cluster[1:]], np.int64)
                if not self._add_candidate_pairs(np.array(queries, np.int64), np.setdiff1d(all_hashes, members)):
                    break
                clusters = self._resolve_clusters()
            store.searched_hashes = all_hashes
            return clusters
        finally:
            store.save_changes()

    def _add_candidate_pairs(self, queries: Integers, targets: Integers, *, is_fast: bool = False) -> bool:
        """Search `targets` for `queries`, both pixel hashes, and return whether any pair is new."""
        hashes, known_pairs = self._images.pixel_hashes, self._store.candidate_pairs
        previous_count = len(known_pairs)
        if len(queries):
            from wwbrowser.duplicates.candidate_pairs import FAST_PASS, FULL_PASS, find_candidate_pairs

            self._publish_clusters(force=len(queries) >= self._images.config.min_partial_duplicates_count)
            indices = np.searchsorted(hashes, queries), np.searchsorted(hashes, targets)
            pairs = find_candidate_pairs(self._fingerprints, *indices, FAST_PASS if is_fast else FULL_PASS, self._task)
            known_pairs.update(make_pair(*pair) for pair in hashes[pairs].tolist())
        return len(known_pairs) > previous_count

    def _resolve_clusters(self) -> Clusters:
        while True:
            clusters, open_pairs = self._compute_clusters()
            if not open_pairs:
                return clusters
            self._verify_thumbnails(open_pairs)

    def _verify_thumbnails(self, pairs: list[Pair]) -> None:
        from wwbrowser.duplicates.thumbnail_verification import is_copy

        images, planes, previous_count = self._images, self._fingerprints.planes, self._verified_count

        def verify_chunk(chunk: slice) -> None:
            for pair in pairs[chunk]:
                indices = np.searchsorted(images.pixel_hashes, pair)
                first, second = map(images.reader.read_thumbnail, images.image_ids[indices].tolist())
                self._store.verified_pairs[pair] = is_copy(first, second, planes[indices])

        def report_progress(done: int) -> None:
            self._publish_clusters()
            self._task.report_progress(Stage.VERIFYING_THUMBNAILS, previous_count + done, previous_count + len(pairs))

        map_chunks_with_progress(verify_chunk, len(pairs), chunk_size=32, on_step=report_progress)
        self._verified_count += len(pairs)

    def _publish_clusters(self, *, force: bool = False) -> None:
        if on_partial := self._on_partial:
            self._throttle.call_if_due(lambda: on_partial(self._compute_clusters()[0]), force=force)
