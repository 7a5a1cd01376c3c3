import os
import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QNativeGestureEvent, QPointingDevice
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from support.window_driver import LEFT_BUTTON, grab_pixels

from wwbrowser.gui.controllers.desktop_integration import create_mime_data
from wwbrowser.indexing.workers.isolated_reader import IsolatedReader


def test_keys_navigate_zoom_search_and_close(driver):
    viewer = driver.page.viewer
    driver.press_keys("Space", "Right", "Right", "Left")
    assert viewer.isVisible()
    assert driver.search.list_selected_paths()[0].endswith("auroras-02.jpg")
    assert max(viewer.image.width(), viewer.image.height()) == 192
    driver.press_keys("Z")
    assert viewer.image_rect.width() == viewer.image.width()
    driver.press_keys("Return")
    assert not viewer.isVisible()
    assert driver.query_name == "auroras-02.jpg"
    driver.press_keys("Space", "Esc")
    assert not viewer.isVisible()
    assert driver.query_name == "auroras-02.jpg"


def test_shift_drag_starts_region_query_on_displayed_image(driver):
    driver.click_cell("balloons-01.jpg")
    first_name = driver.grid_names[0]
    driver.press_keys("Space", "Right")
    centre = driver.page.viewer.rect().center().toPointF()
    driver.drag_mouse(
        driver.page.viewer,
        centre - QPointF(60, 60),
        centre + QPointF(60, 40),
        modifier=Qt.KeyboardModifier.ShiftModifier,
    )
    assert driver.query_name == first_name
    assert driver.search.query.region


def list_shown_names(viewer):
    return [image.path.name for image in viewer.images]


def list_rated_names(driver):
    annotations = driver.search.ranking.annotations
    return [annotations.snapshot.get_path(row).name for row in np.flatnonzero(annotations.ratings)]


@pytest.mark.parametrize("waits_for_results", [True, False])
def test_space_after_a_click_opens_and_rates_the_clicked_image(driver, waits_for_results):
    QTest.mouseClick(driver.page.grid.viewport(), LEFT_BUTTON, pos=driver.scroll_to_cell("reefs-02.jpg").center())
    if waits_for_results:
        driver.wait_until_idle()
    driver.press_keys("Space", "4")
    assert driver.page.viewer.isVisible()
    assert list_shown_names(driver.page.viewer) == list_rated_names(driver) == ["reefs-02.jpg"]
    driver.press_keys("Esc")
    assert driver.selected_names == driver.grid_names[:1]
    driver.click_cell(driver.grid_names[0])
    driver.press_keys("Space")
    assert list_shown_names(driver.page.viewer) == driver.grid_names[:1]


def test_q_flips_to_the_query_and_back(driver):
    driver.click_cell("reefs-02.jpg")
    driver.press_keys("Right", "Right", "Space", "Q")
    assert list_shown_names(driver.page.viewer) == ["reefs-02.jpg"]
    driver.press_keys("Q")
    assert list_shown_names(driver.page.viewer) == driver.grid_names[2:3]


def test_wheel_and_pinch_zoom_at_pointer_drag_pans_and_zoom_is_kept(driver):
    viewer, pointer = driver.page.viewer, QPointF(600, 330)
    driver.press_keys("Space")
    driver.scroll_wheel(viewer, QPointF(650, 350), 5)
    rect = viewer.image_rect
    device, zero = QPointingDevice.primaryPointingDevice(), QPointF()
    pinch = QNativeGestureEvent(
        Qt.NativeGestureType.ZoomNativeGesture, device, 2, pointer, pointer, pointer, 0.25, zero
    )
    QApplication.sendEvent(viewer, pinch)
    assert (viewer.image_rect.topLeft() - pointer).toTuple() == pytest.approx(
        ((rect.topLeft() - pointer) * 1.25).toTuple()
    )
    rect = viewer.image_rect
    driver.drag_mouse(viewer, QPoint(300, 300), QPoint(340, 330))
    assert viewer.isVisible()
    assert (viewer.image_rect.topLeft() - rect.topLeft()).toTuple() == pytest.approx((40, 30))
    driver.press_keys("Right")
    assert max(viewer.image_rect.size().toTuple()) == pytest.approx(max(rect.size().toTuple()))


def test_next_image_is_prefetched(driver):
    driver.press_keys("Space")
    QTest.keyClick(driver.page.viewer, Qt.Key.Key_Right)
    assert list_shown_names(driver.page.viewer) == ["auroras-02.jpg"]
    assert driver.page.viewer.image is not None


def test_selected_images_open_side_by_side_and_only_the_current_is_rated(driver):
    viewer, names = driver.page.viewer, driver.grid_names
    driver.press_keys("Right", "Shift+Right", "Shift+Right", "Space", "Left", "5", "Z")
    assert list_shown_names(viewer) == names[:3]
    assert list_rated_names(driver) == names[1:2]
    panes = viewer.list_panes()
    assert not any(pane.intersects(other) for index, pane in enumerate(panes) for other in panes[:index])
    driver.click_widget(
        viewer.filmstrip, viewer.filmstrip.get_cell_rect(6).center(), Qt.KeyboardModifier.ControlModifier
    )
    assert list_shown_names(viewer) == [*names[:3], names[6]]
    driver.press_keys("Esc")
    assert driver.selected_names == [*names[:3], names[6]]


def test_full_screen_histogram_and_context_menu(driver):
    viewer = driver.page.viewer
    driver.press_keys("F11")
    assert driver.window.isFullScreen()
    assert not driver.window.menuBar().isVisible()
    corner_pixels = grab_pixels(viewer)[:120, -220:]
    driver.press_keys("H", "3")
    assert grab_pixels(viewer)[:120, -220:].max() > corner_pixels.max() + 100
    assert list_rated_names(driver) == ["auroras-01.jpg"]
    QApplication.sendEvent(viewer, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(99, 99), QPoint(99, 99)))
    menu = driver.window.action_registry.menus["Picture"]
    assert menu.isVisible()
    menu.close()
    QTest.keyClick(viewer, Qt.Key.Key_Escape)
    assert not driver.window.isFullScreen()
    assert driver.window.menuBar().isVisible()


def test_find_shortcut_leaves_the_viewer_for_a_visible_field(driver):
    driver.press_keys("Space", "Ctrl+F")
    assert not driver.page.viewer.isVisible()
    assert QApplication.focusWidget() is driver.page.filter_bar.name_edit
    assert driver.page.filter_bar.name_edit.isVisible()


@pytest.mark.worker_processes
def test_window_survives_decoder_crash(driver, scene_directory, tmp_path, monkeypatch):
    run_in_worker = IsolatedReader.call_in_worker
    with monkeypatch.context() as patch:
        patch.setattr(IsolatedReader, "call_in_worker", lambda reader, path, *_: run_in_worker(reader, path, os.abort))
        driver.drop_data(create_mime_data([shutil.copy(scene_directory / "cities" / "cities-04.jpg", tmp_path)]))
        assert "cities-04.jpg: reading it crashed" in driver.dismiss_notification()
        driver.press_keys("Space")
        assert driver.page.viewer.isVisible()
        assert driver.page.viewer.image is None
    driver.press_keys("Right")
    assert driver.page.viewer.image.width() in (128, 192)
