"""The lifecycle of one open index: updates, prerequisites, retries and recovery."""

import json
import logging
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from wwbrowser.catalog.user_data import Kind, UserData
from wwbrowser.core.config import Config
from wwbrowser.core.errors import CorruptIndexError, DirectoryError, StaleSnapshotError, StorageError
from wwbrowser.core.tasks import SILENT_TASK, Progress, Stage, TaskContext
from wwbrowser.descriptors.base import FeatureExtractor
from wwbrowser.descriptors.registry import get_extractor_versions
from wwbrowser.imaging.preprocessing import ImageReader
from wwbrowser.imaging.reader import read_image
from wwbrowser.index.metadata_store import MetadataKey
from wwbrowser.index.reader import IndexReader
from wwbrowser.index.registry import delete_index_files, get_index_path, has_index, open_index
from wwbrowser.index.snapshot import create_empty_snapshot
from wwbrowser.indexing.graph_builder import build_graph
from wwbrowser.indexing.scan_validity import ScanValidity
from wwbrowser.indexing.scanner import ScanResult
from wwbrowser.indexing.updater import UpdateReport, get_report_if_current, update_directories, update_index
from wwbrowser.search.context import SearchContext
from wwbrowser.services.catalog_reader import CatalogReader
from wwbrowser.services.library import CollectionSource, resolve_roots
from wwbrowser.services.requirements import Requirements

_SILENT_SCAN_S = 0.5


