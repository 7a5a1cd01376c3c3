"""Search by words, with a tiny model that knows "wälder", "forests", "reefs" and "giraffe"."""

import json
import shutil
import unicodedata

import numpy as np
import pytest

import wwbrowser as ww
from wwbrowser.core.errors import MissingDependencyError
from wwbrowser.descriptors.registry import TEXT_METHOD
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.imaging.preprocessing import read_working_image
from wwbrowser.search.palettes import palette_of
from wwbrowser.search.query import TextQuery
from wwbrowser.search.query_json import decode_query, encode_query
from wwbrowser.search.score_scale import scale_text_logits


@pytest.fixture
def collection(tiny_models, scene_directory, tmp_path):
    """The scenes, with file names that contain no word."""
    for index, path in enumerate(sorted(scene_directory.glob("*/*.jpg"))):
        (directory := tmp_path / "pictures" / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, directory / f"{index:02}.jpg")
    with ww.Collection(tmp_path / "pictures") as collection:
        yield collection


def get_classes(hits):
    return [hit.path.parent.name for hit in hits]


def test_text_finds_only_its_class_with_scores_of_float_dot_product(collection):
    hits, network = collection.search(text="reefs"), TEXT_METHOD.load_network()
    assert (get_classes(hits), hits.weak, hits.hidden) == (["reefs"] * 5, 55, 0)
    features = network.compute_image_features(read_working_image(hit.path).pixels for hit in hits)
    logits = 300 * np.array([item.embedding for item in features]) @ network.embed_text("reefs") - 17
    np.testing.assert_allclose([hit.score for hit in hits], scale_text_logits(logits), atol=3)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert {(hit.w, hit.pvalue, hit.pvalue_kind, hit.named) for hit in hits} == {(None, None, None, False)}


def test_case_whitespace_and_unicode_normalization_do_not_matter(collection):
    expected = collection.search(text="wälder")
    assert get_classes(expected) == ["forests"] * 5
    for text in (" WÄLDER\n", unicodedata.normalize("NFD", "Wälder")):
        assert collection.search(text=text) == expected


def test_text_that_nothing_fits_gives_no_hits_unless_weak_is_requested(collection):
    hits = collection.search(text="giraffe")
    assert (hits, hits.weak) == ([], 60)
    assert [hit.label for hit in collection.search(text="giraffe", top=3, weak=True)] == ["Weak match"] * 3


@pytest.mark.parametrize(
    ("name", "text", "is_match"),
    [
        ("My_Giraffe2.jpg", "giraffe", True),
        ("giraffes.jpg", "giraffe", False),
        ("giraffe/other.jpg", "giraffe", False),
        ("zoo giraffe.jpg", "GIRAFFE zoo", True),
        ("giraffe.jpg", "giraffe zoo", False),
        ("DSC01234.jpg", "1234", True),
        ("a(b[c.jpg", "a(b[c", True),
        ("動物園の麒麟たち.jpg", "麒麟", True),
        (unicodedata.normalize("NFD", "café.jpg"), "Café", True),
    ],
)
def test_file_name_matches_by_whole_words(tiny_models, image_directory, name, text, is_match):
    (path := image_directory / name).parent.mkdir(exist_ok=True)
    min(image_directory.glob("forests/*")).rename(path)
    with ww.Collection(image_directory) as collection:
        hits = collection.search(text=text)
    assert [hit.path for hit in hits if hit.named] == [path] * is_match
    assert not is_match or hits[0].path == path


def test_named_file_precedes_matches_of_model(collection):
    min(collection.folder.glob("forests/*")).rename(collection.folder / "forests" / "reefs.jpg")
    hits = collection.search(text="reefs")
    assert get_classes(hits) == ["forests"] + ["reefs"] * 5
    assert hits[0].label == "Name matches"


