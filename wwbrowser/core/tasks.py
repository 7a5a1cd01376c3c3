"""Progress reporting and cooperative cancellation of long operations."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from wwbrowser.core.errors import CancelledError


class Stage(StrEnum):
    """The phases of long operations. The values are shown to users."""

    OPENING = "Opening"
    GENERATING_SAMPLE = "Painting the sample"
    DOWNLOADING = "Downloading the model"
    """Counted in megabytes."""
    CONVERTING = "Preparing the model"
    SCANNING = "Looking for pictures"
    ADOPTING = "Reusing earlier indexes"
    EXTRACTING = "Indexing"
    RUNNING_MODEL = "Reading subjects"
    EMBEDDING = "Sorting"
    BUILDING_GRAPH = "Finding neighbours"
    PREPARING_REGIONS = "Preparing regions"
    SEARCHING = "Searching"
    MAPPING = "Mapping"
    NAMING = "Learning the names for clusters"
    FINGERPRINTING = "Taking fingerprints"
    FINDING_PAIRS = "Looking for copies"
    ALIGNING_PAIRS = "Sifting"
    VERIFYING_THUMBNAILS = "Comparing closely"
    VERIFYING_FILES = "Checking at full size"
    TRASHING = "Moving to the trash"
    MOVING = "Moving"
    UNDOING = "Undoing"
    WRITING_SIDECARS = "Writing sidecars"
    MEASURING_SHARPNESS = "Comparing the shots of bursts"
    COPYING = "Copying"
    SAVING = "Saving"
    EVALUATING = "Evaluating"
    TIMING = "Timing"


@dataclass(frozen=True)
class Progress:
    stage: Stage
    done: int = 0
    total: int = 0
    """0 if the amount of work is unknown."""


type ProgressCallback = Callable[[Progress], object]
"""Called several times a second. An exception from it aborts the operation; finished work stays stored."""


class CancellationToken:
    """A thread-safe flag that requests an operation to stop."""

    def __init__(self) -> None:
        self._event = threading.Event()

    @property
    def is_cancelled(self) -> bool:
        return self._event.is_set()

    def cancel(self) -> None:
        self._event.set()

    def raise_if_cancelled(self, wait_s: float = 0) -> None:
        """Raise CancelledError if the token is cancelled now or within `wait_s` seconds."""
        if self._event.wait(wait_s) if wait_s else self._event.is_set():
            raise CancelledError


@dataclass(frozen=True)
class TaskContext:
    """The progress callback and the cancellation token of one operation."""

    on_progress: ProgressCallback | None = None
    token: CancellationToken = field(default_factory=CancellationToken)

    def report_progress(self, stage: Stage, done: int = 0, total: int = 0) -> None:
        self.forward_progress(Progress(stage, done, total))

    def forward_progress(self, progress: Progress) -> None:
        """Check the token, then call `on_progress`. This method is itself a `ProgressCallback`."""
        self.token.raise_if_cancelled()
        if self.on_progress:
            self.on_progress(progress)

    def create_step_callback(self, stage: Stage, total: int) -> Callable[[int], object]:
        """Return a callback for the completed count that skips step 0, so that one-step work reports nothing."""
        return lambda done: self.report_progress(stage, done, total) if done else self.token.raise_if_cancelled()


SILENT_TASK = TaskContext()
