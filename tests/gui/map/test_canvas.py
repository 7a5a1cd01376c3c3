import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from support.window_driver import grab_pixels

from wwbrowser.gui.dialogs.name_prompt import NamePrompt

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def find_unlabelled_tile(canvas):
    canvas.grab()
    labels = [rect for _, rect in canvas.labels.values()]
    return next(item for item in canvas.scene.tiles.items() if not any(r.contains(item[1].center()) for r in labels))


def lasso_columns(driver, left, right, modifier=SHIFT):
    """Lasso a vertical band of the map, and return the ids of the images in it."""
    canvas = driver.page.map_panel.canvas
    x, bottom = canvas.scene.map_points(np.arange(60))[:, 0], canvas.height() - 1
    driver.drag_mouse(
        canvas, QPointF(left, 1), QPointF(right, 1), QPointF(right, bottom), QPointF(left, bottom), modifier=modifier
    )
    return set(canvas.scene.arrangement.images.image_ids[(x > left) & (x < right)].tolist())


def test_tile_click_searches_and_moves_no_tile(driver):
    canvas = driver.page.map_panel.canvas
    (point, tile), expected_tiles = find_unlabelled_tile(canvas), dict(canvas.scene.tiles)
    image_ids = canvas.scene.arrangement.images.image_ids
    driver.move_mouse(canvas, tile.center())
    assert canvas.hovered_point == point
    driver.click_widget(canvas, tile.center())
    assert driver.search.query.image.image_id == image_ids[point]
    assert canvas.locate_query()[1] == point
    assert image_ids[canvas.find_match_points()].tolist() == driver.search.ranking.image_ids[:20].tolist()
    assert canvas.scene.tiles == expected_tiles


def test_large_map_shows_every_image_without_overlap(driver):
    driver.press_keys("K")
    tiles = list(driver.page.map_panel.canvas.scene.tiles.values())
    assert len(tiles) == 60
    assert not any(tile.intersects(other) for index, tile in enumerate(tiles) for other in tiles[:index])


def test_wheel_zooms_at_pointer_drag_pans_and_zero_resets(driver):
    canvas = driver.page.map_panel.canvas
    point = np.abs(canvas.scene.map_points(np.arange(60)) - canvas.viewport.size / 2).sum(axis=1).argmin()
    initial_xy = canvas.scene.map_points(point)
    driver.scroll_wheel(canvas, QPointF(*initial_xy), 4)
    assert canvas.viewport.view.zoom_factor > 2
    assert canvas.scene.map_points(point) == pytest.approx(initial_xy)
    driver.drag_mouse(canvas, QPoint(100, 100), QPoint(130, 120))
    assert canvas.scene.map_points(point) == pytest.approx(initial_xy + np.array([30, 20]))
    assert driver.query_name is None
    canvas.setFocus()
    driver.press_keys("0")
    assert canvas.scene.map_points(point) == pytest.approx(initial_xy)


def test_back_restores_the_view_and_minimap_moves_it(driver):
    panel, canvas = driver.page.map_panel, driver.page.map_panel.canvas
    driver.press_keys("K")
    assert not canvas.minimap.isVisible()
    driver.click_widget(panel.zoom_buttons[1])
    first_view = canvas.viewport.view
    driver.click_widget(canvas, find_unlabelled_tile(canvas)[1].center())
    assert canvas.viewport.view == first_view
    driver.click_widget(canvas.minimap, QPoint(20, 20))
    second_view = canvas.viewport.view
    assert max(second_view.centre) < 0.3
    driver.press_keys("Alt+Left")
    assert (driver.query_name, canvas.viewport.view) == (None, first_view)
    driver.press_keys("Alt+Right")
    assert canvas.viewport.view == second_view


def test_pointers_count_the_matches_out_of_view_and_lead_to_them(driver):
    canvas = driver.page.map_panel.canvas
    driver.click_cell("reefs-01.jpg")
    assert not canvas.list_pointers()
    driver.scroll_wheel(canvas, QPointF(200, 100), 6)
    pointers, visible_points = canvas.list_pointers(), canvas.scene.select_visible(canvas.find_match_points())[0]
    assert sum(len(pointer.points) for pointer in pointers) == 20 - len(visible_points) > 0
    pointer = next(item for item in pointers if not canvas.minimap.geometry().contains(item.centre.toPoint()))
    driver.click_widget(canvas, pointer.centre)
    assert pointer.points[0] in canvas.scene.tiles


def test_lassos_add_up_and_become_an_album(driver):
    driver.press_keys("K")
    panel, width = driver.page.map_panel, driver.page.map_panel.canvas.width()
    expected_ids = lasso_columns(driver, 1, width // 3)
    assert 0 < len(expected_ids) < 60
    assert set(driver.search.ranking.image_ids.tolist()) == expected_ids
    expected_ids |= lasso_columns(driver, 2 * width // 3, width - 1, SHIFT | CONTROL)
    assert set(driver.search.ranking.image_ids.tolist()) == expected_ids
    assert panel.selection_bar.count_label.text() == f"{len(expected_ids)} pictures"
    assert "%" in panel.selection_bar.breakdown_label.text()
    driver.click_widget(panel.selection_bar.album_button)
    prompt = driver.find_dialog(NamePrompt)
    prompt.edit.setText("Edges")
    driver.click_widget(prompt.apply_button)
    annotations = driver.search.ranking.annotations
    assert set(annotations.snapshot.image_ids[annotations.list_album_rows("Edges")].tolist()) == expected_ids


def test_filter_dims_other_tiles_but_not_the_query(driver):
    driver.click_cell("reefs-01.jpg")
    driver.press_keys("K")
    canvas = driver.page.map_panel.canvas
    before = grab_pixels(canvas)
    driver.qtbot.keyClicks(driver.page.filter_bar.name_edit, "winter")
    driver.wait_until_idle()
    changes = np.abs(grab_pixels(canvas) - before).mean(axis=2)
    paths = canvas.scene.arrangement.images.paths
    for name, is_dimmed in (("reefs/reefs-01.jpg", False), ("reefs/reefs-03.jpg", True)):
        rect = canvas.scene.tiles[paths.index(name)].toRect()
        assert (changes[rect.top() : rect.bottom(), rect.left() : rect.right()].mean() > 30) == is_dimmed
