from wwbrowser.gui.dialogs.model_download import ModelDownloadDialog


def test_download_needs_confirmation_and_can_be_retried_after_error(mock_hub, driver):
    driver.click_menu_action(driver.page.method_button.method_actions["content"])
    dialog = driver.find_dialog(ModelDownloadDialog)
    assert "MB from Hugging Face" in dialog.message.text()
    assert not mock_hub.requests
    assert driver.page.method_button.text() == "Look"

    mock_hub.error_code = 404
    driver.click_widget(dialog.download_button)
    assert "404 Not Found" in dialog.error_label.text()
    mock_hub.error_code = None
    driver.click_widget(dialog.download_button)
    assert driver.search.query.methods.spec == "content"
