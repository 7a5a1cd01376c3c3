"""The photographer's, the designer's and the curator's jobs in the window."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageFilter
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox
from support.described_files import build_exif, build_xmp, read_tree, save_described_image
from support.temporary_trash import create_temporary_trash

import wwbrowser as ww
from wwbrowser.gui.dialogs.name_prompt import NamePrompt
from wwbrowser.gui.duplicates.dialog import DuplicatesDialog
from wwbrowser.gui.duplicates.scope_dialog import DirectoriesDialog
from wwbrowser.gui.labels.dialog import LabelsDialog
from wwbrowser.gui.sidebar.tree import Node
from wwbrowser.services.indexes import Kind

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def driver(create_window, image_directory):
    return create_window().open_directory(image_directory)


def activate_window(driver, window):
    window.activateWindow()
    driver.wait_until(window.isActiveWindow)
    driver.wait_until_idle()


def answer_prompt(driver, text):
    QTest.keyClicks((prompt := driver.find_dialog(NamePrompt)).edit, text)
    driver.click_widget(prompt.apply_button)
    activate_window(driver, driver.window)


def get_node_point(driver, node):
    return driver.page.sidebar.visualItemRect(driver.page.sidebar.items_by_node[node]).topLeft() + QPoint(30, 8)


def click_node(driver, *node):
    driver.click_widget(driver.page.sidebar.viewport(), get_node_point(driver, Node(*node)))


def drop_selection(driver, view, point):
    view.dropEvent(
        QDropEvent(QPointF(point), Qt.DropAction.CopyAction, (_data := QMimeData()), Qt.MouseButton.LeftButton, CONTROL)
    )
    driver.wait_until_idle()


def choose_path(driver, path):
    dialog = driver.find_dialog(QFileDialog)
    dialog.findChild(QLineEdit).setText(str(path))
    dialog.accept()
    driver.wait_until_idle()


def click_popup_entry(driver, text):
    menu = QApplication.activePopupWidget()
    driver.click_widget(
        menu, menu.actionGeometry(next(item for item in menu.actions() if item.text() == text)).center()
    )


def test_burst_is_culled_by_keyboard(create_window, image_directory, scene_directory):
    scene = Image.fromarray(ww.load_image(min(scene_directory.glob("cities/*"))))
    for index, radius_px in enumerate((0.6, 0, 0.4)):
        pixels, exif = (
            np.asarray(scene.filter(ImageFilter.GaussianBlur(radius_px))),
            build_exif(taken=f"2024:05:31 10:00:0{index}"),
        )
        save_described_image(image_directory / f"{index}.jpg", pixels=pixels, exif=exif, quality=95)
    driver = create_window().open_directory(image_directory)
    driver.press_keys("Right", "B")
    assert driver.grid_names[:3] == ["1.jpg", "2.jpg", "0.jpg"]
    assert driver.page.grid.model().format_badge(0) == "burst · sharpest"
    driver.press_keys("Left", "4", "Shift+P")
    assert (driver.search.ranking.flags[:3].tolist(), driver.search.ranking.ratings[1]) == ([-1, 1, -1], 4)
    driver.press_keys("B")
    assert (driver.grid_names[0], driver.selected_names, driver.page.grid.model().format_badge(0)) == (
        "2.jpg",
        ["2.jpg"],
        "+2",
    )
    driver.press_keys("Ctrl+Z")
    assert (driver.grid_names[0], driver.search.ranking.flags.any()) == ("1.jpg", False)
    driver.press_keys("Space", "X")
    assert driver.page.viewer.isVisible()
    assert driver.page.service.context.annotations.flags.sum() == -1


def test_rejecting_under_filter_selects_next_picture(driver):
    driver.press_keys("Ctrl+Shift+L")
    driver.page.filter_bar.marks_box.setCurrentText("Not rejected")
    driver.page.grid.setFocus()
    driver.wait_until_idle()
    driver.press_keys("Right", "Right", "X", "X")
    assert (len(driver.grid_names), driver.selected_names) == (13, [driver.grid_names[1]])


def test_album_is_gathered_reordered_searched_and_exported(driver, tmp_path):
    driver.click_cell("reefs-01.jpg")
    first = driver.selected_names[0]
    driver.press_keys("A")
    answer_prompt(driver, "Mood <b>")
    driver.press_keys("Esc")
    driver.click_cell("forests-01.jpg")
    second, third = driver.grid_names[:2]
    driver.press_keys("A", "Right")
    drop_selection(driver, driver.page.sidebar, get_node_point(driver, Node(Kind.ALBUM, "Mood <b>")))
    click_node(driver, Kind.ALBUM, "Mood <b>")
    assert (driver.grid_names, driver.page.header.title_label.text()) == ([first, second, third], "Mood <b>")
    driver.click_cell(third, CONTROL)
    drop_selection(driver, driver.page.grid, driver.page.grid.get_cell_rect(0).topLeft() + QPoint(9, 30))
    driver.press_keys("Ctrl+]")
    assert driver.grid_names == [first, third, second]
    driver.click_widget(driver.page.header.album_buttons[1])
    click_popup_entry(driver, "Contact sheet…")
    answer_prompt(driver, "Spring")
    choose_path(driver, tmp_path / "sheet.svg")
    assert "Spring" in (tmp_path / "sheet.svg").read_text()
    (tmp_path / "out").mkdir()
    driver.click_widget(driver.page.header.album_buttons[1])
    click_popup_entry(driver, "Copy in order to a folder…")
    choose_path(driver, tmp_path / "out")
    assert sorted(read_tree(tmp_path / "out")) == [f"01 {first}", f"02 {third}", f"03 {second}"]
    driver.click_widget(driver.page.header.album_buttons[0])
    assert (len(driver.search.query.positive_examples), len(driver.grid_names)) == (3, 12)


def test_tags_details_box_and_saved_search(create_window, image_directory):
    save_described_image(
        image_directory / "a.jpg",
        exif=build_exif(),
        xmp=build_xmp('xmp:Rating="3"', "&lt;i&gt;", dc_subject=["Zürich"]),
    )
    driver = create_window().open_directory(image_directory)
    driver.press_keys("Right")
    panel = driver.page.details_panel
    assert panel.text_label.text().splitlines()[:3] == [
        "<i>",
        "Keywords: Zürich",
        "FUJIFILM X100V · XF23mmF2 R · 1/250 s · f/2.8 · ISO 400 · 23 mm",
    ]
    assert "".join(button.text() for button in panel.star_buttons) == "★★★☆☆"
    driver.press_keys("Right", "T")
    QTest.keyClicks(QApplication.focusWidget(), "sand, 5 px")
    driver.press_keys("Return")
    assert (panel.details.tags, panel.details.rating) == (["5 px", "sand"], 0)
    for words, expected in (("zurich", ["a.jpg"]), ("SAND", [panel.details.path.name])):
        driver.press_keys("Ctrl+F")
        QTest.keyClicks(QApplication.focusWidget(), words)
        driver.wait_until_idle()
        assert driver.grid_names == expected
    driver.press_keys("Down")
    assert driver.page.grid.hasFocus()
    driver.press_keys("Ctrl+S")
    answer_prompt(driver, "Sandy")
    driver.press_keys("Ctrl+F", "Esc")
    click_node(driver, None, "reefs")
    assert len(driver.grid_names) == 5
    for node in ((Kind.SEARCH, "Sandy"), (Kind.TAG, "sand")):
        click_node(driver, *node)
        assert driver.grid_names == expected


def test_date_order_has_headings_and_arrows_cross_them(create_window, tmp_path):
    for index, day in enumerate((3, 1, 1)):
        save_described_image(tmp_path / f"{index}.jpg", index, exif=build_exif(taken=f"2024:05:0{day} 1{index}:00:00"))
    driver = create_window().open_directory(tmp_path)
    QTest.keyClicks(driver.page.header.sort_box, "O")
    driver.wait_until_idle()
    assert driver.grid_names == ["1.jpg", "2.jpg", "0.jpg"]
    assert [driver.page.grid.model().format_heading(section) for section in (0, 1)] == [
        ("Wednesday, 1 May 2024", "2 pictures"),
        ("Friday, 3 May 2024", "1 picture"),
    ]
    driver.press_keys("Right", "Down")
    assert driver.selected_names == ["0.jpg"]


def test_window_reopens_where_it_was_left_and_undoes_trash(
    driver, create_window, image_directory, monkeypatch, tmp_path
):
    create_temporary_trash(monkeypatch, tmp_path / "home")
    files = read_tree(image_directory)
    driver.click_cell("reefs-01.jpg")
    driver.press_keys("Right", "Del")
    driver.click_widget(driver.find_dialog(QMessageBox).buttons()[0])
    activate_window(driver, driver.window)
    driver.press_keys("Right")
    expected = driver.grid_names, driver.selected_names
    assert len(expected[0]) == 13
    driver.window.close()
    driver = create_window()
    driver.window.reopen_last_view()
    driver.wait_until_idle()
    assert (driver.query_name, driver.grid_names, driver.selected_names) == ("reefs-01.jpg", *expected)
    driver.press_keys("Ctrl+Z")
    assert (read_tree(image_directory), len(driver.grid_names)) == (files, 14)


def test_library_watches_each_root_and_shows_offline_ones(create_window, image_directory, scene_directory):
    driver = create_window()
    driver.click_widget(driver.window.welcome_page.library_button)
    for name in ("reefs", "forests"):
        driver.window.action_registry["add_folder"].trigger()
        choose_path(driver, image_directory / name)
    assert len(driver.grid_names) == 10
    shutil.copy(min(scene_directory.glob("cities/*")), image_directory / "forests")
    driver.wait_until(lambda: len(driver.grid_names) == 11)
    (image_directory / "reefs").rename(image_directory / "unplugged")
    driver.wait_until(lambda: driver.page.sidebar.items_by_node[Node(None, "reefs")].text(1) == "offline")
    driver.page.sidebar.customContextMenuRequested.emit(get_node_point(driver, Node(None, "reefs")))
    click_popup_entry(driver, "Remove from the library")
    assert len(driver.grid_names) == 6


def test_label_suggestions_are_accepted_dismissed_and_undone_by_key(create_window, image_directory):
    (image_directory / "reefs/reefs-01.jpg").rename(image_directory / "deserts/reefs-01.jpg")
    (image_directory / "forests/forests-01.jpg").rename(image_directory / "forests-01.jpg")
    driver = create_window().open_directory(image_directory)
    driver.press_keys("Ctrl+Shift+K")
    activate_window(driver, dialog := driver.find_dialog(LabelsDialog))
    assert [item.suggested_label for item in dialog.view.suggestions] == ["reefs", "forests"]
    driver.press_keys("A", "D")
    assert ((image_directory / "reefs/reefs-01.jpg").exists(), dialog.view.suggestions) == (True, [])
    driver.press_keys("Ctrl+Z", "Ctrl+Z", "Ctrl+A", "A")
    assert [len(list(directory.iterdir())) for directory in image_directory.iterdir()] == [5, 5, 5]


def test_duplicates_are_limited_exported_moved_and_dismissed(create_window, image_directory, tmp_path):
    for source, target in (("reefs/reefs-01.jpg", "forests/leak.jpg"), ("deserts/deserts-01.jpg", "deserts/twin.jpg")):
        shutil.copy(image_directory / source, image_directory / target)
    driver = create_window().open_directory(image_directory)
    driver.press_keys("Ctrl+D")
    dialog = driver.find_dialog(DuplicatesDialog)
    point = dialog.view.get_cell_rect(0).center()
    dialog.view.contextMenuEvent(
        QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, dialog.view.mapToGlobal(point))
    )
    click_popup_entry(driver, "None of these are duplicates")
    assert len(dialog.model.files) == 2
    driver.click_widget(dialog.undo_button)
    assert len(dialog.model.files) == 4
    driver.click_widget(dialog.across_box, QPoint(8, 8))
    chooser = driver.find_dialog(DirectoriesDialog)
    for row in (2, 1):
        chooser.list_widget.item(row).setCheckState(Qt.CheckState.Checked)
    driver.click_widget(chooser.apply_button)
    assert [file.path.name for file in dialog.model.list_checked_files()] == ["leak.jpg"]
    driver.click_widget(dialog.export_button)
    choose_path(driver, tmp_path / "groups.csv")
    assert f"False,{image_directory}/forests/leak.jpg" in (tmp_path / "groups.csv").read_text()
    (tmp_path / "out").mkdir()
    driver.click_widget(dialog.move_button)
    choose_path(driver, tmp_path / "out")
    assert (list(read_tree(tmp_path / "out")), dialog.model.files) == (["forests/leak.jpg"], [])
