import json

from support.described_files import read_tree

A, B = "reefs/reefs-01.jpg", "forests/forests-02.jpg"


def list_names(output):
    return [line.rpartition("/")[2] for line in output.splitlines()]


def test_mark_details_search_and_undo(run_cli, image_directory):
    assert run_cli("mark", image_directory, A, B, "--rating", "4", "--tag", "best", "--flag", "pick", "--keep")[0] == 0
    (details,) = json.loads(run_cli("details", image_directory, A)[1])
    assert (details["rating"], details["flag"], details["tags"], details["keep"]) == (4, "pick", ["best"], True)
    arguments = "search", image_directory, "--min-rating", "4", "--tag", "best", "--flag", "pick"
    assert list_names(run_cli(*arguments, "--save", "Good")[1]) == ["forests-02.jpg", "reefs-01.jpg"]
    run_cli("mark", image_directory, B, "--untag", "best")
    assert list_names(run_cli("search", image_directory, "--saved", "Good")[1]) == ["reefs-01.jpg"]
    assert run_cli("undo")[2] == "Undone: Untag 1 picture: best\n"
    assert json.loads(run_cli("details", image_directory)[1]) == {"tags": {"best": 2}, "searches": ["Good"]}
    assert "not a picture of" in run_cli("mark", image_directory, "absent.jpg", "--rating", "1")[0]


def test_album_is_ordered_searched_and_exported(run_cli, image_directory, tmp_path):
    run_cli("album", image_directory, "Board", B, A)
    assert list_names(run_cli("album", image_directory, "Board", A, "--before", B)[1]) == [
        "reefs-01.jpg",
        "forests-02.jpg",
    ]
    assert run_cli("album", image_directory)[1] == "2\tBoard\n"
    similar = list_names(run_cli("search", image_directory, "--like-album", "Board", "--top", "6")[1])
    assert {name.partition("-")[0] for name in similar} == {"reefs", "forests"}
    run_cli(
        "album",
        image_directory,
        "Board",
        "--copy-to",
        tmp_path / "out",
        "--out",
        tmp_path / "sheet.svg",
        "--title",
        "Mood $1$",
    )
    assert sorted(read_tree(tmp_path / "out")) == ["01 reefs-01.jpg", "02 forests-02.jpg"]
    assert "Mood $1$" in (tmp_path / "sheet.svg").read_text()


def test_catalog_move_and_sidecar_commands(run_cli, image_directory, tmp_path):
    run_cli("mark", image_directory, A, "--rating", "3")
    run_cli("catalog", "export", tmp_path / "catalog.json")
    run_cli("undo")
    assert run_cli("undo")[2] == "There is nothing to undo.\n"
    assert "1 picture" in run_cli("catalog", "import", tmp_path / "catalog.json")[2]
    assert list_names(run_cli("sidecars", image_directory)[1]) == ["reefs-01.jpg.xmp"]
    run_cli("catalog", "protect", image_directory / "forests")
    exit_code, _, stderr = run_cli("move", image_directory, A, B, "--to", tmp_path / "out")
    assert ("1 file not moved" in exit_code, "protected folder" in stderr) == (True, True)
    assert sorted(read_tree(tmp_path / "out")) == ["reefs-01.jpg", "reefs-01.jpg.xmp"]
