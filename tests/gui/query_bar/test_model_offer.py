from wwbrowser.gui.dialogs.model_download import ModelDownloadDialog


def test_one_click_installs_model_and_makes_subject_the_default(mock_hub, create_window, image_directory):
    driver = create_window().open_directory(image_directory)
    driver.click_menu_action(driver.page.method_button.method_actions["texture"])
    offer = driver.page.model_offer
    assert "Look compares colour and texture" in offer.message.text()
    assert offer.start_button.text() == "Download (1 MB)"
    assert driver.page.words_edit.isHidden()
    assert not mock_hub.requests
    driver.click_widget(offer.start_button)
    assert offer.isHidden()
    assert driver.page.words_edit.isVisible()
    assert driver.page.method_button.text() == "Subject"
    driver.window.close()
    driver = create_window().open_directory(image_directory)
    assert (driver.page.method_button.text(), driver.page.model_offer.isVisible()) == ("Subject", False)
    driver.click_menu_action(driver.page.method_button.method_actions["look"])
    driver.window.close()
    assert create_window().open_directory(image_directory).page.method_button.text() == "Look"


def test_download_stops_resumes_and_outlives_its_collection(mock_hub, create_window, image_directory, scene_directory):
    driver = create_window().open_directory(image_directory)
    mock_hub.second_half_allowed.clear()
    driver.page.model_offer.start_button.click()
    driver.wait_until(lambda: len(mock_hub.requests) == 3)
    driver.window.open_directory(scene_directory)
    driver.wait_until(lambda: driver.page and driver.page.model_offer.stop_button.isVisible())
    offer = driver.page.model_offer
    assert "Downloading" in offer.progress.label.text()
    driver.click_widget(offer.stop_button)
    assert offer.start_button.text() == "Resume"
    mock_hub.second_half_allowed.set()
    driver.click_widget(offer.start_button)
    assert mock_hub.requests[-1].headers["Range"] != "bytes=0-"
    assert driver.page.method_button.text() == "Subject"


def test_failed_download_shows_cause_and_can_be_retried(mock_hub, create_window, image_directory):
    driver, mock_hub.error_code = create_window().open_directory(image_directory), 503
    offer = driver.page.model_offer
    driver.click_widget(offer.start_button)
    assert "503 Service Unavailable" in offer.message.text()
    assert (offer.start_button.text(), driver.page.method_button.text()) == ("Try again", "Look")
    mock_hub.error_code = None
    driver.click_widget(offer.start_button)
    assert driver.page.words_edit.isVisible()


def test_dismissed_offer_stays_hidden_and_method_menu_installs_model(mock_hub, create_window, image_directory):
    driver = create_window().open_directory(image_directory)
    driver.click_widget(driver.page.model_offer.dismiss_button)
    driver.open_directory(image_directory)
    assert driver.page.model_offer.isHidden()
    driver.click_menu_action(driver.page.method_button.method_actions["semantic"])
    driver.click_widget(driver.find_dialog(ModelDownloadDialog).download_button)
    assert driver.page.words_edit.isVisible()
    assert driver.page.method_button.text() == "Subject"
