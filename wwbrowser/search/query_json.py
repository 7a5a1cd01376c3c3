"""The JSON form of a query. An image is stored as its path, or as its pixels if it has no file."""

import base64
import json
import zlib
from collections.abc import Callable
from dataclasses import fields, replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from wwbrowser.core.errors import InputError
from wwbrowser.descriptors.registry import get_method
from wwbrowser.descriptors.weighted_methods import WeightedMethods
from wwbrowser.imaging.preprocessing import ImageInput
from wwbrowser.index.snapshot import IndexSnapshot
from wwbrowser.search import filters, metadata_filters
from wwbrowser.search.query import ImageQuery, ListQuery, OutlierQuery, PaletteQuery, Query, RegionQuery, TextQuery
from wwbrowser.search.query_image import QueryImage

# The keys are the stored type tags.
_TYPES: dict[str, Callable[..., Any]] = {
    "list": ListQuery,
    "outliers": OutlierQuery,
    "image": ImageQuery,
    "region": RegionQuery,
    "palette": PaletteQuery,
    "text": TextQuery,
    "name": filters.NameFilter,
    "directory": filters.DirectoryFilter,
    "other_directories": filters.OtherDirectoriesFilter,
    "date": filters.DateFilter,
    "size": filters.SizeFilter,
    "selection": filters.SelectionFilter,
    "keyword": metadata_filters.KeywordFilter,
    "words": metadata_filters.WordsFilter,
    "equipment": metadata_filters.EquipmentFilter,
    "exposure": metadata_filters.ExposureFilter,
    "rating": metadata_filters.RatingFilter,
    "flag": metadata_filters.FlagFilter,
    "tag": metadata_filters.TagFilter,
    "album": metadata_filters.AlbumFilter,
}
_TAGS = {value_type: tag for tag, value_type in _TYPES.items()}


def encode_query(query: Query) -> str:
    return json.dumps(query, default=_encode_value)


def decode_query(
    text: str, load_image: Callable[[ImageInput], QueryImage], snapshot: IndexSnapshot | None = None
) -> Query:
    """Parse the output of `encode_query`. A file that is gone is sought in `snapshot`, by its pixels."""

    def decode_object(members: dict[str, Any]) -> object:
        match members:
            case {"type": "file", "path": path}:
                if snapshot is not None and not Path(path).exists():
                    rows = np.flatnonzero(snapshot.pixel_hashes == members.get("pixel_hash"))
                    path = next(map(snapshot.get_path, rows.tolist()), path)
                return load_image(path)
            case {"type": "pixels", "data": data, "shape": shape, "size": [width, height], "label": label}:
                pixels = np.frombuffer(zlib.decompress(base64.b64decode(data)), np.uint8).reshape(shape).copy()
                return replace(load_image(pixels), width=width, height=height, label=label)
            case {"type": "methods", "parts": parts}:
                return WeightedMethods(tuple((get_method(spec), weight) for spec, weight in parts))
            case {"type": "day", "value": value}:
                return date.fromisoformat(value)
            case {"type": "set", "items": items}:
                return frozenset(items)
        return _TYPES[members.pop("type")](**{name: _convert_lists(value) for name, value in members.items()})

    try:
        query = json.loads(text, object_hook=decode_object)
    except (ValueError, TypeError, KeyError, zlib.error) as error:
        raise InputError(f"text is not a valid query: {error!r}") from error
    if not isinstance(query, Query):
        raise InputError(f"text is not a valid query: it contains a {type(query).__name__}")
    return query


def _encode_value(value: Any) -> dict[str, Any]:
    match value:
        case QueryImage(path=None):
            data = base64.b64encode(zlib.compress(value.pixels.tobytes())).decode()
            size = value.width, value.height
            return {"type": "pixels", "data": data, "shape": value.pixels.shape, "size": size, "label": value.label}
        case QueryImage():
            return {"type": "file", "path": str(value.path), "pixel_hash": value.pixel_hash}
        case WeightedMethods():
            return {"type": "methods", "parts": [(method.spec, weight) for method, weight in value.components]}
        case date():
            return {"type": "day", "value": date.isoformat(value)}
        case frozenset():
            return {"type": "set", "items": sorted(value)}
    return {"type": _TAGS[type(value)]} | {item.name: getattr(value, item.name) for item in fields(value)}


def _convert_lists(value: object) -> object:
    return tuple(map(_convert_lists, value)) if isinstance(value, list) else value
