import numpy as np
import pytest

import wwbrowser as ww
from wwbrowser.gui.dialogs.method_settings import MethodSettingsDialog
from wwbrowser.gui.explanation.block_scatter import BlockScatterDialog


def test_block_count_applies_to_query_tree_and_block_scatter(create_window, image_directory):
    driver = create_window().open_directory(image_directory)
    driver.click_cell("reefs-01.jpg")
    driver.click_menu_action(driver.page.method_button.method_actions["blocks"])
    driver.click_menu_action(driver.page.method_button.settings_action)
    dialog = driver.find_dialog(MethodSettingsDialog)
    dialog.editors["count"].selectAll()
    driver.qtbot.keyClicks(dialog.editors["count"], "12")
    driver.click_widget(dialog.apply_button)
    assert driver.search.query.methods.spec == "blocks:count=12"
    assert len(driver.page.tree_panel.report.explanation.sample_indices) == 48

    images = driver.page.tree_panel.pair_views[0].images
    driver.click_widget(images, images.get_node_rects()[5].center())
    scatter_dialog = driver.find_dialog(BlockScatterDialog)
    expected_vectors = ww.describe(image_directory / "reefs/reefs-01.jpg", "blocks:count=12")[[5, 17]]
    assert np.array([scatter_dialog.average_vector, scatter_dialog.principal_vector]) == pytest.approx(
        expected_vectors, abs=1e-3
    )
