"""The status bar: indexing progress, the progress and result of writes, and the count of skipped files."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from wwbrowser.core.formatting import format_count, sanitize_text
from wwbrowser.gui.controllers.action_registry import ActionRegistry
from wwbrowser.gui.models.index_scheduler import IndexScheduler
from wwbrowser.gui.widgets.buttons import create_action_button
from wwbrowser.gui.widgets.layouts import create_hbox, set_properties
from wwbrowser.gui.widgets.progress_indicator import ProgressIndicator


class StatusBar(QFrame):
    def __init__(self, scheduler: IndexScheduler, actions: ActionRegistry) -> None:
        super().__init__()
        set_properties(self, objectName="status", minimumHeight=32, maximumHeight=32)
        self._scheduler, self._actions = scheduler, actions
        self.index_progress, self.export_progress = ProgressIndicator(), ProgressIndicator()
        self.stop_button = create_action_button(actions["stop"], show_text=True)
        self.resume_button = set_properties(QToolButton(), text="Resume")
        self.resume_button.clicked.connect(scheduler.start)
        self.skipped_button = set_properties(QToolButton(), toolTip="Show the files that could not be read, and why")
        self.skipped_button.clicked.connect(actions["skipped"].trigger)
        self.undo_button = set_properties(QToolButton(), text="Undo", toolTip="Ctrl+Z", visible=False)
        self.undo_button.clicked.connect(actions["undo"].trigger)
        index_items = self.index_progress, self.stop_button, self.resume_button
        self.setLayout(
            create_hbox(
                *index_items, None, self.export_progress, self.undo_button, self.skipped_button, margins=(14, 1, 14, 1)
            )
        )
        self._clear_timer = QTimer(self, singleShot=True, interval=10_000)
        self._clear_timer.timeout.connect(lambda: self.show_result(""))
        scheduler.changed.connect(self._show_index_state)
        self._show_index_state()

    def add_control(self, control: QWidget) -> None:
        if layout := self.layout():
            layout.addWidget(control)

    def show_result(self, text: str, can_undo: bool = False) -> None:
        self.undo_button.setVisible(can_undo)
        self.export_progress.show_progress(None, sanitize_text(text))
        self._clear_timer.start()

    def _show_index_state(self) -> None:
        scheduler, report = self._scheduler, self._scheduler.report
        idle_text = "Up to date" if report else ""
        if scheduler.is_stopped:
            idle_text = "Stopped. What was read can be searched."
        elif report and report.offline:
            names = ", ".join(sanitize_text(directory.name) for directory in report.offline[:3])
            idle_text = f"Offline: {names}. Shown from the index until it is back."
        self.index_progress.show_progress(scheduler.progress, idle_text)
        self.stop_button.setVisible(scheduler.progress is not None)
        self.resume_button.setVisible(scheduler.is_stopped)
        skipped_count = len(report.skipped) if report else 0
        self.skipped_button.setText(f"{format_count(skipped_count, 'file')} skipped")
        self.skipped_button.setVisible(skipped_count > 0)
        self._actions.set_enabled(stop=scheduler.progress is not None, skipped=skipped_count > 0)
