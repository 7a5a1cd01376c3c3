"""Comparison of a scan with the index, which determines the files to read."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from wwbrowser.core.typing import ImageId
from wwbrowser.index.file_records import FailedFile, FileStat, IndexedFile, MatchedFile
from wwbrowser.index.snapshot import get_path_sort_key
from wwbrowser.indexing.scanner import NO_SIDECARS, ScanResult, Sidecars

# Uncompressed files often all have the same size, and each job carries a copy of its candidates.
_MAX_MOVE_CANDIDATES = 64


@dataclass(frozen=True)
class ExtractionJob:
    path: str
    stat: FileStat
    ids_by_file_hash: dict[int, ImageId] = field(default_factory=dict)
    """The indexed images that this file may be identical to. If its hash matches one, it is not decoded."""
    outdated: IndexedFile | None = None
    """This file as an earlier decoder version indexed it. It gets new descriptors only if its pixels differ."""
    is_retry: bool = False
    is_indexed: bool = False
    """Whether only the details must be read."""
    sidecars: Sidecars = NO_SIDECARS

    @property
    def needs_models(self) -> bool:
        return not (self.outdated or self.is_indexed)


@dataclass
class UpdatePlan:
    deleted_ids: set[ImageId]
    """The images whose file is missing. A job may still match one under a new path."""
    deleted_failures: list[str]
    jobs: list[ExtractionJob] = field(default_factory=list)
    matched_files: list[MatchedFile] = field(default_factory=list)
    """The files that are identified by their stat alone, such as renamed ones."""


def find_offline_paths(scan: ScanResult, indexed_inodes: Mapping[str, int]) -> set[str]:
    """Return the paths under which a missing image is unreachable rather than deleted."""
    # An empty directory with a new inode is an unmounted mount point. Without inodes, an empty root counts as one.
    inodes = {path: scan.directory_inodes[path] for path in scan.empty_directories}
    unmounted = {path for path, inode in inodes.items() if indexed_inodes.get(path) != inode or not (path or inode)}
    return unmounted | scan.unreachable_paths.keys()


def find_ancestor(path: str, ancestors: Collection[str]) -> str | None:
    """Return the nearest of `ancestors` that equals or contains `path`, or None. The root directory is ""."""
    while path and path not in ancestors:
        path = path.rpartition("/")[0]
    return path if path in ancestors else None


def plan_update(
    scan: ScanResult,
    offline_paths: Collection[str],
    indexed_files: Mapping[str, IndexedFile],
    failed_files: Mapping[str, FailedFile],
    complete_ids: Collection[int],
    max_retry_at: float,
) -> UpdatePlan:
    """Return the changes that synchronize the index with `scan`.

    `complete_ids` have every required descriptor. Transient failures that are due by `max_retry_at` are retried.
    """
    missing = {path: indexed_files[path] for path in indexed_files.keys() - scan.files.keys()}
    plan = UpdatePlan(
        {file.image_id for path, file in missing.items() if find_ancestor(path, offline_paths) is None},
        [path for path in failed_files if path not in scan.files and find_ancestor(path, offline_paths) is None],
    )
    missing_by_inode = {(f.stat.inode, f.stat.size, f.stat.mtime_ns): f for f in missing.values() if f.stat.inode}
    deleted_by_size: dict[int, list[IndexedFile]] = defaultdict(list)
    for file in missing.values():
        if file.image_id in complete_ids and file.image_id in plan.deleted_ids:
            deleted_by_size[file.stat.size].append(file)

    for path, stat in scan.files.items():
        indexed, failure = indexed_files.get(path), failed_files.get(path)
        if failure and failure.stat.matches_stat(stat):
            if failure.retry_at is not None and failure.retry_at <= max_retry_at:
                is_reusable = indexed and indexed.image_id in complete_ids and indexed.outdated_pixel_hash is None
                ids_by_file_hash = {indexed.file_hash: indexed.image_id} if indexed and is_reusable else {}
                plan.jobs.append(ExtractionJob(path, stat, ids_by_file_hash, is_retry=True))
        elif indexed and indexed.stat.matches_stat(stat):
            if indexed.image_id not in complete_ids:
                plan.jobs.append(ExtractionJob(path, stat))
            elif indexed.outdated_pixel_hash is not None:
                plan.jobs.append(ExtractionJob(path, stat, outdated=indexed))
            else:
                if stat.ctime_ns and not indexed.stat.ctime_ns:
                    plan.matched_files.append(MatchedFile(path, stat, indexed.image_id))
                if indexed.sidecar_state != scan.find_sidecars(path).state:
                    plan.jobs.append(ExtractionJob(path, stat, is_indexed=True))
        elif not indexed and (moved := missing_by_inode.pop((stat.inode, stat.size, stat.mtime_ns), None)):
            plan.matched_files.append(MatchedFile(path, stat, moved.image_id))
            plan.deleted_ids.discard(moved.image_id)
            if moved.image_id not in complete_ids or moved.sidecar_state != scan.find_sidecars(path).state:
                plan.jobs.append(ExtractionJob(path, stat, is_indexed=moved.image_id in complete_ids))
        else:
            same_size = deleted_by_size.get(stat.size, [])
            candidates = same_size if len(same_size) <= _MAX_MOVE_CANDIDATES else []
            if indexed and indexed.image_id in complete_ids:
                candidates = [*candidates, indexed]
            plan.jobs.append(ExtractionJob(path, stat, {file.file_hash: file.image_id for file in candidates}))
    if scan.sidecars:
        plan.jobs = [replace(job, sidecars=scan.find_sidecars(job.path)) for job in plan.jobs]
    # Display order, so that visible images do not shift while the others arrive.
    plan.jobs.sort(key=lambda job: get_path_sort_key(job.path))
    return plan
