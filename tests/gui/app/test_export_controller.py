import csv

import numpy as np
from PySide6.QtWidgets import QFileDialog

import wwbrowser as ww
from wwbrowser.gui.dialogs.name_prompt import NamePrompt


def accept_file_dialog(driver, path):
    dialog = driver.find_dialog(QFileDialog)
    dialog.selectFile(str(path))
    dialog.findChild(type(dialog.focusWidget()), "fileNameEdit").setText(str(path))
    dialog.accept()
    driver.window.activateWindow()
    driver.wait_until_idle()


def test_copy_selection_renames_instead_of_overwriting(driver, tmp_path):
    driver.click_cell("reefs-01.jpg")
    driver.press_keys("Shift+Right")
    output_directory = tmp_path / "output"
    output_directory.mkdir()
    existing_path = output_directory / driver.grid_names[0]
    existing_path.write_text("existing")
    driver.press_keys("Ctrl+Shift+S")
    accept_file_dialog(driver, output_directory)
    assert existing_path.read_text() == "existing"
    assert len(list(output_directory.iterdir())) == 3
    assert driver.page.status_bar.export_progress.label.text().endswith("output; 1 got a number, as the name was taken")


def test_exports_write_results_sheet_map_and_tree(driver, tmp_path):
    driver.click_cell("reefs-01.jpg")
    driver.press_keys("Shift+Right")
    for kind, name in {"results": "results.csv", "sheet": "sheet.png", "map": "map.svg", "tree": "tree.svg"}.items():
        driver.window.action_registry[f"export_{kind}"].trigger()
        if kind == "sheet":
            driver.click_widget(driver.find_dialog(NamePrompt).apply_button)
        accept_file_dialog(driver, tmp_path / name)
    assert len(np.unique(ww.load_image(tmp_path / "sheet.png").reshape(-1, 3), axis=0)) > 1000
    assert (tmp_path / "map.svg").read_text().count("<image") > 10
    assert (tmp_path / "tree.svg").read_text().count("<image") == 2
    rows = csv.DictReader((tmp_path / "results.csv").read_text().splitlines())
    assert [row["path"].rpartition("/")[2] for row in rows] == driver.grid_names


def test_mosaic_export_keeps_grid_shape_and_appends_suffix_to_dotted_name(driver, tmp_path):
    driver.press_keys("K")
    driver.click_widget(driver.page.map_panel.style_selector.get_button("Mosaic"))
    driver.window.action_registry["export_map"].trigger()
    accept_file_dialog(driver, tmp_path / "mosaic v1.2")
    column_count, row_count = driver.page.map_panel.canvas.scene.arrangement.xy.max(axis=0) + 0.5
    assert ww.load_image(tmp_path / "mosaic v1.2.png").shape == (160 * row_count, 160 * column_count, 3)
