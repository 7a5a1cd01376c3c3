"""Opening an index that is corrupt, incomplete, too new, or on a network file system."""

import sqlite3
from types import SimpleNamespace

import pytest
from support.index_inspection import execute_sql, is_index_valid, update_and_search

import wwbrowser as ww
from wwbrowser.core.errors import StorageError
from wwbrowser.index.registry import get_index_path

QUERY = "reefs/reefs-01.jpg"
PAGE_BYTES = 4096


@pytest.fixture
def expected_hits(image_directory):
    """The results of `QUERY`. The search also creates the index."""
    with ww.Collection(image_directory) as collection:
        return collection.search(QUERY)


@pytest.mark.parametrize("corruption", ["header", "pages", "truncation"])
def test_corrupt_index_is_deleted_and_rebuilt(image_directory, corruption, caplog):
    expected = update_and_search(image_directory)
    file = get_index_path(image_directory)
    data = file.read_bytes()
    corrupt_data = {
        "header": b"x" * 99 + data[99:],
        "pages": data[: 2 * PAGE_BYTES].ljust(len(data), b"x"),
        "truncation": data[:20_000],
    }
    file.write_bytes(corrupt_data[corruption])
    assert update_and_search(image_directory) == expected
    assert "was damaged" in caplog.text
    assert list(file.parent.iterdir()) == [file]
    ww.forget_index(image_directory)
    assert not list(file.parent.iterdir())


@pytest.mark.parametrize("command", ["index", "map"])
def test_command_repairs_zeroed_thumbnail_page(run_cli, image_directory, expected_hits, tmp_path, command, caplog):
    [(root_page,)] = execute_sql(image_directory, "SELECT rootpage FROM sqlite_schema WHERE name = 'thumbnails'")
    with get_index_path(image_directory).open("r+b") as file:
        file.seek((root_page - 1) * PAGE_BYTES)
        file.write(bytes(PAGE_BYTES))
    options = ["--out", tmp_path / "map.png"] if command == "map" else []
    assert run_cli(command, image_directory, *options)[0] == 0
    assert "was damaged" in caplog.text
    assert is_index_valid(image_directory)
    with ww.Collection(image_directory) as collection:
        assert collection.search(QUERY) == expected_hits


def test_missing_artifacts_are_recomputed(image_directory, expected_hits):
    execute_sql(image_directory, "DELETE FROM artifacts")
    with ww.Collection(image_directory) as collection:
        assert collection.search(QUERY) == expected_hits
    assert execute_sql(image_directory, "SELECT count(*) FROM artifacts WHERE kind = 'graph'") == [(1,)]


@pytest.mark.usefixtures("expected_hits")
def test_index_from_newer_version_is_rejected_unmodified(image_directory):
    execute_sql(image_directory, "PRAGMA user_version = 999")
    expected_bytes = get_index_path(image_directory).read_bytes()
    with pytest.raises(StorageError, match="newer wwbrowser"):
        ww.Collection(image_directory)
    assert [file.read_bytes() for file in get_index_path(image_directory).parent.iterdir()] == [expected_bytes]


def test_old_sqlite_is_rejected_before_index_is_created(image_directory, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 36, 0))
    with pytest.raises(StorageError, match=r"needs SQLite 3\.37"):
        ww.Collection(image_directory)
    assert not get_index_path(image_directory).exists()


@pytest.mark.usefixtures("expected_hits")
@pytest.mark.parametrize(("fstype", "options"), [("nfs4", "rw"), ("cifs", "rw"), ("NTFS", "rw,remote")])
def test_network_file_system_disables_wal(image_directory, data_directory, monkeypatch, fstype, options):
    assert execute_sql(image_directory, "PRAGMA journal_mode") == [("wal",)]
    mounts = [
        SimpleNamespace(mountpoint="/", fstype="ext4", opts="rw"),
        SimpleNamespace(mountpoint=str(data_directory), fstype=fstype, opts=options),
    ]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    with ww.Collection(image_directory) as collection:
        (image_directory / "reefs/reefs-02.jpg").unlink()
        assert collection.update().removed == 1
    assert execute_sql(image_directory, "PRAGMA journal_mode") == [("delete",)]
