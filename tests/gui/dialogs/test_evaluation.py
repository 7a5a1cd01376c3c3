from PySide6.QtWidgets import QApplication
from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.gui.dialogs.evaluation import EvaluationDialog


def run_evaluation(driver):
    driver.window.action_registry["evaluate"].trigger()
    dialog = driver.find_dialog(EvaluationDialog)
    driver.click_widget(dialog.run_button)
    return dialog


def test_table_matches_api_and_has_one_child_row_per_class(create_window, image_directory):
    row = run_evaluation(create_window().open_directory(image_directory)).table.topLevelItem(1)
    expected = ww.evaluate(image_directory, "blocks").results[0]
    assert row.text(1).startswith(f"{expected.overall.precision.mean:.3f}")
    assert row.childCount() == 3


def test_intervals_fit_their_columns_in_a_narrow_dialog(create_window, image_directory):
    dialog = run_evaluation(create_window().open_directory(image_directory))
    dialog.resize(900, 600)
    table = dialog.table
    QApplication.processEvents()
    assert table.header().length() <= table.viewport().width()
    assert all(table.columnWidth(column) >= table.sizeHintForColumn(column) for column in (1, 2, 3))


def test_collection_without_classes_shows_error(create_window, tmp_path):
    for index in range(3):
        save_pixels(tmp_path / f"{index}.png", make_random_image(index))
    dialog = run_evaluation(create_window().open_directory(tmp_path))
    assert "class" in dialog.error_label.text()
