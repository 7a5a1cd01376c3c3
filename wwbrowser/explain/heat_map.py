"""The areas of an image that match a text."""

from dataclasses import dataclass

import numpy as np

from wwbrowser.core.typing import Floats, Pixels
from wwbrowser.imaging import resize_pixels
from wwbrowser.search.query import TextQuery
from wwbrowser.search.query_image import QueryImage
from wwbrowser.search.text_search import normalize_text

# The heat falls from 1 to 0 over at least this many logits, so that noise in an even map is not amplified.
_MIN_LOGIT_RANGE = 4.0
_SPATIAL_SIGMA_PATCHES, _COLOUR_SIGMA = 1.5, 40


@dataclass(frozen=True, eq=False)
class HeatMap:
    image: QueryImage
    text: str
    heat: Floats
    """(rows, columns), from 0 to 1: a grid over the image. It compares the areas of this image only."""


def compute_heat_map(query: TextQuery, image: QueryImage) -> HeatMap:
    method, text = query.scoring_methods.text_method, normalize_text(query.text)
    assert method and method.text_matcher
    logits = _smooth_logits(method.text_matcher.locate_text(text, image.pixels), image.pixels)
    logit_range = max(logits.max() - np.median(logits), _MIN_LOGIT_RANGE)
    return HeatMap(image, text, (1 + (logits - logits.max()) / logit_range).clip(0, 1))


def _smooth_logits(logits: Floats, pixels: Pixels) -> Floats:
    """Apply a joint bilateral filter: a transformer stores facts about the whole image in scattered plain patches."""
    colours = resize_pixels(pixels, *logits.shape[::-1]).reshape(-1, 3) / _COLOUR_SIGMA
    points = np.hstack([np.indices(logits.shape).reshape(2, -1).T / _SPATIAL_SIGMA_PATCHES, colours])
    weights = np.exp(-np.square(points[:, None] - points).sum(axis=2) / 2)
    return (weights @ logits.ravel() / weights.sum(axis=1)).reshape(logits.shape)
