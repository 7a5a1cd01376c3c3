import json
import shutil

import pytest
from support.image_factory import save_pixels

import wwbrowser as ww

QUERY = "reefs/reefs-01.jpg"


def test_only_files_with_same_bytes_are_marked_identical(run_cli, image_directory, tmp_path):
    shutil.copy(image_directory / QUERY, image_directory / "same.jpg")
    save_pixels(image_directory / "pixels.png", ww.load_image(image_directory / QUERY))
    external_path = shutil.copy(image_directory / QUERY, tmp_path)
    with ww.Collection(image_directory) as collection:
        indexed_hits, external_hits = collection.search(QUERY), collection.search(external_path)
    assert [hit.path.name for hit in indexed_hits if hit.identical] == ["same.jpg"]
    assert {hit.path.name for hit in external_hits if hit.identical} == {"same.jpg", "reefs-01.jpg"}
    assert "same.jpg is identical" in run_cli("search", image_directory, QUERY)[2]
    rows = json.loads(run_cli("search", image_directory, QUERY, "--json")[1])
    assert [row["path"] for row in rows if row["identical"]] == [str(image_directory / "same.jpg")]


@pytest.mark.parametrize(("method", "expected"), [("look", "nominal"), ("pixels", "calibrated"), ("hist-kl", None)])
def test_pvalue_kind_depends_on_method(indexed_collection, method, expected):
    assert indexed_collection.search(QUERY, 1, method=method)[0].pvalue_kind == expected
