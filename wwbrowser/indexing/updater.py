"""Synchronization of an index with its roots: scan, plan, extract, write."""

import time
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial, reduce
from pathlib import Path

import numpy as np

from wwbrowser.core.config import Config
from wwbrowser.core.roots import Roots
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.descriptors.base import FeatureExtractor
from wwbrowser.descriptors.registry import DEFAULT_EXTRACTORS
from wwbrowser.imaging.decoders.registry import has_image_suffix, list_installed_decoders
from wwbrowser.index.file_records import DirectoryStates, FileRecord, IndexedFile, MatchedFile
from wwbrowser.index.index import Index
from wwbrowser.index.metadata_store import MetadataKey
from wwbrowser.index.registry import erase_removed_images
from wwbrowser.indexing.adoption import adopt_images
from wwbrowser.indexing.extractor import BatchExtractor
from wwbrowser.indexing.job_scheduler import dispatch_jobs
from wwbrowser.indexing.planner import ExtractionJob, UpdatePlan, find_ancestor, find_offline_paths, plan_update
from wwbrowser.indexing.scan_validity import ScanValidity
from wwbrowser.indexing.scanner import ScanResult, scan_directories, scan_roots
from wwbrowser.indexing.workers.dask import ClusterWorkers
from wwbrowser.indexing.workers.local import LocalWorkers, Workers

_WRITE_INTERVAL_S = 0.25


@dataclass(frozen=True)
class UpdateReport:
    """The numbers of images that one update changed, and what it could not read."""

    added: int
    changed: int
    removed: int
    moved: int
    skipped: list[tuple[Path, str]]
    """Every file and directory that is currently unreadable, with the reason."""
    offline: list[Path]
    """The unreachable directories and files, whose images stay indexed."""
    validity: ScanValidity = field(compare=False, repr=False)


def update_index(
    index: Index,
    roots: Roots,
    extractors: Iterable[FeatureExtractor],
    config: Config,
    task: TaskContext,
    scheduler: str | None = None,
    *,
    retry: bool = True,
) -> UpdateReport:
    """Give every image file a descriptor of each extractor. An interruption loses at most a fraction of a second.

    `scheduler` is the address of a Dask scheduler. With `retry`, files that failed transiently are read again.
    """
    images, metadata, extractors = index.images, index.metadata, _add_default_extractors(extractors)
    # Read before the scan, so that images which another process adds meanwhile do not appear deleted.
    max_image_id = images.get_max_image_id()
    scan = scan_roots(roots, task, read_known_states(index, extractors))
    if report := get_report_if_current(index, roots, extractors, scan):
        return report
    if metadata.get_value(MetadataKey.DECODERS) != (decoders := _format_decoders()):
        images.remove_images([], list(images.read_failed_files()))
        metadata.set_value(MetadataKey.DECODERS, decoders)
    inodes, update = images.read_directory_inodes(), _Update(index, roots, extractors, config, task, scheduler, retry)
    directories = scan.list_changed_directories() if scan.known_states else None
    counts, offline, is_complete = update.apply_scan(scan, find_offline_paths(scan, inodes), max_image_id, directories)
    offline_inodes = {path: inode for path, inode in inodes.items() if find_ancestor(path, offline) is not None}
    if (new_inodes := scan.directory_inodes | offline_inodes) != inodes:
        images.write_directory_inodes(new_inodes)
    update.finish_update(scan, is_complete=is_complete and not offline)
    return _create_report(index, scan, roots, counts, offline)


