"""Scenes of sunsets, beaches and reefs."""

import numpy as np
from numpy.random import Generator

from wwbrowser.sample_data import shapes
from wwbrowser.sample_data.canvas import WHITE, Canvas, Colour, Outline, ease_values, lerp_values, parse_colour
from wwbrowser.sample_data.shapes import CIRCLE, LEAF, STEPS, TAPER, make_stroke


def paint_sunset(canvas: Canvas, rng: Generator) -> None:
    zenith, middle, low, light, dark = canvas.sample_palette(
        "35286b d9527a ff9f4a ffe08a 1c1233",
        "6e2438 e2552b ffab38 ffeaa0 260d16",
        "24467a c9868a ffb866 fff0b8 141d38",
        "5a4a9c ee8aa6 ffc49a fff0cf 2b2050",
        "8a5048 ee9440 ffd068 fff6c8 33190f",
        "1c1640 8c2a62 f5543a ffc266 110a22",
    )
    horizon, radius = rng.uniform(0.48, 0.72), rng.uniform(0.03, 0.075)
    centre = canvas.sample_point(horizon - 0.17, horizon - 0.02, 0.22)
    canvas.pixels[:] = canvas.make_gradient([zenith, middle, low], 0, horizon)
    shapes.paint_clouds(canvas, horizon, canvas.make_gradient([middle, light], 0, horizon))
    shapes.paint_clouds(canvas, horizon, lerp_values(zenith, middle, 0.4), 0.65)
    shapes.paint_sun(canvas, centre, radius, light, halo_radius=0.2)
    for z in (0.4, 0.85)[: canvas.sample_int(0, 2)]:
        # Headlands are lower near the sun, so that they do not occlude it.
        height = ease_values(abs(canvas.x - centre.real), rng.uniform(0.05, 0.3), 0.9) * rng.uniform(0.06, 0.16)
        canvas.fill_below(horizon - height * (1 + 0.5 * canvas.sample_curve(4, 5)), lerp_values(middle, dark, z))
    canvas.paint_reflection(horizon, rng.uniform(0.012, 0.035), lerp_values(zenith, dark, 0.5))
    sun_path = np.exp(-(((canvas.x - centre.real) / (radius + 0.25 * abs(canvas.y - horizon))) ** 2))
    glitter = 0.6 * ease_values(canvas.sample_noise(26, 170) + sun_path, 0.7, 1.5)
    glitter += 0.4 * ease_values(canvas.y, 1.1, horizon)
    canvas.blend_colour(glitter * sun_path * (canvas.y > horizon), lerp_values(light, WHITE, 0.3))
    shapes.paint_birds(canvas, dark)
    if rng.random() < 0.45:
        keel = complex(centre.real + canvas.sample_sign() * rng.uniform(0.05, 0.14), horizon + rng.uniform(0.07, 0.15))
        _paint_boat(canvas, keel, rng.uniform(0.07, 0.15), dark)


def _paint_boat(canvas: Canvas, keel: complex, size: float, colour: Colour) -> None:
    sails = [[-1.1j, -0.13j, -0.36 - 0.16j], [0.03 - 0.95j, 0.4 - 0.16j, 0.03 - 0.1j]]
    parts = [[-0.4 - 0.1j, 0.45 - 0.12j, 0.3, -0.33], *sails]
    canvas.fill_polygons([keel + size * np.conj(part) for part in parts], colour, 0.3, blur=0.003)
    canvas.fill_polygons([keel + size * np.array(part) for part in parts], colour)


