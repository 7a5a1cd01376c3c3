"""Resolution of user-supplied paths."""

import unicodedata
from functools import partial

import pytest
from support.image_factory import make_random_image, save_pixels

import wwbrowser as ww


@pytest.mark.parametrize(("disk_form", "input_form"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_user_paths_match_in_any_unicode_normalization(tmp_path, disk_form, input_form):
    normalize_input = partial(unicodedata.normalize, input_form)
    query = save_pixels(tmp_path / unicodedata.normalize(disk_form, "Fotoğraflar/Café/crème.png"), make_random_image(0))
    expected = save_pixels(query.with_name("other.png"), make_random_image(1))
    with ww.Collection(tmp_path / normalize_input("Fotoğraflar")) as collection:
        for path in (normalize_input("Café/crème.png"), normalize_input(str(query))):
            assert [hit.path for hit in collection.search(path, subfolder=normalize_input("Café"))] == [expected]
    assert ww.compare(normalize_input(str(query)), query).score == 100
    ww.forget_index(tmp_path / normalize_input("Fotoğraflar"))
    assert ww.list_indexes() == []
