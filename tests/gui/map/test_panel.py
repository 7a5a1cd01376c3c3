import numpy as np
import pytest
from PySide6.QtCore import Qt

import wwbrowser as ww


@pytest.fixture
def panel(driver):
    driver.press_keys("K")
    return driver.page.map_panel


def choose_colouring(driver, text):
    box = driver.page.map_panel.colouring_box
    for _ in range(box.findText(text, Qt.MatchFlag.MatchStartsWith) - box.currentIndex()):
        driver.qtbot.keyClick(box, Qt.Key.Key_Down)
    driver.wait_until_idle()
    return driver.page.map_model.content.grouping.groups


def click_legend_row(driver, row, modifier=Qt.KeyboardModifier.NoModifier):
    legend = driver.page.map_panel.legend
    driver.click_widget(legend.viewport(), legend.visualRect(legend.model().index(row)).center(), modifier)


def test_legend_lists_the_clusters_of_the_api_and_a_click_fills_the_grid(driver, panel, scene_directory):
    with ww.Collection(scene_directory) as collection:
        clusters, coarse_clusters = collection.find_clusters(), collection.find_clusters(level="coarse")
    assert panel.legend.model().rowCount() == len(clusters)
    click_legend_row(driver, 1)
    assert sorted(driver.grid_names) == sorted(path.name for path in clusters[1].paths)
    click_legend_row(driver, 0, Qt.KeyboardModifier.ControlModifier)
    assert len(driver.grid_names) == len(clusters[0].paths) + len(clusters[1].paths)
    click_legend_row(driver, 1, Qt.KeyboardModifier.ControlModifier)
    assert len(driver.grid_names) == len(clusters[0].paths)
    driver.click_widget(panel.level_selector.get_button("Coarse"))
    assert panel.legend.model().rowCount() == len(coarse_clusters) < len(clusters)


def test_subfolder_legend_highlights_on_hover_and_selects_by_keyboard(driver, panel):
    assert [group.name for group in choose_colouring(driver, "S")[:2]] == ["auroras", "autumn"]
    without_highlight = panel.canvas.grab().toImage()
    driver.move_mouse(panel.legend.viewport(), panel.legend.visualRect(panel.legend.model().index(1)).center())
    assert panel.canvas.grab().toImage() != without_highlight
    panel.legend.setFocus()
    driver.press_keys("Down", "Return")
    assert driver.grid_names == [f"autumn-0{index}.jpg" for index in range(1, 6)]


def test_likeness_and_tag_colourings_follow_the_query_and_the_catalog(driver, panel):
    choose_colouring(driver, "L")
    assert "until you search" in panel.note_label.text()
    driver.search.search_by_image(int(driver.search.ranking.image_ids[0]))
    driver.wait_until_idle()
    content = driver.page.map_model.content
    assert np.array_equal(
        content.arrangement.images.image_ids[content.grouping.groups[0].rows], driver.search.ranking.image_ids[:10]
    )
    driver.qtbot.keyClick(panel.colouring_box, Qt.Key.Key_Home)
    assert [group.name for group in choose_colouring(driver, "T")] == ["No tag"]
    driver.page.organizer.change_tags(["best"])
    driver.wait_until_idle()
    assert [(group.name, len(group.rows)) for group in driver.page.map_model.content.grouping.groups] == [
        ("best", 1),
        ("No tag", 59),
    ]


def test_dots_are_exact_and_mosaic_is_gapless_and_labelled(driver, panel):
    assert panel.stress_label.text().startswith("Stress 0.")
    driver.click_widget(panel.style_selector.get_button("Dots"))
    kruskal_xy = panel.canvas.scene.arrangement.xy
    assert np.array_equal(kruskal_xy * (1, -1), driver.page.scheduler.layout_map.xy)
    driver.click_widget(panel.layout_selector.get_button("Neighbours"))
    assert not np.allclose(panel.canvas.scene.arrangement.xy, kruskal_xy)
    driver.click_widget(panel.style_selector.get_button("Mosaic"))
    tiles = panel.canvas.scene.tiles.values()
    assert len({tile.topLeft().toTuple() for tile in tiles}) == 60
    assert sum(tile.width() * tile.height() for tile in tiles) > 0.8 * panel.canvas.width() * panel.canvas.height()
    group_index, (_, rect) = next(iter(panel.canvas.labels.items()))
    driver.click_widget(panel.canvas, rect.center())
    assert len(driver.grid_names) == len(driver.page.map_model.content.grouping.groups[group_index].rows)
