import threading

import pytest

from wwbrowser.gui.app import export_controller


@pytest.mark.parametrize("action", ["close", "quit"])
def test_a_pending_copy_finishes_when_its_collection_or_window_closes(driver, tmp_path, monkeypatch, action):
    may_copy, copy_pictures = threading.Event(), export_controller.copy_pictures
    monkeypatch.setattr(
        export_controller, "copy_pictures", lambda *args, **kwargs: may_copy.wait(90) and copy_pictures(*args, **kwargs)
    )
    monkeypatch.setattr(
        export_controller, "choose_directory", lambda _parent, _title, on_chosen, _start: on_chosen(tmp_path)
    )
    driver.press_keys("Ctrl+A")
    driver.window.action_registry["copy_to"].trigger()
    driver.page.closing.connect(may_copy.set)
    driver.window.action_registry[action].trigger()
    if action == "close":
        driver.wait_until_idle()
    assert len(list(tmp_path.iterdir())) == 60
