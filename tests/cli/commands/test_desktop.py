import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
def test_desktop_installs_icon_and_entry_for_current_interpreter(run_cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    run_cli("desktop")
    assert f'Exec="{sys.executable}"' in (tmp_path / "applications" / "wwbrowser.desktop").read_text()
    assert (tmp_path / "icons/hicolor/scalable/apps/wwbrowser.svg").exists()