def test_filters_apply_and_count_only_matches(collection):
    expected = collection.search(text="reefs")[2]
    hits = collection.search(text="reefs", name=expected.path.name)
    assert (hits, hits.hidden) == ([expected], 4)
    assert not collection.search(text="reefs", subfolder="forests")
    assert not collection.search(text="reefs", min_megapixels=1)
    assert not collection.search(expected.path, text="reefs", other_folders=True)
    shutil.copy(expected.path, collection.folder / "reefs" / "copy.jpg")
    assert sum(hit.folded for hit in collection.search(text="reefs", fold_bursts=True)) == 1


def test_examples_and_colours_reorder_only_matches(collection):
    hits = collection.search(text="reefs")
    first, last = (ww.load_image(hit.path)[1:] for hit in (hits[0], hits[-1]))
    assert collection.search(last, text="reefs")[0].path == hits[-1].path
    assert collection.search(text="reefs", less=[first])[-1].path == hits[0].path
    palette = palette_of(last)
    colour_scores = {hit.path: hit.score for hit in collection.search(colours=palette, top=None)}
    scores = {hit.path: hit.score for hit in collection.search(text="reefs", colours=palette)}
    assert scores == pytest.approx({hit.path: (hit.score + colour_scores[hit.path]) / 2 for hit in hits})
    forest = min(collection.folder.glob("forests/*"))
    assert (
        get_classes(collection.search(forest, text="reefs", colours="228b22", method="semantic+colour"))
        == ["reefs"] * 5
    )


def test_shortlist_gives_exact_results(collection, small_shortlist):
    example = min(collection.folder.glob("reefs/*"))
    for options in ({}, {"more": example}, {"colours": "2060c0"}):
        options |= {"text": "reefs", "top": 3, "weak": True}
        assert collection.search(**options) == collection.search(**options, exact=True)


def test_empty_collection_gives_no_hits(tiny_models, tmp_path):
    with ww.Collection(tmp_path) as collection:
        assert collection.search(text="reefs", colours="ff0000", less=np.zeros((9, 9, 3), np.uint8)) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": " "}, "one or more words"),
        ({"text": 3}, "one or more words"),
        ({"text": "a" * 1001}, "1,000 characters"),
        ({"text": "reefs", "method": "look"}, "needs the method semantic"),
        ({"text": "reefs", "significance": 0.05}, "no significance"),
        ({"text": "reefs", "query": np.zeros((9, 9, 3), np.uint8), "region": (0, 0, 1, 1)}, "region"),
    ],
)
def test_invalid_text_query_raises(image_directory, options, message):
    with ww.Collection(image_directory) as collection, pytest.raises(ww.InputError, match=message):
        collection.search(**options)


def test_text_without_model_names_download_command(image_directory):
    with (
        ww.Collection(image_directory) as collection,
        pytest.raises(MissingDependencyError, match=r"1\.5 GB.*download semantic"),
    ):
        collection.search(text="reefs")


def test_text_query_round_trips_through_json():
    query = TextQuery(methods=parse_methods("semantic"), text='a "b"', palette=((0x123456, 1.0),), include_weak=True)
    assert decode_query(encode_query(query), None) == query


def test_search_command_prints_hits_or_says_that_nothing_fits(collection, run_cli):
    exit_code, stdout, _ = run_cli("search", collection.folder, "--text", "forests", "--json")
    assert exit_code == 0
    assert [row["path"] for row in json.loads(stdout)] == [str(hit.path) for hit in collection.search(text="forests")]
    assert run_cli("search", collection.folder, "--text", "giraffe") == (
        0,
        "",
        "No picture fits these words. --weak lists the closest.\n",
    )
    _, stdout, stderr = run_cli("search", collection.folder, "--text", "giraffe", "--weak", "--top", "2")
    assert (stdout.count("\n"), stderr) == (2, "No picture fits these words well.\n")
    assert run_cli("search", collection.folder, "--text", "undecodable \udcff")[0] == 0
