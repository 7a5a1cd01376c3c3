from PySide6.QtWidgets import QMessageBox

import wwbrowser as ww
from wwbrowser.gui.dialogs.indexes import IndexesDialog


def test_forget_closes_collection_and_deletes_its_index(driver):
    driver.window.action_registry["indexes"].trigger()
    dialog = driver.find_dialog(IndexesDialog)
    driver.click_widget(dialog.table.viewport(), dialog.table.visualItemRect(dialog.table.topLevelItem(0)).center())
    driver.click_widget(dialog.forget_button)
    confirmation_buttons = driver.find_dialog(QMessageBox).buttons()
    driver.click_widget(next(button for button in confirmation_buttons if button.text() == "Forget"))
    assert driver.page is None
    assert ww.list_indexes() == []
    assert driver.window.settings.recent_directories == []
