from wwbrowser.gui.app.system_check import get_install_command


def test_install_command_lists_packages_of_missing_libraries():
    assert get_install_command({"libmissing.so.1": ("libmissing1", "libmissing1")}).endswith("install -y libmissing1")
    assert get_install_command({}) is None
