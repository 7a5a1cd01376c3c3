"""Helpers that open and inspect the duplicates dialog."""

from PySide6.QtCore import Qt

from support.window_driver import WindowDriver
from wwbrowser.gui.duplicates.dialog import DuplicatesDialog


def start_dialog(driver: WindowDriver) -> DuplicatesDialog:
    """Open the dialog without waiting for its search."""
    dialog = DuplicatesDialog(driver.window, driver.page.service, driver.page.scheduler, driver.page.thumbnails)
    dialog.resize(1200, 800)
    dialog.open()
    return dialog


def open_dialog(driver: WindowDriver) -> DuplicatesDialog:
    """Open and activate the dialog, and wait until its search has finished."""
    dialog = start_dialog(driver)
    driver.wait_until_idle()
    dialog.activateWindow()
    driver.wait_until(dialog.isActiveWindow)
    return dialog


def list_checked_names(dialog: DuplicatesDialog):
    indices = map(dialog.model.index, range(dialog.model.rowCount()))
    return [index.data() for index in indices if index.data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Checked]


def click_file(driver: WindowDriver, dialog: DuplicatesDialog, name):
    position = [file.path.name for file in dialog.model.files].index(name)
    dialog.view.scrollTo(dialog.model.index(position))
    driver.click_widget(dialog.view.viewport(), dialog.view.get_cell_rect(position).center())
