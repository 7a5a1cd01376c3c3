from support.window_driver import assert_tree_is_painted

import wwbrowser as ww
from wwbrowser.core.tasks import SILENT_TASK
from wwbrowser.descriptors.base import PointSetMethod
from wwbrowser.descriptors.registry import METHODS
from wwbrowser.services.requirements import Requirements


def test_every_method_updates_ranking_explanation_and_map(create_window, image_directory, tiny_models):
    methods = [method_type() for method_type in METHODS.values()]
    with ww.Collection(image_directory) as collection:
        collection.service.update_index(Requirements(frozenset(methods)), SILENT_TASK)
        driver = create_window().open_directory(image_directory)
        driver.click_cell("reefs-01.jpg")
        for method in methods:
            driver.click_menu_action(driver.page.method_button.method_actions[method.name])
            expected_hits = collection.search("reefs/reefs-01.jpg", method=method.name)
            assert driver.grid_names == [hit.path.name for hit in expected_hits]
            assert len(driver.page.map_panel.canvas.scene.arrangement.xy) == 15
            driver.assert_cell_shows(next(image_directory.rglob(driver.grid_names[0])))
            explanation = (report := driver.page.tree_panel.report) and report.explanation
            if isinstance(method, PointSetMethod):
                assert explanation.result.statistic == driver.search.ranking.raw_scores[0]
                assert_tree_is_painted(driver.page.tree_panel)
            else:
                assert not explanation


def test_outlier_query_replaces_and_disables_method_without_embeddings(driver):
    driver.click_menu_action(driver.page.method_button.method_actions["blocks"])
    driver.press_keys("Ctrl+Shift+U")
    assert len(driver.grid_names) == 60
    assert driver.page.method_button.text() == "Look"
    assert not driver.page.method_button.method_actions["blocks"].isEnabled()