def paint_beach(canvas: Canvas, rng: Generator) -> None:
    zenith, haze, deep, shallow, sand = canvas.sample_palette(
        "2f8fdd d5eff7 0a68a8 45dbd0 f5e3bb",
        "62b2d9 f2f3e4 12809a 7fe3c8 f9edd3",
        "7fa3cc ffe4c8 2a7396 72cbc2 ebc99b",
        "1c6fc9 b9e3f5 084b94 22c3d6 eed7a4",
    )
    is_aerial = rng.random() < 0.3
    horizon = -0.1 if is_aerial else rng.uniform(0.3, 0.52)
    shore_y = rng.uniform(0.42, 0.7) if is_aerial else rng.uniform(0.72, 0.8)
    shore = shore_y + rng.uniform(-0.16, 0.16) * (canvas.x - canvas.width / 2) + 0.035 * canvas.sample_curve(3, 3)
    if not is_aerial:
        canvas.pixels[:] = canvas.make_gradient([zenith, haze], 0, horizon)
        shapes.paint_clouds(canvas, horizon + 0.1, WHITE, 0.95)
        island = ease_values(abs(canvas.x - canvas.sample_point(0, 0).real), 0.35, 0)
        island *= 0.05 + 0.02 * canvas.sample_curve(9, 4)
        canvas.fill_below(horizon - island, lerp_values(haze, deep * 0.7, 0.6))
    shore_fraction = (canvas.y - horizon) / (shore - horizon)  # 0 at the horizon, 1 at the shoreline
    noise = canvas.sample_noise(14, 16 if is_aerial else 50, 4)
    sea = lerp_values(deep, shallow, ease_values(shore_fraction + 0.09 * noise, -0.1, 0.8))
    canvas.fill_below(canvas.x * 0 + horizon, lerp_values(sea, sand, 0.7 * ease_values(shore_fraction, 0.7, 1.1)))
    canvas.fill_below(shore, sand * (0.82 + 0.18 * ease_values(canvas.y - shore, 0, 0.09) + 0.012 * noise))
    for breaker, opacity in ((rng.uniform(0.5, 0.65), 0.5), (rng.uniform(0.75, 0.85), 0.8), (1, 0.95)):
        offset = breaker + 0.03 * canvas.sample_curve(6, 3) * (breaker < 1) - shore_fraction + 0.012 * noise + 0.015
        foam = ease_values(offset, 0, 0.012) * ease_values(offset + 0.06 * noise, 0.1 * breaker, 0)
        canvas.blend_colour(foam * opacity, WHITE)
    if is_aerial:
        for x in rng.permutation(np.arange(0.08, canvas.width, 0.13))[: canvas.sample_int(2, 6)]:
            _paint_parasol(canvas, complex(x, np.interp(x, canvas.x, shore) + rng.uniform(0.12, 0.24)), sand)
    elif rng.random() < 0.75:
        sign = canvas.sample_sign()
        for _ in range(canvas.sample_int(1, 2)):
            root = complex(canvas.width * (0.5 - sign * rng.uniform(0.3, 0.48)), 1.02)
            _paint_palm(canvas, root, complex(sign * rng.uniform(0.05, 0.25), -rng.uniform(0.62, 0.85)))


def _paint_parasol(canvas: Canvas, centre: complex, sand: Colour) -> None:
    rim = centre + 0.032 * CIRCLE[::7] * np.exp(1j * canvas.rng.uniform(0, 1))
    canvas.fill_polygons([rim + 0.014 + 0.01j], sand * 0.6, 0.6, blur=0.002)
    canvas.fill_polygons([rim], WHITE)
    panels = [np.array([centre, *pair]) for pair in rim.reshape(4, 2)]
    canvas.fill_polygons(panels, parse_colour(("ee5244", "f7b32b", "2478c8")[canvas.sample_int(0, 2)]))


def _paint_palm(canvas: Canvas, root: complex, trunk: complex) -> None:
    canvas.fill_polygons([make_stroke(root, trunk, 0.03 * TAPER, -1.5 * trunk.real)], parse_colour("54402f"))
    t = np.linspace(0, 1, 24)[:, None]
    for green in ("14402f", "2f7040"):
        leaflets: list[Outline] = []
        for angle in np.linspace(-3.4, 0.25, 7) + canvas.rng.normal(0, 0.2, 7):
            heading = np.exp(1j * angle) * abs(trunk) * canvas.rng.uniform(0.26, 0.36)
            rib = root + trunk + heading * t + 0.11j * t**2
            step = np.gradient(rib, axis=0)
            for sign in (-1, 1):
                blade = (step * (2.5 + 2.6j * sign) + 0.02j) * np.sin(0.3 + 2.5 * t)
                leaflets += list(np.hstack([rib - 0.5 * step, rib + blade, rib + 0.5 * step]))
        canvas.fill_polygons(leaflets, parse_colour(green))


