"""A validity check for a scan result, at a fraction of the cost of scanning again."""

import os
import time
from pathlib import Path

# An in-place edit does not change the directory's mtime, so a scan expires after its duration / this fraction.
_SCAN_TIME_FRACTION = 0.02
# FAT has the coarsest timestamps. A directory modified this recently may change again without a new mtime.
_TIMESTAMP_RESOLUTION_S = 2.0


class ScanValidity:
    def __init__(self) -> None:
        self._started_at = self._expires_at = time.time()
        self._mtimes_ns: dict[str, int] = {}
        self._are_mtimes_reliable = True

    def add_directory(self, directory: Path, stat_result: os.stat_result) -> None:
        self._mtimes_ns[os.fspath(directory)] = stat_result.st_mtime_ns
        self._are_mtimes_reliable &= abs(time.time() - stat_result.st_mtime) > _TIMESTAMP_RESOLUTION_S

    def finish_scan(self) -> None:
        if self._are_mtimes_reliable:
            self._expires_at += (time.time() - self._started_at) / _SCAN_TIME_FRACTION

    def is_current(self) -> bool:
        """Return whether the scan has not expired, and no file has been added, removed or renamed since."""
        try:
            return self._started_at <= time.time() < self._expires_at and all(
                os.stat(directory).st_mtime_ns == mtime_ns  # noqa: PTH116
                for directory, mtime_ns in self._mtimes_ns.items()
            )
        except OSError:
            return False
