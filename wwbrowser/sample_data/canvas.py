"""The raster surface and drawing primitives of the scenes.

Lengths are in image heights: y runs down from 0 to 1, and x right from 0 to `width`. A layer's z runs from 0 at the
horizon to 1 in the foreground. Points are complex, x + yj, so that one multiplication scales and rotates an outline.
Random draws do not depend on the resolution, so neither does the composition.
"""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

Field = NDArray[np.floating[Any]]  # broadcasts to (rows, columns)
Colour = NDArray[np.floating[Any]]  # broadcasts to (3, rows, columns): constant, gradient or texture
Outline = NDArray[np.complexfloating[Any, Any]]


def parse_colour(hex_code: str) -> Colour:
    return np.array(list(bytes.fromhex(hex_code)), np.float32).reshape(3, 1, 1) / 255


def lerp_values(first: Colour, second: Colour, weight: Field | float) -> Colour:
    result = (second - first) * weight
    result += first
    return result


def ease_values(value: Field, start: Field | float, end: Field | float) -> Field:
    """Interpolate from 0 at `start` to 1 at `end` by smoothstep, the clamped cubic Hermite polynomial."""
    t = (value - start) / (end - start)
    t.clip(0, 1, out=t)
    t *= t * (3 - 2 * t)
    return t


WHITE = parse_colour("ffffff")