def update_directories(
    index: Index,
    roots: Roots,
    extractors: Iterable[FeatureExtractor],
    config: Config,
    task: TaskContext,
    directories: Iterable[str],
) -> UpdateReport | None:
    """Update only the files directly in `directories`, or return None if it takes `update_index` to tell what changed.

    A directory that no scan has listed, such as a hidden one, is ignored.
    """
    max_image_id, inodes = index.images.get_max_image_id(), index.images.read_directory_inodes()
    listed = sorted(inodes.keys() & directories)
    scan = scan_directories(
        roots, listed, task, read_known_states(index, extractors := _add_default_extractors(extractors))
    )
    if scan is None or find_offline_paths(scan, inodes) or index.metadata.get_value(MetadataKey.IS_UPDATE_INCOMPLETE):
        return None
    update = _Update(index, roots, extractors, config, task, None, retry=False)
    counts, _, is_complete = update.apply_scan(scan, set(), max_image_id, scan.list_changed_directories())
    update.finish_update(scan, is_complete=is_complete and bool(scan.known_states))
    return _create_report(index, scan, roots, counts, ())


@dataclass(frozen=True)
class _Update:
    index: Index
    roots: Roots
    extractors: tuple[FeatureExtractor, ...]
    config: Config
    task: TaskContext
    scheduler: str | None
    retry: bool

    def apply_scan(
        self, scan: ScanResult, offline: set[str], max_image_id: int, directories: list[str] | None
    ) -> tuple[Counter[str], set[str], bool]:
        """Return the changes, those of `offline` that have images, and whether every planned file was read.

        `directories` are those that `scan` is limited to.
        """
        index, roots, images, keys = self.index, self.roots, self.index.images, {item.key for item in self.extractors}

        included = set(directories or ())

        def make_plan() -> tuple[dict[str, IndexedFile], UpdatePlan]:
            files, failures = images.read_indexed_files(directories), images.read_failed_files()
            files = {path: file for path, file in files.items() if file.image_id <= max_image_id or path in scan.files}
            list_described = index.descriptors.list_image_ids
            if directories is not None:
                failures = {path: item for path, item in failures.items() if path.rpartition("/")[0] in included}
                list_described = partial(
                    index.descriptors.select_described, image_ids=[file.image_id for file in files.values()]
                )
            complete_ids = set(reduce(partial(np.intersect1d, assume_unique=True), map(list_described, keys)).tolist())
            return files, plan_update(scan, offline, files, failures, complete_ids, time.time() if self.retry else -1)

        indexed, plan = make_plan()
        if counts := adopt_images(index, roots, plan.jobs, indexed, keys, self.task):
            indexed, plan = make_plan()
        if plan.matched_files:
            counts += images.write_records(plan.matched_files)
        if plan.jobs:
            batch_extractor = BatchExtractor(roots, self.extractors, self.config.decode_timeout_s)
            with closing(_open_workers(batch_extractor, plan, self.scheduler, self.config)) as workers:
                index.metadata.set_value(MetadataKey.IS_UPDATE_INCOMPLETE, True)
                counts += _run_jobs(index, batch_extractor, plan, workers, self.task)
        if plan.deleted_ids or plan.deleted_failures:
            counts["removed"] += images.remove_images(list(plan.deleted_ids), plan.deleted_failures)
        if counts["removed"] or counts["changed"]:
            deleted_paths = (path for path, file in indexed.items() if file.image_id in plan.deleted_ids)
            erase_removed_images(index, roots, deleted_paths)
        moved_ids = {file.image_id for file in plan.matched_files}
        missing_paths = (path for path in indexed.keys() - scan.files.keys() if indexed[path].image_id not in moved_ids)
        used_offline = {ancestor for path in missing_paths if (ancestor := find_ancestor(path, offline)) is not None}
        return counts, used_offline, counts["read"] == len(plan.jobs)

    def finish_update(self, scan: ScanResult, *, is_complete: bool) -> None:
        """Store the directories' states if nothing is left to do, so that later updates can skip the unchanged ones."""
        images, metadata = self.index.images, self.index.metadata
        metadata.set_value(MetadataKey.IS_UPDATE_INCOMPLETE, False)
        failures, file_count = (
            images.read_failed_files(),
            sum(state.file_count for state in scan.directory_states.values()),
        )
        if (
            is_complete
            and not images.has_outdated_images()
            and all(failure.retry_at is None for failure in failures.values())
            and images.count_images() + len(failures) == file_count
        ):
            metadata.write_directory_states(
                (item.key for item in self.extractors), _format_decoders(), scan.directory_states
            )


