import shutil

import wwbrowser as ww

QUERY = "reefs/reefs-01.jpg"


def test_relative_and_symlinked_paths_resolve_to_same_image(image_directory, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(image_directory)
    monkeypatch.chdir(image_directory / "reefs")
    with ww.Collection(image_directory) as collection:
        expected = collection.search(image_directory / QUERY, top=5)
        assert [hit.path.parent.name for hit in expected[:3]] == ["reefs"] * 3
        for path in ("reefs-01.jpg", QUERY, f"../{QUERY}", tmp_path / "link" / QUERY):
            assert collection.search(path, top=5) == expected


def test_external_copy_returns_original_then_same_hits(image_directory, tmp_path):
    query_path = image_directory / QUERY
    with ww.Collection(image_directory) as collection:
        expected = collection.search(query_path, top=5)
        for external_image in (shutil.copy(query_path, tmp_path), ww.load_image(query_path)):
            first_hit, *other_hits = collection.search(external_image, top=6)
            assert first_hit.path == query_path
            assert other_hits == expected