def paint_reef(canvas: Canvas, rng: Generator) -> None:
    surface, water, abyss, coral, sponge, fish = canvas.sample_palette(
        "8ff0ee 1591bd 06305c ff6f7d ffb45c ffd23f",
        "6cc8fa 1260b8 071a4d d665d9 ff8fa3 ff8a33",
        "b5f7d8 17a5a0 06404f ff8a50 f5d76e fff1c9",
        "56b4d9 0d4f80 04142e f2547d 62dcc3 ffc94a",
    )
    canvas.pixels[:] = canvas.make_gradient([surface, water, lerp_values(water, abyss, 0.6), abyss], -0.1, 1.1)
    caustics = ease_values(abs(canvas.sample_noise(7, 36, 2)), 0.25, 0) * ease_values(canvas.y, 0.2, -0.15)
    canvas.blend_colour(caustics, lerp_values(surface, WHITE, 0.6))
    seabed = rng.uniform(0.45, 0.7)
    shapes.paint_sunbeams(canvas, canvas.sample_point(-0.5, -0.2, 0.1), surface, 0.55)
    slope = rng.uniform(-0.28, 0.28) * (canvas.x - canvas.width / 2)
    for z in (0.15, 0.5, 1):
        curve = seabed + (0.92 - seabed) * z + slope + 0.05 * canvas.sample_curve(3.5, 4)
        rock = lerp_values(lerp_values(water, abyss, 0.45), abyss * 0.7, z)
        for colour in (sponge, coral):
            outlines: list[Outline] = []
            cluster_count = canvas.sample_int(2, 4)
            for x in (np.arange(cluster_count) + rng.random(cluster_count)) * canvas.width / cluster_count:
                root = complex(x, np.interp(x, canvas.x, curve) + 0.015)
                size = rng.uniform(0.04, 0.1) * (0.5 + 0.7 * z)
                outlines += (
                    _make_coral(rng, root, -0.8j * size) if colour is coral else _make_fronds(rng, root, 2.4 * size)
                )
            tips = lerp_values(rock, lerp_values(surface, colour, 0.3 + 0.7 * z), z)
            gradient = canvas.make_gradient([tips, lerp_values(tips, rock, 0.7)], 0.5 + 0.3 * z, 0.8 + 0.3 * z)
            canvas.fill_polygons(outlines, gradient)
        shapes.paint_hills(canvas, curve, rock, lerp_values(rock, water, 0.5 * (1 - z)))
        _paint_fish(canvas, int(canvas.sample_int(3, 7) / z), 0.012 + 0.036 * z**2, fish if z > 0.3 else rock, water)
    canvas.fill_polygons(shapes.make_dots(canvas, 60, 0.005), surface, 0.45)


def _make_coral(rng: Generator, root: complex, vector: complex, depth: int = 4) -> list[Outline]:
    branches = [make_stroke(root, 1.08 * vector, abs(vector) * (0.22 - 0.06 * STEPS), rng.uniform(-0.3, 0.3))]
    for sign in (-1, 1) if depth else ():
        rotation = rng.uniform(0.7, 0.95) * np.exp(1j * sign * rng.uniform(0.25, 0.65))
        branches += _make_coral(rng, root + vector, vector * rotation, depth - 1)
    return branches


def _make_fronds(rng: Generator, root: complex, height: float) -> list[Outline]:
    vectors = height * (np.linspace(-0.5, 0.5, 9) - 1j * rng.uniform(0.5, 1.2, 9))
    blades = [make_stroke(root, vector, 0.06 * height * LEAF) for vector in vectors]
    return [blade + 0.05 * height * np.sin(10 * (blade - root).imag / height + rng.uniform(0, 1)) for blade in blades]


def _paint_fish(canvas: Canvas, count: int, size: float, colour: Colour, water: Colour) -> None:
    profile = np.array([1, 0.85 - 0.2j, 0.5 - 0.38j, 0.1 - 0.44j, -0.3 - 0.33j, -0.7 - 0.08j, -1.15 - 0.38j, -1])
    heading = size * complex(canvas.sample_sign(), canvas.rng.uniform(-0.25, 0.25))
    indices = np.arange(count)[:, None] + canvas.rng.uniform(0, 0.12, (count, 1))
    spiral = indices**0.5 * np.exp(2.39996j * indices)  # the golden angle keeps the fish apart
    positions = canvas.sample_point(0.2, 0.5, 0.2) + (heading * 2.7) * (spiral.real + 0.5j * spiral.imag)
    headings = heading * canvas.rng.uniform(0.65, 1.15, (count, 1))
    bodies = positions + headings * np.append(profile, profile.conj()[::-1])
    canvas.fill_polygons(bodies, lerp_values(water, colour, min(1, 0.5 + 12 * size)))
    canvas.fill_polygons(positions + headings * (0.65 + 0.06 * CIRCLE[::7]) - 0.08j * size, water * 0.3)
