"""Predicates on what the files say about themselves, and on the user's own data."""

import math
import re
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

import numpy as np

from wwbrowser.catalog.user_data import FLAGS, Kind
from wwbrowser.core.errors import InputError
from wwbrowser.core.text_folding import fold_text, separate_words
from wwbrowser.core.typing import Integers, Mask
from wwbrowser.imaging.metadata.details import MAX_RATING
from wwbrowser.index.details_store import Setting
from wwbrowser.search.context import SearchContext
from wwbrowser.search.filters import NameFilter

FLAG_CHOICES = (*FLAGS, "not-rejected")
_SETTINGS: dict[str, Setting] = {"iso": "iso", "f": "f_number", "s": "exposure_time", "mm": "focal_length"}
_CONDITION_PATTERN = re.compile(
    r"\s*(iso|f|s|mm)\s*(<=|>=|<|>|=|/|)\s*(\d*\.?\d+)(?:/([1-9]\d*))?[\s,]*", re.IGNORECASE
)
# Cameras store rounded rationals, such as 0.0333 for 1/30 s.
_SETTING_TOLERANCE = 0.02
_MAX_WORD_COUNT = 100


@dataclass(frozen=True)
class KeywordFilter:
    words: str
    """Each must be a whole word of the keywords, the title or the caption, in any case and with any accents."""

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        masks = [
            _convert_ids(context, context.reader.index.details.find_word(word)) for word in split_words(self.words)
        ]
        return np.all(masks, axis=0)


@dataclass(frozen=True)
class WordsFilter:
    words: str
    """Each must pass a `NameFilter`, or be a whole word of the file's details or of a tag."""

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        masks = [
            NameFilter(word).compute_mask(context, None) | match_word(context, word) for word in split_words(self.words)
        ]
        return np.all(masks, axis=0)


@dataclass(frozen=True)
class EquipmentFilter:
    words: str
    """Each must occur in the name of one of `parts`, also within a word."""
    parts: tuple[Literal["camera", "lens"], ...] = ("camera", "lens")

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        find_equipment = context.reader.index.details.find_equipment
        return _convert_ids(context, np.concatenate([find_equipment(part, self.words) for part in self.parts]))


@dataclass(frozen=True)
class ExposureFilter:
    conditions: str
    """Such as "iso>=1600 f<2.8 s>1/30 mm=35"."""

    def __post_init__(self) -> None:
        if _CONDITION_PATTERN.sub("", self.conditions):
            raise InputError(
                f'exposure takes conditions such as "iso>=1600 f<2.8 s>1/30 mm=35", not {self.conditions!r}'
            )

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        mask = np.ones(len(context.snapshot), bool)
        for name, operator, numerator, denominator in _CONDITION_PATTERN.findall(self.conditions):
            value = float(numerator) / float(denominator or 1)
            low, high = value * (1 - _SETTING_TOLERANCE), value * (1 + _SETTING_TOLERANCE)
            ranges = {"<": (0, low), "<=": (0, high), ">": (high, math.inf), ">=": (low, math.inf)}
            image_ids = context.reader.index.details.find_setting(
                _SETTINGS[name.lower()], *ranges.get(operator, (low, high))
            )
            mask &= _convert_ids(context, image_ids)
        return mask


@dataclass(frozen=True)
class RatingFilter:
    min_rating: int

    def __post_init__(self) -> None:
        check_rating(self.min_rating, "min_rating")

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        context.user_data.check_available()
        return context.annotations.ratings >= self.min_rating


@dataclass(frozen=True)
class FlagFilter:
    flag: str

    def __post_init__(self) -> None:
        if self.flag not in FLAG_CHOICES:
            raise InputError(f"flag must be one of {', '.join(FLAG_CHOICES)}, not {self.flag!r}")

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        context.user_data.check_available()
        return context.annotations.flags == FLAGS[self.flag] if self.flag in FLAGS else context.annotations.flags >= 0


@dataclass(frozen=True)
class TagFilter:
    name: str

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        return _match_name(context, Kind.TAG, self.name)


@dataclass(frozen=True)
class AlbumFilter:
    name: str

    def compute_mask(self, context: SearchContext, query_row: int | None) -> Mask:
        return _match_name(context, Kind.ALBUM, self.name)


def check_rating(rating: object, parameter: str) -> None:
    if not isinstance(rating, Integral) or isinstance(rating, bool) or not 0 <= int(rating) <= MAX_RATING:
        raise InputError(f"{parameter} must be a whole number from 0 to {MAX_RATING}, not {rating!r}")


def split_words(text: str) -> list[str]:
    """Return the distinct words, the longest and so the most selective first."""
    if len(words := sorted(set(text.split()), key=lambda word: (-len(word), word))) > _MAX_WORD_COUNT:
        raise InputError(f"A search takes at most {_MAX_WORD_COUNT} different words, not {len(words):,}")
    return words


def match_word(context: SearchContext, word: str) -> Mask:
    """Return whether each row has `word` as a whole word in its details or in a tag."""
    mask = _convert_ids(context, context.reader.index.details.find_word(word, include_equipment=True))
    pattern = re.compile(rf"(?<!\w){re.escape(separate_words(fold_text(word)).strip())}(?!\w)")
    for name in context.user_data.list_names(Kind.TAG):
        if pattern.search(separate_words(fold_text(name))):
            mask |= context.annotations.get_mask(Kind.TAG, name)
    return mask


def _match_name(context: SearchContext, kind: Kind, name: str) -> Mask:
    context.user_data.check_available()
    return context.annotations.get_mask(kind, context.user_data.resolve_name(kind, name))


def _convert_ids(context: SearchContext, image_ids: Integers) -> Mask:
    mask = np.zeros(len(context.snapshot) + 1, bool)
    mask[context.snapshot.find_rows(image_ids)] = True
    return mask[:-1]
