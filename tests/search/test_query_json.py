from datetime import date

import pytest
from support.image_factory import make_random_image

import wwbrowser as ww
from wwbrowser.core.tasks import SILENT_TASK
from wwbrowser.descriptors.weighted_methods import parse_methods
from wwbrowser.search.filters import (
    DateFilter,
    DirectoryFilter,
    NameFilter,
    OtherDirectoriesFilter,
    SelectionFilter,
    SizeFilter,
)
from wwbrowser.search.query import ImageQuery, ListQuery, OutlierQuery, PaletteQuery, RegionQuery
from wwbrowser.search.query_image import load_external_image
from wwbrowser.search.query_json import decode_query, encode_query


def test_every_query_type_round_trips_with_the_same_results(indexed_collection):
    service, methods = indexed_collection.service, parse_methods({"colour": 1, "texture": 2})
    indexed, other, pasted = map(
        service.load_image, ("reefs/reefs-01.jpg", "cities/cities-02.jpg", make_random_image(0, (500, 700)))
    )
    filters = (
        *(NameFilter("é *"), DirectoryFilter("reefs"), OtherDirectoriesFilter(), SizeFilter(None, 2.5)),
        *(DateFilter(date(2020, 2, 29)), SelectionFilter(frozenset({3, 5}))),
    )
    queries = [
        ListQuery(methods=parse_methods("blocks:count=20,space=lab"), filters=filters, fold_bursts=True),
        OutlierQuery(methods=methods, within="subfolder"),
        ImageQuery(methods=methods, image=pasted, more=(indexed,), less=(other,), exact=True),
        ImageQuery(methods=methods, image=indexed, significance=0.05),
        RegionQuery(methods=methods, image=indexed, region=(0.1, 0.2, 0.7, 0.9)),
        PaletteQuery(methods=methods, palette=((0xC0392B, 0.75), (0xF5DEB3, 0.25)), more=(other,)),
    ]
    for query in queries:
        decoded = decode_query(encode_query(query), service.load_image)
        assert decoded == query
        expected, actual = (
            service.search_images(each, 5, SILENT_TASK, update_first=False).create_hits() for each in (query, decoded)
        )
        assert actual == expected


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"type": "name", "words": "a"}', '{"type": "image"}', '{"type": "x"}']
)
def test_invalid_text_raises_input_error(text):
    with pytest.raises(ww.InputError, match="not a valid query"):
        decode_query(text, load_external_image)
