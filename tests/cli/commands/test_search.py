import csv
import json

import pytest
from support.config import override_config
from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww
from wwbrowser.services.index_service import IndexService

REEF, DESERT = "reefs/reefs-01.jpg", "deserts/deserts-01.jpg"


def test_search_text_json_and_csv_match_python_api(run_cli, image_directory, tmp_path):
    arguments = "search", image_directory, image_directory / REEF, "--top", 3
    stdout = run_cli(*arguments)[1]
    json_rows = json.loads(run_cli(*arguments, "--json")[1])
    run_cli(*arguments, "--out", tmp_path / "hits.csv")
    with ww.Collection(image_directory) as collection:
        hits = collection.search(image_directory / REEF, 3)
    expected_paths = [str(hit.path) for hit in hits]
    assert len(expected_paths) == 3
    assert [line.split("\t")[2] for line in stdout.splitlines()] == expected_paths
    assert [(row["path"], row["w"]) for row in json_rows] == [(str(hit.path), hit.w) for hit in hits]
    assert [row["path"] for row in csv.DictReader((tmp_path / "hits.csv").read_text().splitlines())] == expected_paths


@pytest.mark.parametrize(
    ("arguments", "api_options"),
    [
        ([REEF, "--region", "0.2,0.2,0.8,0.9"], {"query": REEF, "region": (0.2, 0.2, 0.8, 0.9)}),
        (["--colours", "#c0392b:2", "--colors", "f5deb3"], {"colours": {"c0392b": 2, "f5deb3": 1}}),
        (["--more", REEF, "--less", DESERT], {"more": REEF, "less": DESERT}),
        ([REEF, "--other-folders", "--name", "02"], {"query": REEF, "other_folders": True, "name": "02"}),
        (["--subfolder", "reefs/", "--taken-from", "1990-01-01", "--fold-bursts"], {"subfolder": "reefs"}),
    ],
)
def test_search_options_match_python_api(run_cli, indexed_collection, scene_directory, arguments, api_options):
    exit_code, stdout, _ = run_cli("search", scene_directory, *arguments, "--top", 4, "--json")
    hits, rows = indexed_collection.search(top=4, **api_options), json.loads(stdout)
    assert (exit_code, len(rows)) == (0, 4)
    assert [(row["path"], row["score"]) for row in rows] == [(str(hit.path), hit.score) for hit in hits]
    assert [row.get("left") for row in rows] == [hit.area and hit.area[0] for hit in hits]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give a picture"),
        ([REEF, "--region", "0,0,1"], "four numbers"),
        (["--colours", "red"], "not a colour"),
        ([REEF, "--taken-from", "May"], "not a date"),
        ([REEF, "--subfolder", "reef"], "no pictures in a subfolder"),
        ([REEF, "--min-megapixels", 5, "--max-megapixels", 2], "swap the limits"),
    ],
)
def test_search_rejects_invalid_options(run_cli, indexed_collection, scene_directory, arguments, message):
    assert message in run_cli("search", scene_directory, *arguments)[0]


def test_search_applies_default_limit_only_to_ranked_queries(run_cli, indexed_collection, scene_directory):
    assert len(run_cli("search", scene_directory, "--name", "jpg")[1].splitlines()) == 60
    assert len(run_cli("search", scene_directory, REEF, "--name", "jpg")[1].splitlines()) == 20


def test_search_includes_files_added_after_indexing(run_cli, image_directory, tmp_path):
    run_cli("index", image_directory)
    added_path = save_pixels(image_directory / "new.png", make_random_image(1))
    query_path = save_pixels(tmp_path / "query.png", make_random_image(1))
    assert run_cli("search", image_directory, query_path, "--top", 1)[1].endswith(f"{added_path}\n")


def test_search_accepts_concurrent_scan_only_if_directory_is_unchanged(run_cli, image_directory, monkeypatch):
    accept_scan, scan_acceptances = IndexService.accept_scan, []

    def record_acceptance(*arguments):
        report = accept_scan(*arguments)
        scan_acceptances.append(report is not None)
        return report

    initial_stdout = run_cli("search", image_directory, REEF)[1]
    assert "reefs-02" in initial_stdout
    override_config(monkeypatch, min_concurrent_scan_count=1)
    monkeypatch.setattr(IndexService, "accept_scan", record_acceptance)
    with monkeypatch.context() as patch:
        patch.setattr(IndexService, "update_index", lambda *_: pytest.fail("an accepted scan must skip the update"))
        assert run_cli("search", image_directory, REEF)[1] == initial_stdout
    assert scan_acceptances == [True]
    (image_directory / "reefs" / "reefs-02.jpg").unlink()
    exit_code, stdout, _ = run_cli("search", image_directory, REEF)
    assert (exit_code, scan_acceptances) == (0, [True, False])
    assert "reefs-02" not in stdout


def test_search_writes_contact_sheet_and_copies_without_overwriting(run_cli, image_directory, tmp_path):
    copy_directory, sheet_path = tmp_path / "copies", tmp_path / "sheet.svg"
    for _ in range(2):
        run_cli("search", image_directory, REEF, "--top", 2, "--copy-to", copy_directory, "--out", sheet_path)
    assert sheet_path.read_text().count("<image") == 2
    copies = sorted(copy_directory.iterdir())
    assert [path.stem.endswith(" (2)") for path in copies] == [True, False] * 2
    assert copies[0].read_bytes() == (image_directory / "reefs" / copies[1].name).read_bytes()
