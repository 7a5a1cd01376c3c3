from dataclasses import replace

from support.duplicates_dialog import open_dialog

from wwbrowser.duplicates.groups import Duplicates


def test_visible_range_stays_small_with_thousands_of_groups(driver):
    dialog = open_dialog(driver)
    groups, view = dialog.model.duplicates.groups, dialog.view
    large_group = [replace(groups[0][0], inode=(0, index)) for index in range(50)]
    dialog.model.set_duplicates(Duplicates([*groups * 2500, large_group]))
    driver.press_keys("End")
    visible_positions = view.find_positions(view.viewport().rect())
    assert len(visible_positions) < 30
    assert visible_positions[-1] == view.currentIndex().row() == dialog.model.rowCount() - 1
