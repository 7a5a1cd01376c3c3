import pytest
from PySide6.QtCore import Qt
from support.config import override_config

import wwbrowser as ww
from wwbrowser.search import scoring


def test_look_explanation_reports_colour_share_and_block_means(driver):
    driver.click_cell("reefs-01.jpg")
    assert "% colour and" in driver.page.tree_panel.report.explanation.summary
    expected_mean = ww.load_image(driver.search.query.image.path).astype(float).mean(axis=(0, 1))
    assert driver.page.tree_panel.report.explanation.provenances[0].coordinates.mean(axis=0) == pytest.approx(
        expected_mean, abs=2
    )


def test_significance_filter_hides_results_and_reports_count(driver):
    driver.click_cell("deserts-01.jpg")
    driver.press_keys("Ctrl+Shift+L")
    driver.qtbot.keyClick(driver.page.filter_bar.significance_box, Qt.Key.Key_Down)
    driver.wait_until_idle()
    hidden_count = 59 - len(driver.grid_names)
    assert hidden_count > 0
    assert f"{hidden_count} hidden" in driver.page.header.summary_label.text()


def test_scrolling_past_shortlist_loads_remaining_results(driver, monkeypatch):
    def get_shortlist_size(_config, _image_count, _methods, top_k):
        return 25 if top_k <= 100 else 0

    monkeypatch.setattr(scoring, "get_shortlist_size", get_shortlist_size)
    override_config(monkeypatch, mean_colour_candidate_count=1, expansion_seed_count=0)
    driver.page.toolbar.size_slider.setValue(400)
    driver.click_cell("reefs-01.jpg")
    assert len(driver.grid_names) < 30
    assert driver.page.header.summary_label.text().startswith("59 pictures")
    driver.press_keys("End")
    assert len(driver.grid_names) == 59
