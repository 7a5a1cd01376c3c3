"""Helpers that compare and inspect index files."""

import sqlite3
from contextlib import closing

import wwbrowser as ww
from support.image_factory import make_random_image
from wwbrowser.index.registry import get_index_path


def update_and_search(directory):
    """Update the index of `directory`, and return the full rankings of three fixed queries."""
    with ww.Collection(directory) as collection:
        collection.update()
        return [collection.search(make_random_image(seed), top=None) for seed in range(3)]


def execute_sql(directory, statement):
    with closing(sqlite3.connect(get_index_path(directory))) as connection, connection:
        return connection.execute(statement).fetchall()


def is_index_valid(directory):
    return execute_sql(directory, "PRAGMA integrity_check") == [("ok",)]
