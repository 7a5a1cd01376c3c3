import threading

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox
from support.duplicates_dialog import click_file, list_checked_names, open_dialog, start_dialog

from wwbrowser.core.tasks import SILENT_TASK, Stage
from wwbrowser.duplicates.groups import Duplicates
from wwbrowser.duplicates.verifier import Verifier
from wwbrowser.gui.dialogs.skipped_files import SkippedFilesDialog
from wwbrowser.gui.duplicates.card_painter import describe_match
from wwbrowser.services import collection_service


def click_message_button(driver, text):
    driver.click_widget(next(button for button in driver.find_dialog(QMessageBox).buttons() if text in button.text()))


def report_until_cancelled(task, search_stopped):
    try:
        while not search_stopped.wait(0.01):
            task.report_progress(Stage.ALIGNING_PAIRS, 1, 2)
    finally:
        search_stopped.set()


def test_checked_files_are_trashed_only_after_confirmation(driver, trash_directory):
    dialog = open_dialog(driver)
    driver.click_widget(dialog.trash_button)
    click_message_button(driver, "Cancel")
    assert not trash_directory.exists()
    driver.click_widget(dialog.trash_button)
    click_message_button(driver, "Move")
    assert sorted(path.name for path in trash_directory.iterdir()) == ["<b>a.png", "a-small.jpg"]
    assert dialog.title_label.text() == "1 group of duplicates"
    assert list_checked_names(dialog) == []
    assert dialog.status_line.label.text() == "Moved 2 files to the trash."
    driver.wait_until(lambda: len(driver.grid_names) == 4)


def test_trash_refuses_copies_whose_retained_file_was_deleted(driver, trash_directory):
    dialog = open_dialog(driver)
    (driver.page.service.roots.single_directory / "a.png").unlink()
    driver.page.scheduler.request_rescan()
    driver.wait_until_idle()
    click_file(driver, dialog, "b-mirror.png")
    driver.click_widget(dialog.trash_button)
    assert "You chose 1 file" in driver.find_dialog(QMessageBox).text()
    click_message_button(driver, "Move")
    table = driver.find_dialog(SkippedFilesDialog).table
    assert table.topLevelItemCount() == 2
    assert "a.png, is gone" in table.topLevelItem(0).text(1)
    assert [path.name for path in trash_directory.iterdir()] == ["b-mirror.png"]


def test_closing_dialog_cancels_search(driver, monkeypatch):
    search_stopped = threading.Event()
    monkeypatch.setattr(
        collection_service,
        "find_duplicates",
        lambda _context, task, *_options: report_until_cancelled(task, search_stopped),
    )
    dialog = start_dialog(driver)
    driver.wait_until(lambda: dialog.status_line.label.text() == f"{Stage.ALIGNING_PAIRS} 1 of 2")
    assert not dialog.trash_button.isEnabled()
    dialog.reject()
    driver.wait_until(search_stopped.is_set)


def test_partial_results_preserve_checks_and_search_can_be_stopped(driver, monkeypatch):
    duplicates = driver.page.service.find_duplicates(SILENT_TASK, update_first=False)
    may_continue, search_stopped = threading.Event(), threading.Event()

    def publish_two_results(_context, task, on_partial, _scope):
        on_partial(Duplicates(duplicates.groups[1:]))
        may_continue.wait(60)
        on_partial(duplicates)
        report_until_cancelled(task, search_stopped)

    monkeypatch.setattr(collection_service, "find_duplicates", publish_two_results)
    dialog = start_dialog(driver)
    driver.wait_until(lambda: dialog.model.rowCount() == 2)
    driver.qtbot.mouseClick(
        dialog.view.viewport(), Qt.MouseButton.LeftButton, pos=dialog.view.get_cell_rect(1).center()
    )
    may_continue.set()
    driver.wait_until(lambda: dialog.title_label.text() == "2 groups of duplicates so far")
    assert list_checked_names(dialog) == ["b-mirror.png", "<b>a.png", "a-small.jpg"]
    assert not dialog.trash_button.isEnabled()
    assert dialog.view.currentIndex().data() == "b-mirror.png"
    assert dialog.view.currentIndex().row() == 1
    driver.click_widget(dialog.stop_button)
    driver.wait_until(search_stopped.is_set)
    assert dialog.trash_button.isEnabled()
    assert dialog.title_label.text().endswith("so far")


def test_placeholder_reports_absence_of_duplicates(create_window, image_directory):
    dialog = open_dialog(create_window().open_directory(image_directory))
    assert dialog.placeholder.text() == "No copies among the 15 pictures."


def test_groups_are_shown_before_verification(driver, monkeypatch):
    may_verify, verify = threading.Event(), Verifier.verify_groups
    monkeypatch.setattr(Verifier, "verify_groups", lambda *arguments: may_verify.wait(60) and verify(*arguments))
    dialog = start_dialog(driver)
    driver.wait_until(lambda: dialog.model.rowCount() == 5)
    assert list_checked_names(dialog) == ["<b>a.png"]
    assert describe_match(dialog.model, 2)[0] == "Checking…"
    may_verify.set()
    driver.wait_until(lambda: list_checked_names(dialog) == ["<b>a.png", "a-small.jpg"])
