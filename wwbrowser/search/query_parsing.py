"""The conversion of the keyword arguments of the Python API to a query."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import astuple, replace
from datetime import date
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from wwbrowser.catalog.user_data import parse_name
from wwbrowser.core.errors import InputError
from wwbrowser.core.paths import resolve_user_path
from wwbrowser.core.roots import Roots
from wwbrowser.descriptors.registry import PALETTE_METHOD, TEXT_METHOD
from wwbrowser.descriptors.weighted_methods import MethodSpec, WeightedMethods, parse_methods
from wwbrowser.imaging.preprocessing import ImageInput
from wwbrowser.search.filters import DateFilter, DirectoryFilter, Filter, NameFilter, OtherDirectoriesFilter, SizeFilter
from wwbrowser.search.metadata_filters import (
    AlbumFilter,
    EquipmentFilter,
    ExposureFilter,
    FlagFilter,
    KeywordFilter,
    RatingFilter,
    TagFilter,
)
from wwbrowser.search.palettes import Colours, parse_palette
from wwbrowser.search.query import ImageQuery, ListQuery, PaletteQuery, Query, TextQuery, parse_box
from wwbrowser.search.query_image import QueryImage

ImageInputs = ImageInput | Iterable[ImageInput]


class FilterOptions(TypedDict, total=False):
    """The public filter keywords. A date may be ISO text, and `subfolder` an absolute path."""

    name: str
    subfolder: str | os.PathLike[str]
    taken_from: date | str | None
    taken_until: date | str | None
    min_megapixels: float | None
    max_megapixels: float | None
    other_folders: bool
    fold_bursts: bool
    keyword: str | None
    camera: str | None
    lens: str | None
    exposure: str | None
    min_rating: int | None
    flag: str | None
    tag: str | Iterable[str] | None
    album: str | None


def parse_filter_options(roots: Roots, options: Mapping[str, Any]) -> tuple[Filter, ...]:
    """Return the filters for `FilterOptions`, apart from `fold_bursts`, which is an option of the query."""
    valid_names = FilterOptions.__annotations__
    if unknown_names := sorted(options.keys() - valid_names):
        raise InputError(f"There is no option {unknown_names[0]!r}. The filters are {', '.join(valid_names)}")
    dates = DateFilter(_parse_date(options.get("taken_from")), _parse_date(options.get("taken_until")))
    sizes = SizeFilter(options.get("min_megapixels"), options.get("max_megapixels"))
    for low, high in (astuple(dates), astuple(sizes)):
        if low is not None and high is not None and low > high:
            raise InputError(f"No picture can lie between {low} and {high}: swap the limits")
    directory = find_relative_directory(roots, options.get("subfolder") or "")
    filters: list[tuple[Filter, object]] = [
        (NameFilter(name := options.get("name") or ""), name.strip()),
        (DirectoryFilter(directory.as_posix()), directory.parts),
        (OtherDirectoriesFilter(), options.get("other_folders")),
        (dates, dates != DateFilter()),
        (sizes, sizes != SizeFilter()),
    ]
    return (*(item for item, is_active in filters if is_active), *_parse_metadata_options(options))


def find_relative_directory(roots: Roots, directory: str | os.PathLike[str]) -> Path:
    """Return `directory` relative to `roots`, if it is an absolute path under them, or else as it is."""
    if not Path(directory).is_absolute():
        return Path(directory)
    relative_paths = map(roots.find_relative_path, (path := resolve_user_path(directory), path.resolve()))
    return Path(next((relative_path for relative_path in relative_paths if relative_path is not None), path))


def _parse_metadata_options(options: Mapping[str, Any]) -> Iterator[Filter]:
    text_filters: dict[str, Callable[[str], Filter]] = {
        "keyword": KeywordFilter,
        "camera": lambda words: EquipmentFilter(words, ("camera",)),
        "lens": lambda words: EquipmentFilter(words, ("lens",)),
        "exposure": ExposureFilter,
        "flag": FlagFilter,
        "album": AlbumFilter,
    }
    for name, create_filter in text_filters.items():
        if not isinstance(text := options.get(name) or "", str):
            raise InputError(f"{name} must be text, not {text!r}")
        if text.strip():
            yield create_filter(text)
    if options.get("min_rating"):
        yield RatingFilter(options["min_rating"])
    yield from map(TagFilter, parse_names(options.get("tag") or ()))


def parse_names(names: str | Iterable[str]) -> list[str]:
    return list(map(parse_name, [names] if isinstance(names, str) or not isinstance(names, Iterable) else names))


def select_search_methods(spec: MethodSpec, *, has_text: bool, has_palette: bool) -> WeightedMethods:
    """Return the methods that score a search. A text or a palette changes the default, and limits the choice."""
    if has_text:
        if not (methods := parse_methods(TEXT_METHOD if spec is None else spec)).text_method:
            raise InputError(f"A search by words needs the method {TEXT_METHOD.name}, not {methods.spec}")
        return methods
    methods = parse_methods(PALETTE_METHOD if has_palette and spec is None else spec)
    if has_palette and methods != parse_methods(PALETTE_METHOD):
        raise InputError(f"A search by colours always uses the method colour, not {methods.spec}")
    return methods


def build_search_query(
    options: ListQuery,
    load_image: Callable[[ImageInput], QueryImage],
    image: ImageInput | None,
    region: Iterable[float] | None,
    more: ImageInputs,
    less: ImageInputs,
    colours: Colours | None,
    text: str | None = None,
    *,
    include_weak: bool = False,
) -> Query:
    """Return the query for the arguments of `Collection.search`, with the given `options`."""
    if text is not None and region is not None:
        raise InputError("A region cannot be combined with words. A whole picture can")
    if colours is not None and image is not None and text is None:
        raise InputError("Search by a picture or by colours, not both. A picture can join colours as 'more'")
    if region is not None and image is None:
        raise InputError("A region needs the picture that it is a part of")
    box, palette = None if region is None else parse_box(region), None if colours is None else parse_palette(colours)
    positive, negative = (tuple(map(load_image, _list_inputs(inputs))) for inputs in (more, less))
    if text is not None:
        positive = positive if image is None else (load_image(image), *positive)
        return TextQuery(
            **vars(options), text=text, palette=palette, more=positive, less=negative, include_weak=include_weak
        )
    if palette:
        return PaletteQuery(**vars(options), palette=palette, more=positive, less=negative)
    if image is not None:
        positive = (load_image(image), *positive)
    elif positive:
        # Without a query image, there is no directory to exclude.
        options = replace(options, filters=tuple(item for item in options.filters if item != OtherDirectoriesFilter()))
    elif negative:
        raise InputError("'Less like this' needs a picture, words or colours that the results should be like")
    else:
        return options
    return ImageQuery(**vars(options), image=positive[0], more=positive[1:], less=negative).replace_region(box)


def _parse_date(value: Any) -> Any:
    try:
        return date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise InputError(f"{value!r} is not a date, such as 2024-05-31") from None


def _list_inputs(inputs: ImageInputs) -> list[ImageInput]:
    if isinstance(inputs, str | os.PathLike) or (isinstance(inputs, np.ndarray) and inputs.ndim < 4):
        return [inputs]
    return list(inputs)
