import csv
import io
import json
import sys

import pytest
from support.image_factory import list_directory_state, make_random_image, save_pixels
from support.temporary_trash import create_temporary_trash


@pytest.fixture(autouse=True)
def trash_directory(monkeypatch, tmp_path):
    return create_temporary_trash(monkeypatch, tmp_path / "user")


@pytest.fixture
def image_directory(tmp_path):
    save_pixels(tmp_path / "images" / "large.png", make_random_image(0, (120, 160)))
    save_pixels(tmp_path / "images" / "small.jpg", make_random_image(0, (60, 80)), quality=90)
    return save_pixels(tmp_path / "images" / "other.png", make_random_image(1)).parent


@pytest.fixture
def run_duplicates(run_cli, monkeypatch, image_directory):
    """A function that runs the command. stdin is a terminal only if `terminal_input` is given."""

    def run_command(*arguments, terminal_input=None):
        stdin = io.StringIO(terminal_input)
        stdin.isatty = lambda: terminal_input is not None
        monkeypatch.setattr(sys, "stdin", stdin)
        return run_cli("duplicates", image_directory, *arguments)

    return run_command


def test_duplicates_lists_groups_as_text_json_and_csv(run_duplicates, image_directory, tmp_path):
    exit_code, stdout, stderr = run_duplicates()
    assert exit_code == 0
    assert stdout == f"1\tkeep\t{image_directory / 'large.png'}\n1\tcopy\t{image_directory / 'small.jpg'}\n"
    assert "1 group: 0 identical, 1 copy, 0 similar" in stderr
    rows = json.loads(run_duplicates("--json")[1])
    assert [(row["group"], row["keep"], row["width"]) for row in rows] == [(1, True, 160), (1, False, 80)]
    assert [(row["match"], row["compared_with"]) for row in rows] == [(None, None), ("copy", rows[0]["path"])]
    run_duplicates("--out", tmp_path / "copies.csv")
    csv_rows = csv.DictReader((tmp_path / "copies.csv").read_text().splitlines())
    assert [row["path"] for row in csv_rows] == [row["path"] for row in rows]


def test_duplicates_trash_moves_nothing_without_confirmation(run_duplicates, image_directory):
    initial_state = list_directory_state(image_directory)
    assert "needs a terminal" in run_duplicates("--trash")[0]
    assert "only goes with" in run_duplicates("--yes")[0]
    for terminal_input in ("", "\n", "no\n"):
        assert "Move 1 file to the trash?" in run_duplicates("--trash", terminal_input=terminal_input)[2]
    assert list_directory_state(image_directory) == initial_state


@pytest.mark.parametrize(("arguments", "terminal_input"), [(["--yes"], None), ([], "y\n")])
def test_duplicates_trash_moves_copies_after_confirmation(run_duplicates, trash_directory, arguments, terminal_input):
    exit_code, stdout, stderr = run_duplicates("--trash", "--json", *arguments, terminal_input=terminal_input)
    assert (exit_code, len(json.loads(stdout))) == (0, 2)
    assert "Moved 1 file" in stderr
    assert [path.name for path in trash_directory.iterdir()] == ["small.jpg"]
    assert run_duplicates("--json")[1] == "[]\n"


def test_duplicates_trash_fails_with_reason_if_trash_is_unavailable(run_duplicates, image_directory, trash_directory):
    trash_directory.parents[1].write_text("a regular file at the path of a parent directory of the trash")
    exit_message, _, stderr = run_duplicates("--trash", "--yes")
    assert exit_message == "wwbrowser: 1 file not moved"
    assert "small.jpg: there is no trash" in stderr
    assert (image_directory / "small.jpg").exists()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--match", "identical"], {"large (1).png"}),
        ([], {"large (1).png", "small.jpg"}),
        (["--match", "similar"], {"large (1).png", "small.jpg", "mirrored.png"}),
    ],
)
def test_duplicates_match_selects_kinds_to_trash(run_duplicates, image_directory, trash_directory, arguments, expected):
    save_pixels(image_directory / "large (1).png", make_random_image(0, (120, 160)))
    save_pixels(image_directory / "mirrored.png", make_random_image(0, (90, 120))[:, ::-1])
    exit_code, stdout, _ = run_duplicates("--trash", "--yes", *arguments)
    assert [line.split("\t")[1] for line in stdout.splitlines()] == ["keep", "identical", "similar", "copy"]
    assert (exit_code, {path.name for path in trash_directory.iterdir()}) == (0, expected)
