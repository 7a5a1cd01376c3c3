"""The start page, which opens a directory, a recent directory or the sample collection."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QFrame, QPushButton

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.core.resources import get_resource_path
from wwbrowser.core.tasks import Progress
from wwbrowser.gui.controllers.action_registry import ActionRegistry
from wwbrowser.gui.widgets.buttons import create_button
from wwbrowser.gui.widgets.labels import ElidedLabel, Label, format_tooltip
from wwbrowser.gui.widgets.layouts import clear_layout, create_frame, create_hbox, create_vbox, set_properties
from wwbrowser.gui.widgets.theme import create_icon


class WelcomePage(QFrame):
    directory_selected = Signal(object)

    def __init__(self, actions: ActionRegistry) -> None:
        super().__init__()
        set_properties(self, objectName="panel")
        logo = QSvgWidget(str(get_resource_path("wwbrowser.svg")))
        logo.setFixedSize(88, 88)
        self.open_button = create_button("Open folder…", actions["open"].trigger, "primary")
        self.sample_button = create_button("Try the sample", actions["sample"].trigger)
        self.sample_button.setToolTip("300 synthetic scenes that the program paints itself")
        self.library_button = create_button("Library", actions["library"].trigger)
        self.library_button.setToolTip("Several folders, searched as one")
        for button in (self.open_button, self.library_button, self.sample_button):
            set_properties(button, minimumWidth=135, minimumHeight=38, autoDefault=True)
        headings = Label("wwbrowser", "display"), Label("Click a picture, and see the pictures like it.")
        self._status_label, self.recent_layout = Label(role="muted"), create_vbox(spacing=2)
        for label in (*headings, self._status_label):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._recent_title = set_properties(Label("Recent", "muted"), indent=10)
        buttons = create_hbox(None, self.open_button, self.library_button, self.sample_button, None, spacing=10)
        upper_items = create_hbox(None, logo, None), *headings, 18, buttons, 4, self._status_label
        card = create_frame(create_vbox(*upper_items, 22, self._recent_title, self.recent_layout))
        card.setFixedWidth(440)
        self.setLayout(create_vbox(None, create_hbox(None, card, None), 30, None))
        self.setFocusProxy(self.open_button)
        self.show_progress(None)

    def show_recent_directories(self, directories: list[Path]) -> None:
        clear_layout(self.recent_layout)
        self._recent_title.setVisible(bool(directories))
        for directory in directories[:5]:
            self.recent_layout.addWidget(self._create_recent_button(directory))

    def show_progress(self, progress: Progress | None) -> None:
        text = "Or drop a folder here. Your pictures are never changed."
        if progress is not None:
            text = f"{progress.stage}… {progress.done} of {progress.total}" if progress.total else f"{progress.stage}…"
        self._status_label.setText(text)

    def _create_recent_button(self, directory: Path) -> QPushButton:
        button = create_button("", lambda: self.directory_selected.emit(directory), "quiet")
        set_properties(button, accessibleName=sanitize_text(directory.name), toolTip=format_tooltip(directory))
        name_label = ElidedLabel(sanitize_text(directory.name or directory))
        parent_label = ElidedLabel(sanitize_text(directory.parent), "muted")
        button.setLayout(create_hbox(name_label, None, parent_label, spacing=14, margins=(36, 0, 10, 0)))
        return set_properties(button, autoDefault=True, icon=create_icon("folder"))
