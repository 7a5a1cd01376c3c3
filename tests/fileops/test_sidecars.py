from xml.etree import ElementTree

import pytest
from support.described_files import build_xmp, read_tree, save_described_image

import wwbrowser as ww
from wwbrowser.fileops.sidecars import choose_sidecar_path, edit_sidecar


@pytest.fixture
def collection(tmp_path):
    save_described_image(tmp_path / "a.jpg", xmp=build_xmp(dc_subject=["embedded"]))
    save_described_image(tmp_path / "b.jpg", 1)
    with ww.Collection(tmp_path) as collection:
        yield collection


def read_sidecar(path):
    """Return the rating and the keywords, by an independent parser."""
    root, name = ElementTree.parse(path).getroot(), "{http://ns.adobe.com/xap/1.0/}Rating"
    (rating,) = [element.text for element in root.iter(name)] + [
        item.get(name) for item in root.iter() if item.get(name)
    ]
    return rating, [item.text for item in root.findall(".//{*}subject/{*}Bag/{*}li")]


def test_new_sidecar_is_written_only_on_request_keeps_embedded_keywords_and_is_undone(collection):
    files = read_tree(collection.folder)
    collection.set_rating("a.jpg", 4)
    collection.add_tags("a.jpg", ["<é> & co", "Embedded"])
    assert read_tree(collection.folder) == files
    assert collection.write_sidecars().written == [path := collection.folder / "a.jpg.xmp"]
    assert read_sidecar(path) == ("4", ["embedded", "<é> & co"])
    assert collection.get_details("a.jpg").file.rating == 4
    assert not collection.write_sidecars().written
    collection.undo()
    assert read_tree(collection.folder) == files


def test_existing_sidecar_keeps_all_else_and_loses_only_our_removed_tags(collection):
    (path := collection.folder / "b.xmp").write_bytes(
        build_xmp('xmp:Rating="1" crs:Exposure2012="+0.35"', "text", dc_subject=["theirs"])
    )
    collection.add_tags("b.jpg", ["ours", "theirs"])
    collection.set_flag("b.jpg", "reject")
    collection.write_sidecars(["b.jpg"])
    assert read_sidecar(path) == ("-1", ["theirs", "ours"])
    for part in ('crs:Exposure2012="+0.35"', "<!-- a comment -->", '<?xpacket end="w"?>', 'xml:lang="x-default">text'):
        assert part in path.read_text()
    collection.remove_tags("b.jpg", ["ours", "theirs"])
    collection.write_sidecars()
    assert read_sidecar(path) == ("-1", ["theirs"])


@pytest.mark.parametrize("data", [b"<x:xmpmeta", b"<html/>"])
def test_unreadable_sidecar_is_refused_and_untouched(collection, data):
    (path := collection.folder / "b.jpg.xmp").write_bytes(data)
    collection.set_rating("b.jpg", 3)
    assert [refused_path for refused_path, _ in collection.write_sidecars().refused] == [path]
    assert path.read_bytes() == data


def test_jpeg_does_not_write_in_sidecar_of_its_raw_file(tmp_path):
    shared = {tmp_path / "a.xmp": True}
    assert choose_sidecar_path(tmp_path / "a.jpg", shared).name == "a.jpg.xmp"
    assert (
        choose_sidecar_path(tmp_path / "a.CR3", shared).name
        == choose_sidecar_path(tmp_path / "a.CR3", {}).name
        == "a.xmp"
    )
    assert edit_sidecar(data := build_xmp('xmp:Rating="2"'), 2, [], []) is data
