import json

import pytest

import wwbrowser as ww


def test_save_accepts_single_path(tmp_path):
    ww.save("a.jpg", tmp_path / "paths.csv")
    assert (tmp_path / "paths.csv").read_text().split() == ["path", "a.jpg"]


def test_save_accepts_duplicate_groups(image_directory, tmp_path):
    with ww.Collection(image_directory) as collection:
        ww.copy_pictures(collection.search("reefs/reefs-01.jpg", 1, on_progress=None), image_directory / "backup")
        assert collection.update(on_progress=None).added == 1
        ww.save(collection.duplicates(), tmp_path / "groups.json")
    assert [row["match"] for row in json.loads((tmp_path / "groups.json").read_text())] == [None, "identical"]


def test_save_rejects_unsupported_items(tmp_path):
    with pytest.raises(ww.InputError, match="save takes"):
        ww.save([1, 2], tmp_path / "numbers.csv")


def test_collection_search_rejects_float_top(indexed_collection):
    with pytest.raises(ww.InputError, match="top must be a whole number"):
        indexed_collection.search("reefs/reefs-01.jpg", 1e9)
