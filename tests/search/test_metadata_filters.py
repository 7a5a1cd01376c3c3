import os
import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.described_files import build_exif, build_xmp, get_names, save_described_image

import wwbrowser as ww
from wwbrowser.indexing import extractor


@pytest.fixture
def collection(tmp_path):
    keywords = ["Dog", "Zürich", "C++", "black &amp; white", "Straße", "東京タワー", "किताब"]
    save_described_image(tmp_path / "a.jpg", 1, exif=build_exif(), xmp=build_xmp('xmp:Rating="4"', dc_subject=keywords))
    exif = build_exif("Canon", "Canon EOS R5", "2023:01:02 08:00:00", 3200)
    save_described_image(
        tmp_path / "b.jpg",
        2,
        exif=exif,
        xmp=build_xmp('xmp:Rating="2"', "A hotdog OR a dog's dinner", dc_subject=["C"]),
    )
    os.utime(save_described_image(tmp_path / "c.jpg", 3), (1e9, 1e9))
    with ww.Collection(tmp_path) as collection:
        yield collection


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"keyword": "DOG"}, "ab"),
        ({"keyword": "zurich strasse"}, "a"),
        ({"keyword": "Zu\u0308rich"}, "a"),
        ({"keyword": "hot"}, ""),
        ({"keyword": "c++"}, "a"),
        ({"keyword": "black & white"}, "a"),
        ({"keyword": "OR"}, "b"),
        ({"keyword": "dog’s"}, "b"),
        ({"keyword": "do*"}, ""),
        ({"keyword": "東京"}, "a"),
        ({"keyword": "किताब"}, "a"),
        ({"keyword": "कित"}, ""),
        ({"keyword": "canon"}, ""),
        ({"camera": "x100"}, "a"),
        ({"camera": "%"}, ""),
        ({"lens": "23mm"}, "ab"),
        ({"exposure": "iso>400"}, "b"),
        ({"exposure": "ISO<=400, f/2.8 s=1/250 mm<24"}, "a"),
        ({"min_rating": 4}, "a"),
        ({"min_rating": 2, "camera": "eos", "keyword": "dog"}, "b"),
        ({"sort": "date"}, "cba"),
        ({"sort": "newest"}, "abc"),
    ],
)
def test_listing_by_file_details(collection, options, expected):
    assert "".join(hit.path.stem for hit in collection.search(**options, top=None)) == expected


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("\"'*^:(){}-+,.%_\\\0 NEARND\udcff".replace("\udcff", "é"), max_size=8))
def test_any_punctuation_is_text(collection, text):
    assert not collection.search(keyword=f"{text} absent")
    assert len(collection.search(keyword=text, camera=text)) <= 3


def test_details_filter_similarity_search_and_own_rating_overrides(collection):
    assert get_names(collection.search("c.jpg", min_rating=3)) == ["a.jpg"]
    collection.set_rating("a.jpg", 0)
    collection.set_rating("c.jpg", 5)
    assert get_names(collection.search(sort="rating")) == ["c.jpg", "b.jpg", "a.jpg"]


@pytest.mark.parametrize(
    "options",
    [{"min_rating": 6}, {"flag": "x"}, {"exposure": "fast"}, {"sort": "size"}, {"album": "none"}, {"keyword": 3}],
)
def test_invalid_option_raises(collection, options):
    with pytest.raises(ww.InputError):
        collection.search(**options)


def test_sidecar_changes_and_earlier_index_need_no_decoding(collection, monkeypatch):
    collection.update()
    monkeypatch.setattr(extractor, "read_working_image", None)
    for name, keyword in (("C.XMP", "stem"), ("c.jpg.xmp", "name")):
        (collection.folder / name).write_bytes(build_xmp('xmp:Rating="-1"', dc_subject=[keyword]))
        assert get_names(collection.search(keyword=keyword, flag="reject")) == ["c.jpg"]
    assert not collection.search(keyword="stem")
    (collection.folder / "c.jpg").rename(collection.folder / "d.jpg")
    assert not collection.search(flag="reject")
    with closing(sqlite3.connect(collection.service.context.reader.index.path, autocommit=True)) as connection:
        connection.executescript("DELETE FROM details; UPDATE images SET sidecar_state = NULL; DELETE FROM scan_states")
    report = collection.update()
    assert (report.added, report.changed, get_names(collection.search(keyword="zürich"))) == (0, 0, ["a.jpg"])


def test_words_find_keywords_and_tags_first(collection, tiny_models):
    collection.add_tags("c.jpg", "Zoo giraffe")
    assert [(hit.path.name, hit.named) for hit in collection.search(text="giraffe", top=1)] == [("c.jpg", True)]
    assert [hit.path.name for hit in collection.search(text="x100v zurich") if hit.named] == ["a.jpg"]