class IndexService:
    """Thread-safe. `run_operation` is the one place where an operation is prepared, retried and recovered."""

    config: ClassVar[Config] = Config()

    def __init__(self, source: CollectionSource, image_reader: ImageReader = read_image) -> None:
        self.roots = resolve_roots(source)
        """Those of the library change with the catalog."""
        self.read_image = image_reader
        self.notice: str | None = None
        """Set once a corrupt index has been replaced."""
        self.on_rebuilt: Callable[[], object] = lambda: None
        """Called, on any thread, after the index has been replaced. All image ids are then invalid."""
        self._validity, self._lock = ScanValidity(), threading.RLock()
        self._catalog_reader = CatalogReader()
        # A directory that has an index may only be offline.
        for directory in () if self.roots.is_library or get_index_path(self.roots).exists() else self.roots.directories:
            if not directory.is_dir() and not has_index(directory):
                raise DirectoryError(f"{directory} {'is not a folder' if directory.exists() else 'does not exist'}")
        try:
            self.context = self._open_context()
            """The most recently loaded state, which `refresh_context` replaces."""
        except CorruptIndexError:
            self._replace_corrupt_index()

    def close(self) -> None:
        self.context.reader.index.close()
        with self._lock:
            self._catalog_reader.close()

    def run_operation[T](
        self,
        operation: Callable[[SearchContext], T],
        task: TaskContext = SILENT_TASK,
        requirements: Requirements | None = None,
    ) -> T:
        """Call `operation`, again if its snapshot proves stale, and once more on a new index if this one is corrupt.

        With `requirements`, the index is first brought up to date; without, the operation gets `context` as it is.
        """
        has_rebuilt = is_stale = False
        while True:
            context = self.context
            try:
                if is_stale:
                    context = self.refresh_context()
                return operation(self._meet_requirements(requirements, task) if requirements else context)
            except StaleSnapshotError:
                if is_stale and context.reader.index.metadata.get_revision() == context.snapshot.revision:
                    raise
                is_stale = True
            except CorruptIndexError:
                if has_rebuilt:
                    raise
                has_rebuilt = True
                with self._lock:
                    if self.context.reader is context.reader:
                        self.close()
                        self._replace_corrupt_index()
            except StorageError:
                with self._lock:
                    # Otherwise another thread closed the index in order to replace it.
                    if self.context.reader is context.reader:
                        raise

    def refresh_context(self) -> SearchContext:
        with self._lock:
            reader, snapshot = self.context.reader, self.context.snapshot
            graph_version, user_data = reader.index.graphs.get_version(), self._catalog_reader.load_user_data()
            if self.roots.is_library:
                self._follow_library(user_data)
            if reader.index.metadata.get_revision() != snapshot.revision:
                snapshot = reader.index.snapshots.load_snapshot()
            if snapshot is not self.context.snapshot or graph_version != self.context.graph_version:
                self.context = SearchContext(reader, snapshot, graph_version, user_data=user_data)
            elif user_data is not self.context.user_data:
                self.context = replace(self.context, user_data=user_data)
            return self.context

    def load_context(self) -> SearchContext:
        """Return the current state of the index, without scanning the directory."""
        return self.run_operation(lambda _: self.refresh_context())

    def expire_scan(self) -> None:
        """Make the next operation with requirements scan, and link the user's data to the files again."""
        self._validity = ScanValidity()

    def count_images(self) -> int:
        return self.run_operation(lambda context: context.reader.index.images.count_images())

    def check_integrity(self) -> None:
        """Read the whole index, and replace it if it is corrupt."""
        self.run_operation(lambda context: context.reader.index.check_integrity())

    def update_index(
        self, requirements: Requirements, task: TaskContext, scheduler: str | None = None, *, retry: bool = True
    ) -> UpdateReport:
        """Scan the directory, and compute what `requirements` lacks. See `update_index` for the other parameters."""

        def update_all(_context: SearchContext) -> UpdateReport:
            report = self._update_index(requirements.extractors, task, scheduler, retry=retry)
            self.build_graphs(self.context, requirements, task)
            return report

        return self.run_operation(update_all)

    def update_directories(
        self, requirements: Requirements, task: TaskContext, directories: Collection[Path]
    ) -> UpdateReport | None:
        """Update the files directly in `directories`. Return None, with nothing done, if a full scan is needed."""

        def update_files(context: SearchContext) -> UpdateReport | None:
            paths = [path for path in map(self.roots.find_relative_path, directories) if path is not None]
            if report := update_directories(
                context.reader.index, self.roots, requirements.extractors, self.config, task, paths
            ):
                self._finish_scan(report)
            return report

        return self.run_operation(update_files)

    def accept_scan(self, scan: ScanResult, requirements: Requirements) -> UpdateReport | None:
        """Return an empty report if `scan` shows that no update is needed."""
        report = get_report_if_current(self.context.reader.index, self.roots, requirements.extractors, scan)
        if report:
            self._finish_scan(report)
        return report

    def build_graphs(self, context: SearchContext, requirements: Requirements, task: TaskContext) -> SearchContext:
        """Return a context with the same snapshot as `context`, and with the required graphs complete."""
        missing = {
            method: candidates
            for methods in requirements.graph_methods
            if len(candidates := context.get_candidates(methods))
            for method in methods.methods
            if method.embedder and not candidates.has_complete_graph(method)
        }
        for method, candidates in missing.items():
            build_graph(candidates, method, task)
        if not missing:
            return context
        latest = self.refresh_context()
        return (
            latest
            if latest.snapshot is context.snapshot
            else SearchContext(context.reader, context.snapshot, user_data=context.user_data)
        )

    def _meet_requirements(self, requirements: Requirements, task: TaskContext) -> SearchContext:
        context, started_at = self.refresh_context(), time.monotonic()

        def forward_unless_short_scan(progress: Progress) -> None:
            if progress.stage != Stage.SCANNING or time.monotonic() - started_at > _SILENT_SCAN_S:
                task.forward_progress(progress)

        is_incomplete = context.reader.index.metadata.get_value(MetadataKey.IS_UPDATE_INCOMPLETE)
        if is_incomplete or not (context.is_fully_described(requirements.extractors) and self._validity.is_current()):
            report = self._update_index(requirements.extractors, replace(task, on_progress=forward_unless_short_scan))
            context = self.context
            missing = [e.spec for e in requirements.extractors if report.offline and not context.count_described(e)]
            if missing:
                raise DirectoryError(f"{report.offline[0]} is offline, and {min(missing)} has not been computed for it")
        return self.build_graphs(context, requirements, task)

    def _update_index(
        self,
        extractors: Collection[FeatureExtractor],
        task: TaskContext,
        scheduler: str | None = None,
        *,
        retry: bool = True,
    ) -> UpdateReport:
        # The refresh also follows the library's roots.
        index, versions = self.refresh_context().reader.index, get_extractor_versions()
        report = update_index(index, self.roots, extractors, self.config, task, scheduler, retry=retry)
        if not report.offline and index.metadata.get_value(MetadataKey.EXTRACTOR_VERSIONS) != json.dumps(versions):
            index.descriptors.remove_obsolete_versions(versions)
            index.metadata.set_value(MetadataKey.EXTRACTOR_VERSIONS, json.dumps(versions))
        self._finish_scan(report)
        return report

    def _finish_scan(self, report: UpdateReport) -> None:
        if len((context := self.refresh_context()).snapshot) >= self.config.min_snapshot_cache_count:
            context.reader.index.snapshots.save_snapshot(context.snapshot)
        with self._lock:
            self._catalog_reader.relink_entries(self.refresh_context().snapshot)
            self.refresh_context()
            self._validity = report.validity

    def _follow_library(self, user_data: UserData) -> None:
        index = self.context.reader.index
        roots = stored = index.metadata.get_roots() or self.roots
        if not user_data.error:
            roots = stored.replace_directories(user_data.list_directories(Kind.LIBRARY_DIRECTORY))
        if roots != stored:
            index.images.change_roots(roots)
            index.erase_deleted_data()
        if roots != self.roots:
            self.roots, self._validity = roots, ScanValidity()

    def _open_context(self) -> SearchContext:
        reader = IndexReader(open_index(self.roots), self.config, self.read_image)
        return SearchContext(reader, create_empty_snapshot(self.roots))

    def _replace_corrupt_index(self) -> None:
        delete_index_files(get_index_path(self.roots))
        self.context, self._validity = self._open_context(), ScanValidity()
        self.notice = f"The index of {self.roots} was damaged, and is built anew"
        logging.getLogger("wwbrowser").warning(self.notice)
        self.on_rebuilt()
