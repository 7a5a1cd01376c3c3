from functools import partial

import pytest

from wwbrowser.services import sample_collection


@pytest.mark.worker_processes
def test_sample_button_generates_and_opens_sample_collection(create_window, monkeypatch):
    paint_small_collection = partial(sample_collection.paint_collection, count_per_kind=1, long_side_px=96)
    monkeypatch.setattr(sample_collection, "paint_collection", paint_small_collection)
    driver = create_window()
    driver.click_widget(driver.window.welcome_page.sample_button)
    assert len(driver.grid_names) == 12
    assert "Synthetic" in driver.page.header.title_label.text()
