"""A progress bar with a label for the stage and the estimated remaining time."""

import time
from collections import deque

from PySide6.QtWidgets import QFrame, QProgressBar

from wwbrowser.core.tasks import Progress, Stage
from wwbrowser.gui.widgets.labels import ElidedLabel
from wwbrowser.gui.widgets.layouts import create_hbox


class ProgressIndicator(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.label, self._bar = ElidedLabel(role="muted", elide_right=True), QProgressBar(textVisible=False)
        self._bar.setFixedWidth(130)
        self._samples: deque[tuple[float, Progress]] = deque(maxlen=150)
        self.setLayout(create_hbox(self._bar, self.label, spacing=10))
        self.show_progress(None)

    def show_progress(self, progress: Progress | None, idle_text: str = "") -> None:
        self._bar.setVisible(progress is not None)
        if progress is None:
            self._samples.clear()
            self.label.setText(idle_text)
            return
        self._bar.setRange(0, 1000 if progress.total else 0)
        self._bar.setValue(1000 * progress.done // (progress.total or 1))
        indeterminate_text = f": {progress.done:,}" if progress.done else "…"
        count_text = f" {progress.done:,} of {progress.total:,}" if progress.total else indeterminate_text
        unit = " MB" if progress.stage is Stage.DOWNLOADING else ""
        self.label.setText(progress.stage + count_text + unit + self._estimate_remaining_time(progress))

    def _estimate_remaining_time(self, progress: Progress) -> str:
        """Record `progress`, and extrapolate the recent rate. Return "" until there is measurable progress."""
        last = self._samples[-1][1] if self._samples else progress
        if (last.stage, last.total) != (progress.stage, progress.total) or not 0 < last.done <= progress.done:
            self._samples.clear()
        self._samples.append((time.monotonic(), progress))
        started_at, first = self._samples[0]
        elapsed_s, done_count = time.monotonic() - started_at, progress.done - first.done
        if elapsed_s < 0.5 or not done_count or not progress.total:
            return ""
        remaining_s = elapsed_s / done_count * (progress.total - progress.done)
        return f" · {max(remaining_s, 1):.0f} s left" if remaining_s < 90 else f" · {remaining_s / 60:.0f} min left"