def read_known_states(index: Index, extractors: Iterable[FeatureExtractor]) -> DirectoryStates:
    keys = (extractor.key for extractor in _add_default_extractors(extractors))
    return index.metadata.read_directory_states(keys, _format_decoders())


def get_report_if_current(
    index: Index, roots: Roots, extractors: Iterable[FeatureExtractor], scan: ScanResult
) -> UpdateReport | None:
    """Return an empty report if neither the files nor the index have changed since the last complete update."""
    is_current = scan.directory_states and scan.directory_states == read_known_states(index, extractors)
    return _create_report(index, scan, roots, Counter(), ()) if is_current else None


def _add_default_extractors(extractors: Iterable[FeatureExtractor]) -> tuple[FeatureExtractor, ...]:
    return tuple({extractor.key: extractor for extractor in (*extractors, *DEFAULT_EXTRACTORS)}.values())


def _format_decoders() -> str:
    return " ".join(list_installed_decoders())


def _create_report(
    index: Index, scan: ScanResult, roots: Roots, counts: Counter[str], offline: Collection[str]
) -> UpdateReport:
    failures = {path: failure.reason for path, failure in index.images.read_failed_files().items()}
    for path, reason in scan.unreachable_paths.items():
        if not roots.is_root_name(path) and (has_image_suffix(path) or not (roots / path).is_symlink()):
            failures[path] = reason
    return UpdateReport(
        added=counts["added"],
        changed=counts["changed"],
        removed=counts["removed"],
        moved=counts["moved"],
        skipped=[(roots / path, reason) for path, reason in sorted(failures.items())],
        offline=[roots / path for path in sorted(offline)],
        validity=scan.validity,
    )


def _open_workers(batch_extractor: BatchExtractor, plan: UpdatePlan, scheduler: str | None, config: Config) -> Workers:
    if scheduler:
        return ClusterWorkers(scheduler, batch_extractor.roots.directories, config.cluster_timeout_s)
    if any(job.needs_models for job in plan.jobs):
        for extractor in batch_extractor.extractors:
            extractor.check_dependencies()
    return LocalWorkers(min([len(plan.jobs), *(e.max_workers for e in batch_extractor.extractors if e.max_workers)]))


def _run_jobs(
    index: Index, extractor: BatchExtractor, plan: UpdatePlan, workers: Workers, task: TaskContext
) -> Counter[str]:
    """Run the plan's jobs, write their records, and count the changes and the files "read"."""
    counts: Counter[str] = Counter()
    unwritten: list[FileRecord] = []
    matched_ids = {file.image_id for file in plan.matched_files}
    sidecars = {job.path: job.sidecars for job in plan.jobs if job.ids_by_file_hash or job.outdated}
    jobs, done_count, written_at = plan.jobs, 0, 0.0
    while jobs:
        retry_jobs: list[ExtractionJob] = []
        for records, completed_count in dispatch_jobs(extractor, jobs, workers):
            for record in records:
                if isinstance(record, MatchedFile):
                    if record.image_id in matched_ids:
                        # A second copy of a moved file is a new image.
                        retry_jobs.append(ExtractionJob(record.path, record.stat, sidecars=sidecars[record.path]))
                        completed_count -= 1
                        continue
                    matched_ids.add(record.image_id)
                    plan.deleted_ids.discard(record.image_id)
                unwritten.append(record)
                counts["read"] += 1
            done_count += completed_count
            if unwritten and (done_count == len(plan.jobs) or time.monotonic() - written_at > _WRITE_INTERVAL_S):
                counts += index.images.write_records(unwritten)
                unwritten, written_at = [], time.monotonic()
            task.report_progress(Stage.EXTRACTING, done_count, len(plan.jobs))
        jobs = retry_jobs
    return counts
