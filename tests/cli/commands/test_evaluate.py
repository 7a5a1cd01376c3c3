import csv
import json

import pytest
from typer.testing import CliRunner

from wwbrowser.cli.app import build_app
from wwbrowser.core.errors import InputError


def run_evaluate(*arguments):
    return CliRunner().invoke(build_app(), ["evaluate", *map(str, arguments)], catch_exceptions=False).stdout


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def test_evaluate_output_formats_agree_and_escape_class_names(image_directory, tmp_path):
    (image_directory / "reefs").rename(image_directory / "=$x^$")
    output_directory, options = tmp_path / "out", ["-m", "blocks", "-m", "hist-chi2", "--top", 4]
    report = json.loads(run_evaluate(image_directory, *options, "--json", "--out", output_directory))
    assert [row["method"] for row in report["methods"]] == ["blocks", "hist-chi2"]
    assert (report["top"], report["set_aside"], len(report["by_class"])) == (4, None, 6)
    assert json.loads((output_directory / "evaluation.json").read_text()) == report
    assert float(read_csv(output_directory / "methods.csv")[1]["map"]) == report["methods"][1]["map"]
    assert read_csv(output_directory / "by_class.csv")[0]["class"] == "'=$x^$"
    assert read_csv(output_directory / "curves.csv")[-1]["recall"] == "1.0"
    assert (output_directory / "evaluation.png").read_bytes().startswith(b"\x89PNG")
    lines = run_evaluate(image_directory, *options, "--by-class", "--out", tmp_path / "single.csv").splitlines()
    assert len(lines) == 9
    assert lines[1].split()[:2] == ["blocks", f"{report['methods'][0]['precision']:.3f}"]
    assert read_csv(tmp_path / "single.csv") == read_csv(output_directory / "methods.csv")


@pytest.mark.parametrize(
    "options",
    [
        ["--papers"],
        ["--papers", "--out", "out", "-m", "blocks"],
        ["--papers", "--out", "reefs/reefs-01.jpg"],
        ["--out", "result.txt"],
        ["--out", "missing/out"],
    ],
)
def test_evaluate_rejects_invalid_options_before_indexing(image_directory, data_directory, monkeypatch, options):
    monkeypatch.chdir(image_directory)
    with pytest.raises(InputError):
        run_evaluate(image_directory, *options)
    assert not list(data_directory.iterdir())


def test_evaluate_papers_writes_all_tables_and_figures_and_no_index(image_directory, data_directory, tmp_path):
    output_directory = tmp_path / "papers"
    stdout = run_evaluate(image_directory, "--papers", "--out", output_directory, "--draws", 2, "--top", 2)
    assert [path.name for path in data_directory.iterdir()] == ["exports"]
    report = json.loads((output_directory / "papers.json").read_text())
    assert (report["queries"], report["searched"]) == (9, 6)
    figure_names = [f"journal-fig-{n}" for n in (4, 5, 6, 8)] + [f"conference-fig-{n}" for n in (2, 3, 4)]
    table_names = ["journal-table-1", "journal-table-2", "journal-table-3", "conference-table-1"]
    assert {path.stem for path in output_directory.glob("*.png")} == set(figure_names)
    for name in figure_names + table_names:
        assert len(read_csv(output_directory / f"{name}.csv")) == len(report[name]) > 0
    assert [name for name in table_names if name not in stdout] == []
    assert sum(row["N=60"] for row in report["journal-table-3"]) == pytest.approx(2)
    # N=60 vectors correspond to the default of 30 blocks.
    expected = json.loads(run_evaluate(image_directory, "-m", "blocks", "--queries", 3, "--top", 2, "--json"))
    assert report["journal-table-1"][1]["N=60"] == expected["methods"][0]["precision"]
