"""Change detection for the open directories, by file system events and by polling."""

import errno
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from watchdog import events
from watchdog.observers import Observer

from wwbrowser.imaging.decoders.registry import has_image_suffix
from wwbrowser.imaging.metadata.details import SIDECAR_SUFFIX

_DIRECTORY_EVENTS = [events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent]
_FILE_EVENTS = [events.FileCreatedEvent, events.FileDeletedEvent, events.FileModifiedEvent, events.FileMovedEvent]
_DEBOUNCE_MS = 250
_MIN_POLL_INTERVAL_S = 2.0
_POLL_DUTY_CYCLE = 0.01


class DirectoryWatcher(QObject):
    """A source of rescan requests. It also polls: network shares, symlinks and remounted drives send no events."""

    rescan_due = Signal()
    files_changed = Signal(object)
    """The argument is the set of the directories in which only files have changed."""
    _filesystem_changed = Signal(object)

    def __init__(self, parent: QObject, get_directories: Callable[[], Iterable[Path]]) -> None:
        super().__init__(parent)
        self._get_directories, self._is_watch_limit_reached = get_directories, False
        self._observer = Observer()
        self._observer.start()
        self._poll_timer = QTimer(self, singleShot=True)
        self._debounce_timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._changed_directories: set[Path | None] = set()
        """None stands for a change to the directories themselves."""
        self._poll_timer.timeout.connect(self.rescan_due)
        self._debounce_timer.timeout.connect(self._report_changes)
        self._filesystem_changed.connect(self._on_filesystem_changed)

    def ensure_watching(self) -> None:
        """Register the watches unless they are active. This walks the directory, so call it off the main thread."""
        directories = set(map(str, self._get_directories()))
        for emitter in list(self._observer.emitters):
            if emitter.is_alive() and emitter.watch.path in directories:
                directories.remove(emitter.watch.path)
            else:
                self._observer.unschedule(emitter.watch)
        for directory in () if self._is_watch_limit_reached else directories:
            try:
                events = [*_DIRECTORY_EVENTS, *_FILE_EVENTS]
                self._observer.schedule(self, directory, recursive=True, event_filter=events)  # type: ignore[arg-type]
            except OSError as error:
                # Fall back to polling. A retry would again exhaust the inotify watches that other programs need.
                self._is_watch_limit_reached |= error.errno in (errno.ENOSPC, errno.EMFILE)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        """Handle an event. watchdog calls this on its own thread."""
        paths = [os.fsdecode(path) for path in (event.src_path, event.dest_path) if path]
        if event.is_directory:
            self._filesystem_changed.emit({None})
        elif any(has_image_suffix(path) or path.lower().endswith(SIDECAR_SUFFIX) for path in paths):
            self._filesystem_changed.emit({Path(path).parent for path in paths})

    def schedule_poll(self, scan_duration_s: float) -> None:
        self._poll_timer.start(int(1000 * max(_MIN_POLL_INTERVAL_S, scan_duration_s / _POLL_DUTY_CYCLE)))

    def stop(self) -> None:
        self.blockSignals(True)
        self._observer.stop()
        self._observer.join(0.5)

    def _on_filesystem_changed(self, directories: set[Path | None]) -> None:
        self._changed_directories |= directories
        if not self._debounce_timer.isActive():
            self._debounce_timer.start()

    def _report_changes(self) -> None:
        directories, self._changed_directories = self._changed_directories, set()
        if None in directories:
            self.rescan_due.emit()
        else:
            self.files_changed.emit(directories)
