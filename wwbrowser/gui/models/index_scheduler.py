"""The background work on an open collection: update its index, then build its graphs and its map.

A neural network is about fifty times as slow as the other extractors, so it runs in a pass of its own, after all
thumbnails are there and beside later scans.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path

from psygnal import Signal

from wwbrowser.core.tasks import Progress, Stage, TaskContext
from wwbrowser.core.throttle import Throttle
from wwbrowser.descriptors.registry import DEFAULT_METHOD, PALETTE_METHOD
from wwbrowser.descriptors.weighted_methods import WeightedMethods, parse_methods
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.layout.map import MapLayout
from wwbrowser.search.context import SearchContext
from wwbrowser.search.query import Query
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.indexes import UpdateReport
from wwbrowser.services.requirements import Requirements, get_method_requirements, get_query_requirements

# Polls are too frequent to start workers for an unreadable file each time.
_RETRY_INTERVAL_S = 60


class UpdateState(Enum):
    IDLE = auto()
    UPDATING = auto()
    RESCAN_PENDING = auto()
    """Updating, with a change reported since the scan began."""
    STOPPED = auto()


class IndexScheduler:
    context_changed = Signal()
    """The service has a newer snapshot or graph, so searches should be repeated."""
    changed = Signal()
    """`progress`, `report` or `state` is different."""
    layout_changed = Signal()
    scan_finished = Signal(float)
    """The argument is the duration of the scan, in seconds."""

    def __init__(
        self,
        service: CollectionService,
        tasks: TaskGroup,
        methods: WeightedMethods,
        layout_name: str,
        before_scan: Callable[[], object],
    ) -> None:
        """`before_scan` runs on the background thread."""
        self.methods, self.layout_name, self.state = methods, layout_name, UpdateState.IDLE
        self.progress: Progress | None = None
        self.report: UpdateReport | None = None
        self.layout_map: MapLayout | None = None
        self._service, self._tasks, self._before_scan = service, tasks, before_scan
        self._requirements = _get_base_requirements(methods)
        self._published_context: SearchContext | None = None
        self._mapped_revision: int | None = None
        self._model_pass_key: object = None
        """Identifies the files that the last model pass covered, so that one it cannot read does not repeat it."""
        self._pending_directories: set[Path] | None = set()
        """Where the next update has to look; None for everywhere."""
        self._next_retry_at = self._scan_duration_s = 0.0
        self._update_runner, self._model_runner = (
            tasks.create_runner(self._on_error, self._set_progress) for _ in range(2)
        )
        self._map_runner = tasks.create_runner(self._on_error, self._set_map_progress)

    @property
    def is_busy(self) -> bool:
        return self._update_runner.is_busy or self._model_runner.is_busy or self._map_runner.is_busy

    @property
    def is_stopped(self) -> bool:
        return self.state is UpdateState.STOPPED

    def start(self) -> None:
        """Restart all work, with visible progress."""
        self._model_runner.cancel()
        self._map_runner.cancel()
        self._mapped_revision = self._model_pass_key = None
        self._start_update(is_rescan=False)

    def set_query(self, query: Query) -> None:
        """Restart if `query` has other methods, or needs something that the running work will not provide."""
        is_same_map = query.methods == self.methods
        requirements = (
            self._requirements if is_same_map else _get_base_requirements(query.methods)
        ) | get_query_requirements(query)
        if not is_same_map or requirements != self._requirements:
            self.methods, self._requirements = query.methods, requirements
            if not is_same_map:
                self._set_layout_map(None)
            self.start()

    def set_layout_name(self, layout_name: str) -> None:
        if layout_name != self.layout_name:
            self.layout_name = layout_name
            self._set_layout_map(None)
            self.start()

    def request_rescan(self, directories: set[Path] | None = None) -> None:
        """Check for changed files, everywhere or directly in `directories`, without progress unless there are some."""
        pending = self._pending_directories
        self._pending_directories = None if directories is None or pending is None else pending | directories
        if self.state is UpdateState.IDLE:
            self._start_update(is_rescan=True)
        elif self.state is UpdateState.UPDATING:
            self.state = UpdateState.RESCAN_PENDING

    def stop(self) -> None:
        self.state = UpdateState.STOPPED
        self._model_runner.cancel()
        self._map_runner.cancel()
        self._update_runner.submit(lambda _: self._service.load_context(), self._publish_context)
        self._set_progress(None)

    def _start_update(self, *, is_rescan: bool) -> None:
        self.state = UpdateState.UPDATING
        directories, self._pending_directories = self._pending_directories, set()
        # Only a full scan finds out what is offline or unreadable.
        last_report = self.report if is_rescan and self.report and not self.report.offline else None
        if retry := not is_rescan or (not directories and time.monotonic() > self._next_retry_at):
            self._next_retry_at = time.monotonic() + _RETRY_INTERVAL_S
        service, runner, methods, layout_name = self._service, self._update_runner, self.methods, self.layout_name
        extractors, throttle = self._requirements.extractors, Throttle()
        requirements = Requirements(extractors).exclude_models()

        def update_index(task: TaskContext) -> tuple[UpdateReport, bool, bool]:
            def publish_context() -> None:
                runner.post_if_current(task, partial(self._publish_context, service.load_context()))

            def on_progress(progress: Progress) -> None:
                if progress.stage is Stage.SCANNING:
                    self._scan_duration_s = time.monotonic() - started_at
                if not (is_rescan and progress.stage is Stage.SCANNING):
                    task.forward_progress(progress)
                if progress.total:
                    throttle.call_if_due(publish_context)

            throttle.call_if_due(publish_context)
            if not is_rescan:
                if layout_map := service.load_layout(methods, layout_name):
                    runner.post_if_current(task, partial(self._set_layout_map, layout_map))
                # Before the scan, which would slow it down: the first search must not wait for either.
                service.preload_search(methods)
            service.load_context()
            self._before_scan()
            started_at = time.monotonic()
            tracked_task, report = replace(task, on_progress=on_progress), None
            if directories and last_report and not any(path.is_dir() for path, _ in last_report.skipped):
                report = service.update_directories(requirements, tracked_task, directories)
            is_full_scan = report is None
            report = report or service.update_index(requirements, tracked_task, retry=retry)
            publish_context()
            return report, service.run_operation(lambda context: context.is_fully_described(extractors)), is_full_scan

        runner.submit(update_index, lambda result: self._finish_update(*result))

    def _finish_update(self, report: UpdateReport, is_complete: bool, is_full_scan: bool) -> None:
        needs_rescan, self.state, self.report = self.state is UpdateState.RESCAN_PENDING, UpdateState.IDLE, report
        self.changed.emit()
        if is_full_scan:
            self.scan_finished.emit(self._scan_duration_s)
        if needs_rescan:
            self.request_rescan(set())
        if self._model_runner.is_busy:
            return
        snapshot, quick_requirements = self._service.context.snapshot, self._requirements.exclude_models()
        pass_key = snapshot.image_ids.max(initial=0), report.offline
        if not is_complete and quick_requirements != self._requirements and pass_key != self._model_pass_key:
            self._model_pass_key = pass_key
            self._start_model_pass()
            if self.methods in quick_requirements.graph_methods:
                self._start_mapping(self.methods, quick_requirements)
            elif self.layout_map is None:
                interim_methods = parse_methods(DEFAULT_METHOD)
                self._start_mapping(interim_methods, quick_requirements | get_method_requirements(interim_methods))
        elif snapshot.revision != self._mapped_revision:
            self._mapped_revision = snapshot.revision
            self._start_mapping(self.methods, self._requirements)

    def _start_model_pass(self) -> None:
        service, runner, requirements = self._service, self._model_runner, Requirements(self._requirements.extractors)
        throttle = Throttle()

        def run_models(task: TaskContext) -> None:
            def publish_context() -> None:
                runner.post_if_current(task, partial(self._publish_context, service.load_context()))

            def on_progress(progress: Progress) -> None:
                if progress.stage is Stage.EXTRACTING:
                    # Counted against the whole collection, so that a resumed pass does not seem to start again.
                    total = max(len(service.context.snapshot), progress.total)
                    task.report_progress(Stage.RUNNING_MODEL, total - progress.total + progress.done, total)
                    throttle.call_if_due(publish_context)

            service.update_index(requirements, replace(task, on_progress=on_progress), retry=False)

        # The rescan publishes the result, finds the files that have arrived meanwhile, and starts the mapping.
        runner.submit(run_models, lambda _: self.request_rescan())

    def _start_mapping(self, methods: WeightedMethods, requirements: Requirements) -> None:
        service, runner, layout_name = self._service, self._map_runner, self.layout_name
        needs_preview = self.layout_map is None

        def update_map(task: TaskContext) -> MapLayout:
            def publish_layout(layout_map: MapLayout) -> None:
                runner.post_if_current(task, partial(self._set_layout_map, layout_map))

            if needs_preview and (preview := service.compute_preview_layout(methods, task)):
                publish_layout(preview)
            service.run_operation(lambda context: service.build_graphs(context, requirements, task))
            runner.post_if_current(task, partial(self._publish_context, service.context))
            return service.update_layout(methods, layout_name, task, publish_layout, update_first=False)

        runner.submit(update_map, self._set_layout_map)

    def _publish_context(self, context: SearchContext) -> None:
        if context is not self._published_context:
            self._published_context = context
            self.context_changed.emit()

    def _set_layout_map(self, layout_map: MapLayout | None) -> None:
        self.layout_map = layout_map
        self.layout_changed.emit()

    def _set_progress(self, progress: Progress | None) -> None:
        if progress or not (self._model_runner.is_busy or self._map_runner.is_busy):
            self.progress = progress
            self.changed.emit()

    def _set_map_progress(self, progress: Progress | None) -> None:
        if not self._model_runner.is_busy:
            self._set_progress(progress)

    def _on_error(self, error: Exception) -> None:
        self.state = UpdateState.STOPPED
        self._update_runner.cancel()
        self._model_runner.cancel()
        self._tasks.on_error(error)


def _get_base_requirements(methods: WeightedMethods) -> Requirements:
    """Every update stores the palette descriptor, so a palette query alone must not cause a restart."""
    return get_method_requirements(methods) | Requirements(frozenset([PALETTE_METHOD]))
