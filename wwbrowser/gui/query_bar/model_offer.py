"""The one-line offer of search by subject and by words, which then shows the download's progress."""

from PySide6.QtWidgets import QFrame

from wwbrowser.core.formatting import sanitize_text
from wwbrowser.descriptors.registry import TEXT_METHOD
from wwbrowser.gui.controllers.settings import Settings
from wwbrowser.gui.models.model_installer import InstallState, ModelInstaller
from wwbrowser.gui.widgets.buttons import create_button, create_icon_button
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.gui.widgets.layouts import create_hbox, set_properties
from wwbrowser.gui.widgets.progress_indicator import ProgressIndicator

_DISMISSED_KEY = "model_offer/dismissed"
_TOOLTIP = "From Hugging Face, once. After that it works offline, and your pictures never leave this computer."


class ModelOfferBar(QFrame):
    def __init__(self, installer: ModelInstaller, settings: Settings) -> None:
        super().__init__()
        set_properties(self, objectName="offer")
        self._installer, self._settings = installer, settings
        self._is_dismissed = settings.get_value(_DISMISSED_KEY, False)
        self.message, self.progress = Label(wrap=True), ProgressIndicator()
        self.start_button = set_properties(create_button("", installer.start_download, "primary"), toolTip=_TOOLTIP)
        self.stop_button = create_button("Stop", installer.stop_download)
        self.dismiss_button = create_icon_button("close", "Not now. It stays under Match by > Subject.", self._dismiss)
        items = self.message, self.progress, self.start_button, self.stop_button, self.dismiss_button
        layout = create_hbox(*items, spacing=8, margins=(14, 5, 8, 5))
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        installer.changed.connect(self.update_content)

    def update_content(self) -> None:
        state = self._installer.state
        is_running = state is InstallState.RUNNING
        self.setVisible(not (self._installer.is_installed or self._is_dismissed))
        for widget in (self.message, self.start_button, self.dismiss_button):
            widget.setVisible(not is_running)
        self.progress.setVisible(is_running)
        self.stop_button.setVisible(is_running)
        self.progress.show_progress(self._installer.progress, "Starting…")
        if state is InstallState.ABSENT:
            needs_download = TEXT_METHOD.find_missing_dependency() is not None
            button_text = f"Download ({TEXT_METHOD.model_store.spec.size_label})" if needs_download else "Turn on"
            message = "Look compares colour and texture. With a model, you can match by subject and search by words."
        elif state is InstallState.FAILED:
            button_text, message = "Try again", sanitize_text(self._installer.error_message)
        else:
            button_text, message = "Resume", "The download has stopped. What has arrived is kept."
        self.start_button.setText(button_text)
        self.message.setText(message)

    def _dismiss(self) -> None:
        self._is_dismissed = True
        self._settings.set_value(_DISMISSED_KEY, True)
        self.hide()
