"""Transactions, migrations and error translation of `Database`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from wwbrowser.core.errors import CorruptIndexError, StorageError
from wwbrowser.core.sqlite import Database, list_database_files


def create_items_table(connection):
    connection.executescript("CREATE TABLE items (value INTEGER UNIQUE); INSERT INTO items VALUES (1)")


def create_tags_table(connection):
    connection.executescript("CREATE TABLE tags (name TEXT); UPDATE items SET value = value + 10")


def list_values(database):
    return [value for (value,) in database.fetch_rows("SELECT value FROM items ORDER BY value")]


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "test.sqlite", [create_items_table])) as database:
        yield database


def test_write_transaction_is_invisible_until_commit(database):
    with database.open_write_transaction() as connection:
        connection.execute("INSERT INTO items VALUES (2)")
        assert list_values(database) == [1]
    assert list_values(database) == [1, 2]


@pytest.mark.parametrize("error_type", [ValueError, KeyboardInterrupt])
def test_write_transaction_rolls_back_on_exception(database, error_type):
    with pytest.raises(error_type), database.open_write_transaction() as connection:
        connection.execute("INSERT INTO items VALUES (2)")
        raise error_type
    assert list_values(database) == [1]
    with database.open_write_transaction() as connection:
        connection.execute("INSERT INTO items VALUES (3)")
    assert list_values(database) == [1, 3]


def test_sql_error_rolls_back_and_raises_storage_error(database):
    with pytest.raises(StorageError, match="UNIQUE constraint"), database.open_write_transaction() as connection:
        connection.executemany("INSERT INTO items VALUES (?)", [(2,), (1,)])
    assert list_values(database) == [1]


def test_concurrent_write_transactions_are_serialized(database):
    def increment_value(_):
        with database.open_write_transaction() as connection:
            [(value,)] = connection.execute("SELECT value FROM items")
            connection.execute("UPDATE items SET value = ?", (value + 1,))

    with ThreadPoolExecutor(4) as executor:
        list(executor.map(increment_value, range(100)))
    assert list_values(database) == [101]


def test_fetch_value_returns_first_column_or_none(database):
    assert database.fetch_value("SELECT value, 5 FROM items WHERE value = ?", 1) == 1
    assert database.fetch_value("SELECT value FROM items WHERE value = ?", 2) is None


def test_each_migration_runs_once(database):
    for _ in range(2):
        with closing(Database(database.path, [create_items_table, create_tags_table])) as upgraded:
            assert upgraded.fetch_value("PRAGMA user_version") == 2
            assert list_values(upgraded) == [11]


@pytest.mark.parametrize("error_type", [StorageError, RuntimeError])
def test_failing_migration_leaves_version_and_tables_unchanged(database, error_type):
    def fail_migration(connection):
        connection.executescript("ALTER TABLE items RENAME TO renamed")
        if error_type is StorageError:
            connection.execute("INVALID SQL")
        raise RuntimeError

    database.close()
    with pytest.raises(error_type):
        Database(database.path, [create_items_table, create_tags_table, fail_migration])
    assert list_database_files(database.path) == [database.path]
    with closing(Database(database.path, [create_items_table])) as reopened:
        assert reopened.fetch_value("PRAGMA user_version") == 1
        assert reopened.fetch_rows("SELECT name FROM sqlite_schema WHERE type = 'table'") == [("items",)]
        assert list_values(reopened) == [1]


def test_invalid_file_raises_corrupt_index_error(tmp_path):
    (path := tmp_path / "invalid.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(CorruptIndexError, match=r"invalid\.sqlite"):
        Database(path, [create_items_table])


def test_missing_parent_directory_raises_storage_error(tmp_path):
    with pytest.raises(StorageError, match="cannot be used"):
        Database(tmp_path / "missing/test.sqlite", [create_items_table])


def test_close_lets_open_transaction_finish_and_rejects_new_queries(database):
    with database.open_write_transaction() as connection:
        database.close()
        connection.execute("INSERT INTO items VALUES (2)")
    assert list_database_files(database.path) == [database.path]
    with pytest.raises(StorageError, match="has been closed"):
        list_values(database)
    with closing(Database(database.path, [create_items_table])) as reopened:
        assert list_values(reopened) == [1, 2]
