def test_unusual_matches_python_api_and_reports_hidden_count(run_cli, indexed_collection, scene_directory):
    options = "--within", "subfolder", "--top", 2, "--subfolder", scene_directory / "reefs"
    _, stdout, stderr = run_cli("unusual", scene_directory, *options)
    hits = indexed_collection.unusual(2, within="subfolder", subfolder="reefs")
    assert len(hits) == 2
    assert [line.split("\t")[2] for line in stdout.splitlines()] == [str(hit.path) for hit in hits]
    assert "55 pictures hidden" in stderr
