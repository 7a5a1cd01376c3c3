"""The panel with the selected image's rating, flag and tags, and with what its file says."""

from functools import partial

from PySide6.QtCore import QDateTime, QLocale, QStringListModel, Qt, QTimeZone, Signal
from PySide6.QtWidgets import QCompleter, QFrame, QScrollArea, QToolButton

from wwbrowser.core.formatting import format_count, format_file_size, sanitize_text
from wwbrowser.gui.models.organizer import Organizer
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.models.selection import Selection
from wwbrowser.gui.models.task_runner import TaskGroup
from wwbrowser.gui.query_bar.search_edit import SearchEdit
from wwbrowser.gui.widgets.buttons import create_icon_button, create_remove_button
from wwbrowser.gui.widgets.labels import ElidedLabel, Label
from wwbrowser.gui.widgets.layouts import clear_layout, create_frame, create_hbox, create_vbox, set_properties
from wwbrowser.imaging.metadata.details import MAX_RATING
from wwbrowser.services.annotation_service import PictureDetails
from wwbrowser.services.collection_service import CollectionService
from wwbrowser.services.indexes import ImageRecord, Kind

_MAX_TAG_CHIP_COUNT = 30


class DetailsPanel(QScrollArea):
    tagging_finished = Signal()

    def __init__(
        self,
        service: CollectionService,
        search: SearchController,
        selection: Selection,
        organizer: Organizer,
        tasks: TaskGroup,
    ) -> None:
        super().__init__()
        set_properties(
            self, objectName="panel", widgetResizable=True, frameShape=QFrame.Shape.NoFrame, minimumHeight=40
        )
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._service, self._search, self._selection, self._organizer = service, search, selection, organizer
        self._runner = tasks.create_runner()
        self.details: PictureDetails | None = None
        self.name_label, self.text_label = ElidedLabel(role="heading"), Label(role="muted", wrap=True)
        self.text_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text_label.setMinimumWidth(1)
        self.star_buttons = [self._create_star_button(rating) for rating in range(1, MAX_RATING + 1)]
        self.flag_buttons = {
            flag: set_properties(
                create_icon_button(icon_name, tooltip, partial(self._toggle_flag, flag)), checkable=True
            )
            for flag, icon_name, tooltip in (("pick", "flag", "Pick (P)"), ("reject", "close", "Reject (X)"))
        }
        self.tag_edit = SearchEdit("Add a tag", "Separate several with commas (T)", "tag")
        self.tag_edit.setFixedWidth(150)
        self._tag_names = QStringListModel(self)
        self.tag_edit.setCompleter(
            QCompleter(self._tag_names, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        )
        # Queued, so that a completion is inserted first.
        self.tag_edit.returnPressed.connect(self._add_tags, Qt.ConnectionType.QueuedConnection)
        self.tag_row = create_hbox(spacing=4)
        self._marks = create_frame(create_hbox(*self.star_buttons, 6, *self.flag_buttons.values(), spacing=0))
        self._tags = create_frame(create_hbox(self.tag_edit, self.tag_row, None))
        title_row = create_hbox(self.name_label, self._marks)
        title_row.setStretch(0, 1)
        self.setWidget(
            create_frame(
                create_vbox(title_row, self._tags, self.text_label, None, spacing=4, margins=(14, 6, 12, 6)), "panel"
            )
        )
        selection.changed.connect(self._load_details)
        self._show_details(None)

    def _create_star_button(self, rating: int) -> QToolButton:
        description = f"{format_count(rating, 'star')} ({rating})"
        button = set_properties(
            QToolButton(), toolTip=description, accessibleName=description, focusPolicy=Qt.FocusPolicy.NoFocus
        )
        button.setProperty("role", "star")
        button.clicked.connect(
            lambda: self._organizer.set_rating(0 if self.details and self.details.rating == rating else rating)
        )
        return button

    def _toggle_flag(self, flag: str) -> None:
        self._organizer.set_flag("none" if self.details and self.details.flag == flag else flag)

    def _add_tags(self) -> None:
        if names := [name for name in self.tag_edit.text().split(",") if name.strip()]:
            self._organizer.change_tags(names)
        self.tag_edit.clear()
        self.tagging_finished.emit()

    def _load_details(self) -> None:
        image_id = self._selection.current_id
        self._runner.submit(
            lambda _: None if image_id is None else self._service.annotations.read_details(image_id), self._show_details
        )

    def _show_details(self, details: PictureDetails | None) -> None:
        image = self._search.ranking.snapshot.find_record(self._selection.current_id)
        previous_tags, self.details = self.details and self.details.tags, details if image else None
        for frame in (self._marks, self._tags):
            frame.setVisible(self.details is not None)
        if not (details and image):
            self.name_label.setText("Details")
            self.text_label.setText("Select a picture, with the arrow keys or Ctrl and a click, to rate or tag it.")
            return
        other_count = len(self._selection.image_ids) - 1
        self.name_label.setText(sanitize_text(details.path.name) + f" and {other_count:,} more" * (other_count > 0))
        self.text_label.setText("\n".join(map(sanitize_text, filter(None, _list_lines(details, image)))))
        for rating, button in enumerate(self.star_buttons, 1):
            button.setText("★" if rating <= details.rating else "☆")
        for flag, button in self.flag_buttons.items():
            button.setChecked(flag == details.flag)
        if (names := self._search.ranking.annotations.user_data.list_names(Kind.TAG)) != self._tag_names.stringList():
            self._tag_names.setStringList(names)
        if details.tags != previous_tags:
            clear_layout(self.tag_row)
            for name in details.tags[:_MAX_TAG_CHIP_COUNT]:
                remove_button = create_remove_button(
                    "Remove this tag", partial(self._organizer.change_tags, (), [name])
                )
                self.tag_row.addWidget(
                    create_frame(create_hbox(Label(name), remove_button, spacing=2, margins=(8, 0, 2, 0)), "chip")
                )


def _list_lines(details: PictureDetails, image: ImageRecord) -> list[str]:
    def join_parts(*parts: str) -> str:
        return " · ".join(filter(None, parts))

    file, capture_time = details.file, QDateTime.fromSecsSinceEpoch(image.capture_time, QTimeZone.utc())
    date_text = QLocale().toString(capture_time, "d MMM yyyy, HH:mm") if image.capture_time else ""
    return [
        join_parts(file.title, file.caption),
        f"Keywords: {', '.join(file.keywords)}" * bool(file.keywords),
        join_parts(file.camera, file.lens, file.exposure),
        join_parts(
            date_text,
            f"{image.width} × {image.height}",
            format_file_size(image.file_size),
            "marked to stay" * details.keep,
        ),
        f"Albums: {', '.join(details.albums)}" * bool(details.albums),
    ]
