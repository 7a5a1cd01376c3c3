from pathlib import Path

import pytest

from wwbrowser.cli.app import build_app


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["index", "nowhere"], "nowhere does not exist"),
        (["compare", "a.jpg", "b.jpg"], "a.jpg: the file does not exist"),
        (["map", ".", "--out", "holiday.jpg"], "must end in one of"),
        (["index", ".", "--method", "blocks:size=3"], "has no setting 'size'"),
        (["forget", "."], "has no index"),
    ],
)
def test_app_exits_with_single_line_error_message(run_cli, arguments, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exit_message, stdout, _ = run_cli(*arguments)
    assert expected in exit_message
    assert "\n" not in exit_message
    assert stdout == ""


def test_docs_list_every_command():
    documentation = (Path(__file__).parents[2] / "docs" / "commands.md").read_text()
    names = [command.name for command in build_app().registered_commands]
    assert names
    assert [name for name in names if f"wwbrowser {name}" not in documentation] == []
