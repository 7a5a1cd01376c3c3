"""Weighted colour palettes: parsing, rendering, and extraction from an image."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from wwbrowser.core.errors import InputError
from wwbrowser.core.typing import Floats, Pixels
from wwbrowser.descriptors.perceptual.palette import convert_to_palette_space

Palette = tuple[tuple[int, float], ...]
"""Colours as 0xRRGGBB, each with its weight."""
Colours = str | Mapping[str, float] | Mapping[int, float] | Iterable[str | int | tuple[str | int, float]]

MAX_COLOURS = 5
_HEX_PATTERN = re.compile(r"#?([0-9a-f]{3}|[0-9a-f]{6})", re.IGNORECASE)
_RENDER_HEIGHT_PX, _RENDER_WIDTH_PX = 240, 320
_MIN_CENTRE_DISTANCE = 8.0  # In the palette descriptor's colour space. Closer colours are shades of one colour.
_MIN_CLUSTER_WEIGHT = 0.02
_KMEANS_ITERATIONS = 12


def parse_palette(colours: Colours) -> Palette:
    """Parse hex codes with optional weights, from text, a list or a mapping. The weights are normalised to sum to 1.

    >>> parse_palette("#c0392b:3 f5deb3") == ((0xC0392B, 0.75), (0xF5DEB3, 0.25))
    True
    """
    if isinstance(colours, str):
        colours = re.sub(r"\s*:\s*", ":", colours).replace(",", " ").split()
    if not isinstance(colours, Iterable):
        raise InputError(f"colours must be text, a list or a mapping, such as '#c0392b:2 #f5deb3', not {colours!r}")
    weights: dict[int, float] = {}
    for colour, weight in map(_parse_term, colours.items() if isinstance(colours, Mapping) else colours):
        weights[colour] = weights.get(colour, 0) + weight
    if not 1 <= len(weights) <= MAX_COLOURS:
        raise InputError(f"A palette has 1 to {MAX_COLOURS} colours, not {len(weights)}")
    return tuple((colour, weight / sum(weights.values())) for colour, weight in weights.items())


def _parse_term(term: Any) -> tuple[int, float]:
    parts = term.split(":", 1) if isinstance(term, str) else term
    if not isinstance(parts, tuple | list) or len(parts) not in (1, 2):
        parts = [term]
    colour, raw_weight = [*parts, 1][:2]
    if isinstance(colour, str) and (code := _HEX_PATTERN.fullmatch(colour.strip())):
        colour = int(code[1] if len(code[1]) == 6 else "".join(2 * digit for digit in code[1]), 16)
    if not isinstance(colour, int | np.integer) or not 0 <= colour <= 0xFFFFFF:
        raise InputError(f"{colour!r} is not a colour: give a hex code, such as #c0392b")
    try:
        weight = float(raw_weight)
    except TypeError, ValueError:
        weight = math.nan
    if not 0 < weight < math.inf:
        raise InputError(f"The share of #{colour:06x} must be a number above zero, not {raw_weight!r}")
    return int(colour), weight


def unpack_palette(palette: Palette) -> tuple[Pixels, Floats]:
    """Return the sRGB colours (k, 3), and weights (k,) that sum to 1."""
    codes, weights = map(np.array, zip(*palette, strict=True))
    return (codes[:, None] >> [16, 8, 0] & 255).astype(np.uint8), weights / weights.sum()


def render_palette(palette: Palette) -> Pixels:
    """Return an image of vertical bars, whose widths are proportional to the weights."""
    colours, weights = unpack_palette(palette)
    columns = np.searchsorted(np.cumsum(weights), (np.arange(_RENDER_WIDTH_PX) + 0.5) / _RENDER_WIDTH_PX)
    return np.tile(colours[columns], (_RENDER_HEIGHT_PX, 1, 1))


def palette_of(pixels: Pixels) -> Palette:
    """Return up to five dominant colours of an image by descending weight, using deterministically seeded k-means."""
    from wwbrowser.numerics.features.colour_conversion import compute_colour_bins

    colours, counts = compute_colour_bins(pixels)
    points, weights = convert_to_palette_space(colours), counts / counts.sum()
    centres = points[[weights.argmax()]]
    while len(centres) < MAX_COLOURS:
        distances = np.linalg.norm(points[:, None] - centres, axis=2).min(axis=1)
        if weights[distances > _MIN_CENTRE_DISTANCE].sum() < _MIN_CLUSTER_WEIGHT:
            break
        centres = np.vstack([centres, points[np.argmax(weights * distances**2 * (distances > _MIN_CENTRE_DISTANCE))]])
    for _ in range(_KMEANS_ITERATIONS):
        memberships = np.eye(len(centres))[np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)].T * weights
        memberships = memberships[memberships.sum(axis=1) >= _MIN_CLUSTER_WEIGHT / 2]
        cluster_weights = memberships.sum(axis=1)
        centres = memberships @ points / cluster_weights[:, None]
    codes = np.round(memberships @ colours / cluster_weights[:, None]).astype(int) @ [1 << 16, 1 << 8, 1]
    order = np.argsort(-cluster_weights, kind="stable")
    return parse_palette([(int(codes[k]), float(cluster_weights[k])) for k in order])
