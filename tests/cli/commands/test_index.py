import json


def test_index_reports_counts_and_skipped_files(run_cli, image_directory):
    (image_directory / "bad\x1b[2J.jpg").write_text("hello")
    exit_code, stdout, stderr = run_cli("index", image_directory)
    assert (exit_code, stdout) == (0, "15 pictures: 15 added, 0 changed, 0 moved, 0 removed, 1 skipped\n")
    assert "bad\ufffd[2J.jpg: not a picture" in stderr
    second_report = json.loads(run_cli("index", image_directory, "--json")[1])
    assert (second_report["pictures"], second_report["added"], len(second_report["skipped"])) == (15, 0, 1)
