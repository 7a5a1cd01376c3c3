from PySide6.QtCore import Qt

from wwbrowser.gui.dialogs.method_weights import MethodWeightsDialog


def test_slider_weights_apply_to_query_and_each_method_has_a_tree(create_window, image_directory):
    driver = create_window().open_directory(image_directory)
    driver.click_cell("reefs-01.jpg")
    driver.click_menu_action(driver.page.method_button.weights_action)
    dialog = driver.find_dialog(MethodWeightsDialog)
    driver.qtbot.keyClick(dialog.sliders["colour"], Qt.Key.Key_End)
    driver.click_widget(dialog.apply_button)
    assert driver.page.method_button.text() == "67% Colour + 33% Texture"
    driver.click_widget(driver.page.tree_panel.method_selector.get_button("Texture"))
    assert driver.page.tree_panel.report.explanation.method.name == "texture"
