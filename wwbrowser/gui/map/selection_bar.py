"""The bar under the map that says what its selection consists of, and makes an album of it."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QFrame

from wwbrowser.core.formatting import format_count, sanitize_text
from wwbrowser.gui.dialogs.name_prompt import NamePrompt
from wwbrowser.gui.models.map_model import MapModel
from wwbrowser.gui.models.organizer import Organizer
from wwbrowser.gui.widgets.buttons import create_button, create_remove_button
from wwbrowser.gui.widgets.labels import ElidedLabel, Label, format_tooltip
from wwbrowser.gui.widgets.layouts import create_hbox, set_properties

_MAX_LISTED_COUNT = 12


class SelectionBar(QFrame):
    def __init__(self, model: MapModel, organizer: Organizer) -> None:
        super().__init__()
        self._model, self._organizer = model, organizer
        self._image_ids = np.empty(0, np.int64)
        self._suggested_name = ""
        self.count_label, self.breakdown_label = Label(role="heading"), ElidedLabel(role="muted", elide_right=True)
        self.album_button = set_properties(
            create_button("Make an album…", self._prompt_album), styleSheet="padding: 2px 8px"
        )
        clear_button = create_remove_button("Clear the selection", lambda: model.select_points(np.empty(0, np.int64)))
        layout = create_hbox(self.count_label, self.breakdown_label, self.album_button, clear_button, spacing=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def update_content(self) -> bool:
        """Return whether there is a selection."""
        content, points = self._model.content, self._model.find_selected_points()
        if content is None or points is None:
            return False
        counts = content.grouping.count_members(points)[:_MAX_LISTED_COUNT]
        parts = [f"{sanitize_text(group.name)} {count / len(points):.0%}" for group, count in counts]
        self._image_ids = content.arrangement.images.image_ids[points]
        self._suggested_name = sanitize_text(counts[0][0].name) if counts else ""
        self.count_label.setText(format_count(len(points), "picture"))
        self.breakdown_label.setText(" · ".join(parts))
        self.breakdown_label.setToolTip(format_tooltip(*parts))
        return True

    def _prompt_album(self) -> None:
        add_images = partial(self._organizer.add_to_album, image_ids=self._image_ids.tolist())
        NamePrompt(self, "Make an album", "Name", add_images, self._suggested_name).open()
