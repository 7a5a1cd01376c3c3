"""Classification of groups, with worker processes that compute the missing verdicts."""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from contextlib import closing
from functools import partial

import numpy as np

from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.core.typing import Array, ImageId
from wwbrowser.descriptors.tiny_image import TinyImage
from wwbrowser.duplicates import reasons
from wwbrowser.duplicates.attachments import DirectoryReader
from wwbrowser.duplicates.classification import Classification, Classifier
from wwbrowser.duplicates.groups import Duplicates
from wwbrowser.duplicates.retention_policy import sort_files_by_retention_priority
from wwbrowser.duplicates.scope import UNLIMITED_SCOPE, DuplicateScope
from wwbrowser.indexing.workers.local import LocalWorkers, wait_for_any_future
from wwbrowser.search.context import SearchContext

type Group = tuple[ImageId, ...]
"""In the order of `sort_rows_by_quality`."""

_FIRST_PAGE_SIZE = 200
_PAIRS_PER_JOB = 6
_MAX_PIXELS_IN_FLIGHT = 200_000_000  # verification needs about 15 bytes per pixel of a pair
_VERDICTS_PER_WRITE = 64


class Verifier:
    def __init__(
        self, context: SearchContext, removed_ids: Collection[ImageId] = (), scope: DuplicateScope = UNLIMITED_SCOPE
    ) -> None:
        self._context, self._removed_ids, self._scope = context, removed_ids, scope
        self._verdicts = context.reader.index.verdicts.read_verdicts()
        self._unsaved_verdicts: reasons.Verdicts = {}
        self._directory_reader = DirectoryReader(context.snapshot.roots, context.user_data)
        self._classifiers: dict[Group, Callable[[], Classification]] = {}
        self._results: dict[Group, Classification] = {}

    def classify_groups(
        self, groups: Sequence[Group], on_first_page: Callable[[Duplicates], None] | None = None
    ) -> Duplicates:
        """Classify `groups` by the known verdicts. A large first call passes its first page to `on_first_page`."""
        # Classifying a group inspects its files, which takes seconds for thousands of groups.
        if on_first_page and len(groups) > _FIRST_PAGE_SIZE and not self._results:
            on_first_page(self.classify_groups(groups[:_FIRST_PAGE_SIZE]))
        self._add_groups([group for group in groups if group not in self._results])
        return Duplicates([self._results[group].files for group in groups], len(self._context.snapshot))

    def verify_groups(self, groups: Sequence[Group], task: TaskContext, on_change: Callable[[], object]) -> None:
        """Verify `groups` in order. `on_change` is called whenever the result of `classify_groups` may have changed."""
        self.classify_groups(groups)
        queue = deque(group for group in groups if self._results[group].open_pairs)
        if not queue:
            return
        from wwbrowser.duplicates.file_verification import verify_pairs

        total, done = len(queue), 0
        running: dict[Future[reasons.Verdicts], Group] = {}
        crashed: set[Group] = set()
        with closing(LocalWorkers(total)) as workers:
            try:
                while queue or running:
                    task.report_progress(Stage.VERIFYING_FILES, done, total)
                    while queue and self._can_run_together([*running.values(), queue[0]], crashed, workers.count):
                        group = queue.popleft()
                        pairs = self._results[group].open_pairs[: 1 if group in crashed else _PAIRS_PER_JOB]
                        running[workers.submit(verify_pairs, pairs)] = group
                    for future in wait_for_any_future(running, workers):
                        group = running.pop(future)
                        try:
                            self._add_verdicts(future.result())
                        except workers.worker_errors:
                            # A crash fails every running job, so it is attributed to a pair only if that ran alone.
                            if group in crashed:
                                retained, candidate = self._results[group].open_pairs[0]
                                self._add_verdicts({(retained.file_hash, candidate.file_hash): reasons.UNREADABLE})
                            crashed.add(group)
                        self._results[group] = self._classifiers[group]()
                        if self._results[group].open_pairs:
                            queue.appendleft(group)
                        else:
                            done += 1
                        on_change()
            finally:
                self._save_verdicts()

    def _add_groups(self, groups: Sequence[Group]) -> None:
        snapshot = self._context.snapshot
        images = {group: [snapshot.get_record(row) for row in snapshot.find_rows(group).tolist()] for group in groups}
        non_identical_ids = [
            i for group in groups if len({image.file_hash for image in images[group]}) > 1 for i in group
        ]
        tiny_images: dict[int, Array] = {}
        if non_identical_ids:
            descriptors = self._context.reader.read_descriptor_stack(TinyImage(), np.array(non_identical_ids))
            tiny_images = dict(zip(non_identical_ids, descriptors[:, 0].astype(np.int16), strict=True))
        classify_files = Classifier(self._verdicts, tiny_images, self._removed_ids).classify_files
        for group in groups:
            directory = self._scope.find_reference_directory(snapshot, snapshot.find_rows(group).tolist())
            self._classifiers[group] = partial(
                classify_files, sort_files_by_retention_priority(images[group], self._directory_reader, directory)
            )
            self._results[group] = self._classifiers[group]()

    def _can_run_together(self, groups: list[Group], crashed: set[Group], worker_count: int) -> bool:
        snapshot = self._context.snapshot
        first_rows = snapshot.find_rows([group[0] for group in groups])
        pixel_count = 2 * (snapshot.widths[first_rows] * snapshot.heights[first_rows]).sum()
        is_within_limits = len(groups) <= 2 * worker_count and pixel_count <= _MAX_PIXELS_IN_FLIGHT
        return len(groups) == 1 or (is_within_limits and crashed.isdisjoint(groups))

    def _add_verdicts(self, verdicts: reasons.Verdicts) -> None:
        self._verdicts.update(verdicts)
        self._unsaved_verdicts |= {pair: reason for pair, reason in verdicts.items() if reason != reasons.UNREADABLE}
        if len(self._unsaved_verdicts) >= _VERDICTS_PER_WRITE:
            self._save_verdicts()

    def _save_verdicts(self) -> None:
        if self._unsaved_verdicts:
            self._context.reader.index.verdicts.write_verdicts(self._unsaved_verdicts)
            self._unsaved_verdicts = {}
