"""Procedural scenes for the sample collection, so that the package needs to ship no images."""

import zlib
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from wwbrowser.sample_data import land, sky, water
from wwbrowser.sample_data.canvas import Canvas

_PAINTERS: dict[str, Callable[[Canvas, np.random.Generator], None]] = {
    "auroras": sky.paint_aurora,
    "autumn": land.paint_autumn,
    "balloons": sky.paint_balloons,
    "beaches": water.paint_beach,
    "cities": sky.paint_city,
    "deserts": land.paint_desert,
    "flowers": land.paint_flowers,
    "forests": land.paint_forest,
    "mountains": land.paint_mountains,
    "reefs": water.paint_reef,
    "sunsets": water.paint_sunset,
    "winter": land.paint_winter,
}
SCENE_KINDS: tuple[str, ...] = tuple(_PAINTERS)


def paint_scene(kind: str, index: int, long_side_px: int = 720) -> NDArray[np.uint8]:
    """Paint a scene as RGB (height, width, 3). The aspect is 3:2 or, for one `index` in five, 2:3.

    The composition depends only on `kind` and `index`.
    """
    if kind not in _PAINTERS:
        raise ValueError(f"unknown kind {kind!r}; expected one of {', '.join(SCENE_KINDS)}")
    if index < 0 or long_side_px < 8:
        raise ValueError(f"expected index >= 0 and long_side_px >= 8, got {index=} and {long_side_px=}")
    kind_seed = zlib.crc32(kind.encode())  # hash() is randomized per process
    short_side_px = round(long_side_px * 2 / 3)
    is_portrait = index % 5 == (kind_seed + index // 5) % 5
    size = (short_side_px, long_side_px) if is_portrait else (long_side_px, short_side_px)
    canvas = Canvas(size, np.random.default_rng([kind_seed, index]), index)
    _PAINTERS[kind](canvas, canvas.rng)
    return canvas.render_image()