class Canvas:
    """Float32 RGB planes in 0..1, with the random generator of one scene. `size` is (columns, rows)."""

    def __init__(self, size: tuple[int, int], rng: np.random.Generator, scene_index: int) -> None:
        self.columns, self.rows = size
        self.rng, self.scene_index = rng, scene_index
        self.width = 1.5 if self.columns > self.rows else 2 / 3
        self.x: Field = (np.arange(self.columns, dtype=np.float32) + 0.5) * (self.width / self.columns)
        self.y: Field = (np.arange(self.rows, dtype=np.float32)[:, None] + 0.5) / self.rows
        # Planar layout: NumPy broadcasts several times faster than over interleaved RGB.
        self.pixels = np.zeros((3, self.rows, self.columns), np.float32)

    def slice_rows(self, top: float, bottom: float = 1) -> Self:
        """Return a view of the rows from `top` to `bottom`, for `blend_colour` and `fill_below` to skip the rest."""
        view, rows = copy.copy(self), slice(max(0, int(top * self.rows)), int(bottom * self.rows) + 1)
        view.y, view.pixels = self.y[rows], self.pixels[:, rows]
        return view

    def sample_sign(self) -> int:
        return 1 if self.rng.random() < 0.5 else -1

    def sample_int(self, minimum: int, maximum: int) -> int:
        return int(self.rng.integers(minimum, maximum + 1))

    def sample_point(self, top: float, bottom: float, margin: float = 0) -> complex:
        return complex(self.rng.uniform(margin, 1 - margin) * self.width, self.rng.uniform(top, bottom))

    def sample_palette(self, *palettes: str) -> list[Colour]:
        """Select a palette of hex colours by `scene_index`, and interpolate it slightly towards a random one."""
        base, target = palettes[self.scene_index % len(palettes)], palettes[self.sample_int(0, len(palettes) - 1)]
        weight = self.rng.uniform(0, 0.3)
        pairs = zip(base.split(), target.split(), strict=True)
        return [lerp_values(parse_colour(a), parse_colour(b), weight) for a, b in pairs]

    def make_gradient(self, colours: Sequence[Colour], top: float = 0, bottom: float = 1) -> Colour:
        stops = np.linspace(top, bottom, len(colours))
        channels = np.concatenate(colours, axis=1)[..., 0]
        return np.array([np.interp(self.y, stops, channel) for channel in channels], np.float32)

    def sample_curve(
        self, frequency: float, octaves: int = 1, is_smooth: bool = True, axis: Field | None = None
    ) -> Field:
        """Return 1D value noise along `axis` (default: x), roughly within ±1. It is a polyline unless `is_smooth`."""
        axis = self.x if axis is None else axis
        curve = np.zeros_like(axis)
        for octave in range(octaves):
            knots = self.rng.uniform(-1, 1, 256).astype(np.float32) / 2**octave
            cell, fraction = np.divmod(axis * frequency * 2.1**octave + self.rng.uniform(0, 1), 1)
            left, right = (knots[(cell.astype(int) + step) % 256] for step in (0, 1))
            curve += lerp_values(left, right, ease_values(fraction, 0, 1) if is_smooth else fraction)
        return curve

    def sample_noise(self, x_frequency: float, y_frequency: float, octaves: int = 1) -> Field:
        """Return 2D value noise (rows, columns), roughly within ±1. The frequencies are those of the first octave."""
        grid = Image.new("F", (1, 1))
        for octave in range(octaves):
            size = (int(x_frequency * self.width + 2) << octave, int(y_frequency + 2) << octave)
            detail = (self.rng.random(size[::-1], np.float32) * 2 - 1) * 0.55**octave
            grid = Image.fromarray(np.asarray(grid.resize(size, Image.Resampling.BICUBIC)) + detail)
        return np.asarray(grid.resize((self.columns, self.rows), Image.Resampling.BICUBIC))

    def measure_distance(self, centre: complex, stretch: float = 1) -> Field:
        return np.sqrt(((self.x - centre.real) / stretch) ** 2 + (self.y - centre.imag) ** 2)

    def blend_colour(self, opacity: Field, colour: Colour) -> None:
        visible_rows = np.flatnonzero(opacity.max(axis=1) > 0.002)
        if visible_rows.size:
            rows = slice(visible_rows[0], visible_rows[-1] + 1)
            self._blend_region(rows, slice(None), opacity[rows], colour)

    def fill_below(self, curve: Field, colour: Colour) -> None:
        """Fill the area below `curve`. Only the rows that it crosses need blending."""
        start, stop = np.searchsorted(self.y[:, 0], [curve.min() - 1 / self.rows, curve.max() + 1 / self.rows])
        coverage = np.clip((self.y[start:stop] - curve) * (0.8 * self.rows) + 0.5, 0, 1)
        self._blend_region(slice(start, stop), slice(None), coverage, colour)
        self.pixels[:, stop:] = np.broadcast_to(colour, self.pixels.shape)[:, stop:]

    def paint_glow(self, centre: complex, radius: float, colour: Colour, strength: float, stretch: float = 1) -> None:
        self.blend_colour(strength * np.exp(self.measure_distance(centre, stretch) / -radius), colour)

    def fill_polygons(self, outlines: Iterable[Outline], colour: Colour, opacity: float = 1, blur: float = 0) -> None:
        """Fill `outlines`, with supersampling because Pillow does not antialias polygons."""
        polygons = [outline * self.rows for outline in outlines]
        if not polygons:
            return
        points, margin = np.concatenate(polygons), 3 * blur * self.rows + 2
        left, top = (max(0, int(axis.min() - margin)) for axis in (points.real, points.imag))
        right = min(self.columns, int(points.real.max() + margin))
        bottom = min(self.rows, int(points.imag.max() + margin))
        if right <= left or bottom <= top:
            return
        scale = 1 if blur * self.rows > 1.5 else max(2, min(6, 1500 // self.rows))
        mask = Image.new("L", ((right - left) * scale, (bottom - top) * scale))
        drawer = ImageDraw.Draw(mask)
        for polygon in polygons:
            drawer.polygon(((polygon - complex(left, top)) * scale).view(np.float64).tolist(), fill=255)
        mask = mask.reduce(scale)
        if blur:
            mask = mask.filter(ImageFilter.GaussianBlur(blur * self.rows))
        coverage = np.asarray(mask, np.float32) * (opacity / 255)
        self._blend_region(slice(top, bottom), slice(left, right), coverage, colour)

    def paint_reflection(self, horizon: float, amplitude: float, water_colour: Colour) -> None:
        """Replace the area below `horizon` with a rippled mirror image of the area above it."""
        start = round(horizon * self.rows)
        depth = self.y[start:] - horizon
        far_waves, near_waves = self.sample_noise(22, 220)[start:], self.sample_noise(7, 90)[start:]
        waves = lerp_values(far_waves, near_waves, ease_values(depth, -0.1, 0.45))
        shift = waves * (amplitude * self.rows) * (0.25 + 3 * depth)
        rows = np.clip((horizon - depth) * self.rows + 2 * shift, 0, start - 1).astype(np.int32)
        columns = np.clip(np.arange(self.columns, dtype=np.float32) + shift, 0, self.columns - 1)
        mirrored = self.pixels.reshape(3, -1).take(rows * self.columns + columns.astype(np.int32), axis=1)
        self.pixels[:, start:] = lerp_values(mirrored, water_colour, 0.16 + 0.9 * depth + 4 * amplitude * waves)

    def render_image(self) -> NDArray[np.uint8]:
        """Return the RGB image with a vignette and with grain, which dithers the banding of gradients."""
        exposure = 255 - 30 * (self.x / self.width - 0.5) ** 2 - 30 * (self.y - 0.5) ** 2
        grain = self.rng.random((self.rows, self.columns), np.float32) * 5 - 2
        planes = [(plane * exposure + grain).clip(0, 255).astype(np.uint8) for plane in self.pixels]
        return np.stack(planes, axis=-1)

    def _blend_region(self, rows: slice, columns: slice, opacity: Field, colour: Colour) -> None:
        colours = np.broadcast_to(colour, self.pixels.shape)[:, rows, columns]
        for plane, channel in zip(self.pixels[:, rows, columns], colours, strict=True):
            change = channel - plane
            change *= opacity
            plane += change
