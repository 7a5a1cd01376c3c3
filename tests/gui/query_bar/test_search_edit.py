"""Search by words in the window, with the tiny model."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from support.window_driver import assert_tree_is_painted, grab_pixels

from wwbrowser.descriptors.neural.siglip2 import Siglip2Method
from wwbrowser.gui.query_bar.chips import Chip
from wwbrowser.indexing.workers.local import LocalWorkers

pytestmark = pytest.mark.usefixtures("tiny_models")


def search_words(driver, text):
    driver.press_keys("Ctrl+F")
    QTest.keyClicks(QApplication.focusWidget(), text)
    driver.press_keys("Return")


def get_classes(driver):
    return [name.partition("-")[0] for name in driver.grid_names]


def test_words_show_matches_and_heat_map(driver):
    search_words(driver, "reefs")
    assert get_classes(driver) == ["reefs"] * 5
    assert driver.page.header.summary_label.text() == "5 matches, the best first"
    assert driver.page.grid.model().format_badge(0) == "name"
    driver.click_cell(name := driver.grid_names[2])
    view = driver.page.tree_panel.heat_map_view
    assert view.isVisible()
    assert view.heat_map.image.name == name
    rect = view.image_rect.toRect()
    painted = grab_pixels(view)[rect.top() : rect.bottom(), rect.left() : rect.right()]
    assert 0.3 < painted.mean() / view.pixels.mean() < 0.9


def test_typing_searches_without_enter_and_makes_one_history_entry(driver):
    driver.press_keys("Ctrl+F")
    for part, expected_text in (("for", "for"), ("ests", "forests")):
        QTest.keyClicks(driver.page.words_edit, part)
        driver.wait_until(lambda text=expected_text: getattr(driver.search.ranking.query, "text", "") == text)
    assert get_classes(driver) == ["forests"] * 5
    driver.click_widget(driver.page.toolbar.buttons["back"])
    assert (len(driver.grid_names), driver.page.words_edit.text()) == (60, "")
    driver.click_widget(driver.page.toolbar.buttons["forward"])
    assert driver.page.words_edit.text() == "forests"
    driver.press_keys("Ctrl+F", "Esc")
    assert len(driver.grid_names) == 60


def test_words_that_nothing_fits_show_message_and_offer_closest(driver):
    search_words(driver, "giraffe")
    assert not driver.grid_names
    assert driver.page.header.summary_label.text() == "Nothing fits these words"
    assert driver.page.grid.get_placeholder_text() == "No picture here fits these words."
    driver.click_widget(driver.page.header.weak_button)
    assert len(driver.grid_names) == 60
    assert driver.search.ranking.get_label(0) == "Weak match"


def test_words_combine_with_feedback_colours_and_filters(driver):
    search_words(driver, "reefs")
    driver.press_keys("M", "Ctrl+K")
    assert get_classes(driver) == ["reefs"] * 4
    chips = [chip.label.text() for chip in driver.page.chips.findChildren(Chip) if chip.isVisible()]
    assert chips == ["In these colours", "More like"]
    panel = driver.page.tree_panel
    driver.click_widget(panel.method_selector.get_button("Subject"))
    assert_tree_is_painted(panel)
    driver.press_keys("Ctrl+Shift+L")
    QTest.keyClicks(driver.page.filter_bar.name_edit, name := driver.grid_names[1])
    driver.wait_until_idle()
    assert driver.grid_names == [name]


def test_image_query_clears_words_and_keeps_chosen_method(driver):
    driver.click_menu_action(driver.page.method_button.method_actions["look"])
    search_words(driver, "reefs")
    assert driver.page.method_button.text() == "Subject"
    name = driver.grid_names[0]
    driver.press_keys("Return")
    assert (driver.query_name, driver.page.words_edit.text(), driver.page.method_button.text()) == (name, "", "Look")


def test_window_is_usable_during_model_pass_and_resumes_it_after_restart(
    create_window, image_directory, scene_directory, monkeypatch
):
    permits, extract_batch, extracted_counts = threading.Semaphore(2), Siglip2Method.extract_batch, []

    def extract_when_permitted(method, images):
        permits.acquire()
        extracted_counts.append(len(images))
        return extract_batch(method, images)

    with ThreadPoolExecutor(8) as executor:
        monkeypatch.setattr(LocalWorkers, "submit", lambda _, *args, **kwargs: executor.submit(*args, **kwargs))
        monkeypatch.setattr(Siglip2Method, "extract_batch", extract_when_permitted)
        driver = create_window()
        try:
            driver.window.open_directory(image_directory)
            driver.wait_until(lambda: driver.page and len(extracted_counts) == 2 and driver.page.map_panel.canvas.scene)
            assert len(driver.grid_names) == 15
            driver.search.search_by_text("reefs")
            expected_text = f" · {sum(extracted_counts)} of 15 read so far"
            driver.wait_until(lambda: driver.page.header.summary_label.text().endswith(expected_text))
            assert driver.page.status_bar.index_progress.label.text().startswith("Reading subjects")
            shutil.copy(min(scene_directory.glob("cities/*")), image_directory)
            driver.wait_until(lambda: len(driver.search.ranking.snapshot) == 16)
            pending_count = driver.search.ranking.pending_count
            driver.window.close()
        finally:
            permits.release(100)
    extracted_counts.clear()
    with ThreadPoolExecutor(2) as executor:
        driver = create_window().open_directory(image_directory)
    assert sum(extracted_counts) == pending_count < 16
    search_words(driver, "reefs")
    assert driver.page.header.summary_label.text() == "5 matches, the best first"
    assert len(driver.page.map_panel.canvas.scene.arrangement.xy) == 16
