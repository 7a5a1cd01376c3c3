import resource

import pytest

import wwbrowser as ww


def read_all_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf", "csv", "json"])
def test_export_requires_force_unless_file_is_unchanged_export(
    run_cli, indexed_collection, scene_directory, tmp_path, suffix
):
    path = tmp_path / f"out.{suffix}"
    arguments = "search", scene_directory, "reefs/reefs-01.jpg", "--top", 2, "--out", path
    assert [run_cli(*arguments)[0] for _ in range(2)] == [0, 0]
    for file_bytes in (path.read_bytes() + b"appended notes", b"another program's file"):
        path.write_bytes(file_bytes)
        assert "--force" in run_cli(*arguments)[0]
        with pytest.raises(ww.InputError, match="did not write"):
            ww.save(indexed_collection.map(), path)
        assert path.read_bytes() == file_bytes
    assert run_cli(*arguments, "--force")[0] == 0
    assert path.read_bytes() != file_bytes
    path.write_bytes(file_bytes)
    ww.save(indexed_collection.map(), path, overwrite=True)
    assert path.read_bytes() != file_bytes
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("arguments", "name"), [([], "methods.csv"), (["--papers"], "journal-fig-4.png")])
def test_export_to_directory_rejects_conflicting_user_file(run_cli, scene_directory, tmp_path, arguments, name):
    (tmp_path / name).write_text("user data")
    assert "--force" in run_cli("evaluate", scene_directory, *arguments, "--out", tmp_path)[0]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["user data"]


@pytest.mark.parametrize("name", ["out.csv", "out.png", "copies"])
def test_failed_write_preserves_existing_files_and_reports_path(indexed_collection, tmp_path, tmp_path_factory, name):
    hits, path = indexed_collection.search("reefs/reefs-01.jpg", None), tmp_path / name
    export_hits = ww.copy_pictures if name == "copies" else ww.save
    export_hits(hits[:1], path)
    expected = read_all_files(tmp_path)
    assert len(expected) == 1
    limits, size_limit = resource.getrlimit(resource.RLIMIT_FSIZE), 1000
    if name == "copies":
        # The limit must leave room for the journal.
        size_limit, hits = 2**20, [tmp_path_factory.mktemp("large") / "large.jpg"]
        hits[0].write_bytes(bytes(size_limit + 1))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, limits[1]))
    try:
        with pytest.raises(ww.WWBrowserError, match=f"{name}.* cannot be written: File too large"):
            export_hits(hits[:50], path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert read_all_files(tmp_path) == expected
