import csv
import json


def test_map_prints_csv_and_saves_figure(run_cli, image_directory, tmp_path):
    _, stdout, stderr = run_cli("map", image_directory)
    assert len(list(csv.DictReader(stdout.splitlines()))) == 15
    assert "stress" in stderr
    assert run_cli("map", image_directory, "--out", tmp_path / "map.svg")[0] == 0
    assert "<image" in (tmp_path / "map.svg").read_text()


def test_map_mosaic_assigns_unique_cell_to_each_image(run_cli, indexed_collection, scene_directory):
    rows = json.loads(run_cli("map", scene_directory, "--layout", "mosaic", "--json")[1])["pictures"]
    assert sorted(row["y"] * 9 + row["x"] for row in rows) == list(range(60))
