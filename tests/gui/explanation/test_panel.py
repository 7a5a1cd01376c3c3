import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from support.window_driver import grab_pixels

import wwbrowser as ww
from wwbrowser.export.dispatch import save


@pytest.fixture
def panel(driver):
    driver.page.method_button.method_actions["blocks"].trigger()
    driver.wait_until_idle()
    driver.click_cell("autumn-02.jpg")
    driver.press_keys("E")
    return driver.page.tree_panel


def test_tree_matches_ww_test_until_rebuilt_in_plane(driver, panel):
    view = panel.pair_views[0]
    driver.press_keys("Right")
    query, match = (ww.describe(image.path) for image in driver.page.comparisons.comparison.images)
    expected = ww.ww_test(query, match)
    assert np.array_equal(view.plots[0].diagram.tree.result.edges, expected.edges)
    assert expected.statistic == driver.search.ranking.raw_scores[1]
    assert not view.statistics_label.isVisible()
    driver.click_widget(view.numbers_button)
    assert view.statistics_label.isVisible()
    assert (
        f"R = {expected.runs}  ·  expected R = 61  ·  C = {expected.shared_pairs}"
        in view.statistics_label.text().replace("\xa0", " ")
    )

    driver.click_widget(panel.plane_selector.get_button("GB"))
    assert np.array_equal(view.plots[0].diagram.tree.result.edges, expected.edges)
    assert np.corrcoef(view.plots[0].get_node_pixels()[:60, 0], query[:, 1])[0, 1] == pytest.approx(1)
    driver.click_widget(panel.rebuild_box, QPoint(6, panel.rebuild_box.height() // 2))
    assert np.array_equal(view.plots[0].diagram.tree.result.edges, ww.ww_test(query[:, 1:], match[:, 1:]).edges)
    assert "rebuilt in this plane" in view.statistics_label.text()


def test_pointing_at_a_block_node_or_edge_lights_its_partner_everywhere(driver, panel):
    driver.click_widget(panel.plane_selector.get_button("Unfolded"))
    view, tree = panel.pair_views[0], panel.report.explanation
    plot, plain_pixels = view.plots[0], grab_pixels(view.images)
    node_pixels = plot.get_node_pixels()
    link = max(tree.cross_edges.tolist(), key=lambda edge: np.hypot(*np.subtract(*node_pixels[edge])))
    driver.move_mouse(plot.viewport(), QPointF(*node_pixels[link].mean(axis=0)))
    assert set(link) <= set(view.images.highlighted_nodes)
    assert grab_pixels(view.images).mean() < plain_pixels.mean() - 5
    driver.move_mouse(plot.viewport(), QPointF(*node_pixels[link[1]]))
    assert view.images.highlighted_nodes[0] == link[1]
    assert link[0] in view.images.highlighted_nodes
    driver.move_mouse(view.images, view.images.get_node_rects()[link[0]].center())
    assert {link[0] % 30, link[0] % 30 + 30, link[1]} <= set(plot.highlighted_nodes)
    view.images.setFocus()
    driver.press_keys("Right")
    assert plot.highlighted_nodes == min(tree.cross_edges.tolist())


def test_gauge_separates_the_best_match_from_the_worst(driver, panel):
    best = panel.report.standing
    driver.press_keys("End")
    assert best.fraction > 0.9 > 0.3 > panel.report.standing.fraction
    assert panel.pair_views[0].gauge_label.text() == panel.report.standing.caption


def test_figure_1_shows_a_like_and_an_unlike_pair_and_leaves_the_search_alone(driver, panel):
    expected_names = driver.grid_names
    driver.click_widget(panel.teaching_bar.figure_button)
    like, unlike = panel.sheet.reports
    assert all(view.isVisible() for view in panel.pair_views)
    assert like.explanation.points.shape == unlike.explanation.points.shape == (30, 2)
    assert like.explanation.result.runs > unlike.explanation.result.runs
    assert like.names[0] == unlike.names[0] == "autumn-02.jpg"
    driver.qtbot.keyClick(panel.teaching_bar.count_box, Qt.Key.Key_Up)
    driver.wait_until_idle()
    assert [len(report.explanation.points) for report in panel.sheet.reports] == [40, 40]
    assert (driver.search.query.methods.spec, driver.grid_names) == ("blocks", expected_names)
    driver.press_keys("F2")
    assert [report.explanation.method.spec for report in panel.sheet.reports] == ["blocks"]


def test_any_two_selected_images_can_be_pinned(driver, panel):
    strip, names = driver.page.filmstrip, driver.grid_names
    driver.click_widget(strip, strip.get_cell_rect(3).center())
    driver.click_widget(strip, strip.get_cell_rect(7).center(), Qt.KeyboardModifier.ControlModifier)
    driver.click_widget(panel.teaching_bar.pin_button)
    driver.click_widget(strip, strip.get_cell_rect(1).center())
    assert [report.names for report in panel.sheet.reports] == [[names[3], names[7]], ["autumn-02.jpg", names[1]]]


def test_steps_build_the_tree_and_exports_say_what_the_screen_says(driver, panel, tmp_path):
    view, runs, texts, ink = panel.pair_views[0], panel.report.explanation.result.runs, [], []
    for index in range(6):
        driver.press_keys("PgDown")
        texts.append(view.sentence_label.text())
        ink.append((grab_pixels(view.plots[0].viewport()).min(axis=2) < 240).sum())
        if index >= 4:
            save(panel.sheet, path := tmp_path / f"{index}.svg")
            assert texts[-1][:40] in path.read_text()
    assert texts[0] == "Cut each picture into 30 blocks."
    assert texts[3] == f"Cut the {runs - 1} edges between the two pictures."
    assert texts[4].startswith(f"Count the pieces: R = {runs},")
    assert ink[0] < ink[1] < ink[2] < ink[3]
    assert view.gauge_label.text() in path.read_text()
