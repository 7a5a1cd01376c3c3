"""Scenes of mountains, forests, deserts, snow and flowers."""

import numpy as np
from numpy.random import Generator

from wwbrowser.sample_data import shapes
from wwbrowser.sample_data.canvas import WHITE, Canvas, Colour, ease_values, lerp_values, parse_colour
from wwbrowser.sample_data.shapes import CIRCLE, LEAF, STEPS, TAPER, make_stroke


def paint_mountains(canvas: Canvas, rng: Generator) -> None:
    zenith, haze, lit, rock = canvas.sample_palette(
        "4a7fb8 d9e6ee ffffff 14294a",
        "66679f f6d0c4 ffd9c2 221f47",
        "3d7590 f3e3c6 fff1d0 10303f",
        "8ba3bd e6e9ec f8f6f0 1f3045",
        "2c3f7c c3b4dc ffc4c4 131838",
    )
    base_y, has_lake = rng.uniform(0.5, 0.7), rng.random() < 0.4
    canvas.pixels[:] = canvas.make_gradient([zenith, haze], 0, base_y)
    shapes.paint_clouds(canvas, base_y, lit, 0.6)
    shapes.paint_peaks(canvas, base_y, rng.uniform(0.32, 0.48), lit, lerp_values(zenith, rock, 0.35), haze)
    layer_count = 2 if has_lake else canvas.sample_int(3, 5)
    for layer in range(layer_count):
        z = (layer + 1) / layer_count
        colour = lerp_values(lerp_values(haze, zenith, 0.6), rock, z**1.4)
        relief = canvas.sample_curve(3, 6, is_smooth=False) / (45 if has_lake else 20)
        curve = base_y - 0.06 + z * (0.11 if has_lake else 0.9 - base_y) + relief
        shapes.paint_hills(canvas, curve, colour, lerp_values(colour, haze, 0.6 - 0.5 * z), 0.045 if z == 1 else 0)
    if has_lake:
        canvas.paint_reflection(base_y + 0.08, 0.005, lerp_values(zenith, rock, 0.6))


def paint_forest(canvas: Canvas, rng: Generator) -> None:
    sky, mist, green, dark = canvas.sample_palette(
        "a9cfc0 eef3d8 3f8562 08241d",
        "d9dca0 fbf3c8 64903f 12290f",
        "7fb0b0 d8ebe2 27706a 061e22",
        "b7c9bd eef0e6 55795f 13241b",
        "e8c88f fdeec6 487a52 0b231c",
    )
    top, layer_count, slope = rng.uniform(0.22, 0.48), canvas.sample_int(4, 6), rng.uniform(-0.2, 0.2)
    canvas.pixels[:] = canvas.make_gradient([sky, mist], 0, top + 0.1)
    sun = canvas.sample_point(0.08, top - 0.1, 0.15)
    shapes.paint_sun(canvas, sun, rng.uniform(0.025, 0.06), mist)
    shapes.paint_birds(canvas, green)
    for layer in range(layer_count):
        z = layer / (layer_count - 1)
        colour = lerp_values(lerp_values(mist, green, min(1, 0.3 + 1.3 * z)), dark, z**2)
        curve = top + (1 - top) * z**1.2 + 0.05 * canvas.sample_curve(2, 2)
        curve += (canvas.x - canvas.width / 2) * slope * (-1) ** layer
        shapes.paint_hills(canvas, curve, colour, lerp_values(colour, mist, 0.65 * (1 - z**2)), 0.05 + 0.24 * z**2)
    if rng.random() < 0.6:
        shapes.paint_sunbeams(canvas, sun.real - 0.3j, mist, 0.4)
    shapes.paint_pines(canvas, canvas.x * 0 + 1, rng.uniform(0.5, 0.8), canvas.sample_int(0, 3), dark)


def paint_desert(canvas: Canvas, rng: Generator) -> None:
    zenith, haze, sand, shadow = canvas.sample_palette(
        "3f86b5 f6e3c3 eeaa5c 8c4629",
        "d98d68 fde0a8 e8853c 6e2c25",
        "86b5bd f9edd5 f0c78c a56f48",
        "4b4580 f7b98b d9764a 4d2440",
        "1f5f9c d8d9cf e07f3a 5e2a1c",
    )
    horizon, layer_count, sign = rng.uniform(0.28, 0.55), canvas.sample_int(4, 6), canvas.sample_sign()
    canvas.pixels[:] = canvas.make_gradient([zenith, haze], 0, horizon + 0.03)
    if rng.random() < 0.6:
        shapes.paint_sun(canvas, canvas.sample_point(0.12, horizon - 0.08, 0.15), rng.uniform(0.025, 0.07), haze)
    else:
        shapes.paint_clouds(canvas, horizon, haze)
    shapes.paint_hills(canvas, horizon + 0.02 * canvas.sample_curve(4, 3), lerp_values(haze, shadow, 0.25), sand)
    ripples = np.sin(420 * canvas.y**1.5 + 70 * sign * canvas.x + 5 * canvas.sample_noise(7, 9, 2))
    for layer in range(layer_count):
        z = (layer + 1) / layer_count
        x = canvas.width * (0.5 + (-1) ** layer * rng.uniform(0.05, 0.4))
        top = horizon - 0.04 + (0.8 - horizon) * z**1.7
        curve = top + (0.12 + 0.2 * z) * (1 - np.exp(-2.4 * np.hypot(canvas.x - x, 0.025)))
        dune = canvas.slice_rows(top)
        depth = np.maximum(dune.y - top, 0)
        crest = x + sign * (0.4 * depth + (0.03 + 0.6 * depth) * np.sin(depth * rng.uniform(15, 24)))
        past_crest = (canvas.x - crest) * sign
        shaded = np.clip(past_crest * canvas.rows / 2, 0, 1) * (0.9 - 0.45 * ease_values(past_crest, 0, 0.7))
        lit = dune.make_gradient([lerp_values(sand, haze, 0.3), sand, lerp_values(sand, shadow, 0.45)], top, top + 0.45)
        unlit = lerp_values(haze, shadow, 0.5 + z / 2)
        dune.fill_below(curve, lerp_values(lerp_values(lit, haze, 0.45 * (1 - z)), unlit, shaded))
    canvas.pixels *= 1 + 0.06 * (ripples * ease_values(canvas.y, horizon, 1.3))


def paint_winter(canvas: Canvas, rng: Generator) -> None:
    zenith, haze, snow, shadow, dark = canvas.sample_palette(
        "8fb4d9 eef4fa ffffff a3bddd 1f3d52",
        "a5a9d1 fbe4de fff6f3 b0b2d8 333a5e",
        "aab6c2 e9edf0 fbfcfd b7c4d1 2b3b43",
        "34528a a9c1e2 e3edfb 7f9ccb 14264a",
        "8db0c9 fdf0d8 fffaf0 a9bfd6 25414a",
    )
    horizon = rng.uniform(0.35, 0.68)
    canvas.pixels[:] = canvas.make_gradient([zenith, haze], 0, horizon)
    if rng.random() < 0.5:
        shapes.paint_peaks(canvas, horizon, rng.uniform(0.2, 0.4), snow, shadow, haze)
    else:
        shapes.paint_sun(canvas, canvas.sample_point(0.12, 0.35, 0.15), rng.uniform(0.025, 0.06), haze)
    shapes.paint_hills(canvas, horizon + 0.03 * canvas.sample_curve(2), lerp_values(haze, shadow, 0.9), haze, 0.06)
    for z in (0.15, 0.4, 0.7, 1):
        curve = horizon + (0.88 - horizon) * z + 0.06 * canvas.sample_curve(1.8)
        tree_count = int(canvas.sample_int(2, 8) * canvas.width * (1.2 - z) / 0.7)
        shapes.paint_pines(canvas, curve, 0.08 + 0.36 * z**2, tree_count, lerp_values(shadow, dark, 0.15 + 0.85 * z))
        drift = canvas.slice_rows(float(curve.min()) - 0.01)
        drift.fill_below(curve, lerp_values(snow, shadow, ease_values(drift.y - curve, -0.03, 0.28)))
    canvas.fill_polygons(shapes.make_dots(canvas, canvas.sample_int(80, 400), 0.004), WHITE, 0.85)
    canvas.fill_polygons(shapes.make_dots(canvas, 18, 0.013), WHITE, 0.6, blur=0.004)


def paint_autumn(canvas: Canvas, rng: Generator) -> None:
    light, gold, red, bark = canvas.sample_palette(
        "fff0c2 f5ab2e c9501c 33190f",
        "fde2c0 ee7d35 a8231f 2b1114",
        "fdf6d0 ecc53c b8801c 2e2412",
        "dfe8e4 d99a55 a04a28 222428",
        "ffd98a d9701e 7a2a14 1c0d0a",
    )
    ground, clearing, has_lake = rng.uniform(0.56, 0.8), canvas.sample_point(0.35, 0.55, 0.2), rng.random() < 0.35
    spacing, trunk_width, canopy_y = rng.uniform(0.15, 0.5), rng.uniform(0.02, 0.07), rng.uniform(0.3, 0.52)
    canvas.pixels[:] = canvas.make_gradient([gold, lerp_values(gold, light, 0.6), gold], 0, ground + 0.1)
    canvas.paint_glow(clearing, 0.45, light, 1)
    shapes.paint_hills(canvas, ground + 0.015 * canvas.sample_curve(3, 2), lerp_values(gold, light, 0.35), red)
    for z in (0.15, 0.5, 1):
        base_y, strokes = ground + 0.02 + (-0.02 if has_lake else 0.92 - ground) * z**1.3, []
        for x in np.arange(rng.uniform(0, 0.2) * z, canvas.width, 0.04 + spacing * z):
            root = complex(x + 0.1 * rng.uniform(-z, z), base_y + 0.04 * rng.uniform(0, z))
            trunk = complex(rng.uniform(-0.1, 0.1), -1.05)
            width = (0.006 + trunk_width * z / (1 + has_lake)) * rng.uniform(0.6, 1.2)
            if abs(root.real - clearing.real) > 0.14 * z:
                strokes.append(make_stroke(root, trunk, width * (TAPER + 0.5 * (1 - STEPS) ** 14)))
                for lean in rng.uniform(0.05, 0.2, 3) * [-1, 1, canvas.sample_sign()]:
                    fork = root + trunk * rng.uniform(0.3, 0.7)
                    strokes.append(make_stroke(fork, lean - 0.34j, 0.35 * width * (1 - STEPS), -2 * lean))
        canvas.fill_polygons(strokes, lerp_values(lerp_values(gold, light, 0.3), bark, z**0.8))
        colour = lerp_values(gold, lerp_values(red, bark, 0.15), 0.8 if z == 0.5 else 0.15)
        _paint_foliage(canvas, z, base_y, canopy_y, colour)
    if has_lake:
        canvas.fill_below(ground - 0.015 + 0.014 * canvas.sample_curve(7, 5), lerp_values(red, bark, 0.35))
        canvas.paint_reflection(ground + 0.01, 0.012, lerp_values(red, bark, 0.3))
    else:
        shapes.paint_sunbeams(canvas, clearing.real - 0.25j, light, rng.uniform(0.1, 0.4))


def _paint_foliage(canvas: Canvas, z: float, base_y: float, canopy_y: float, colour: Colour) -> None:
    """Paint leaves: clustered in the canopy, falling, and on the ground."""
    clusters = np.array([canvas.sample_point(-0.03, canopy_y - 0.22 * z) for _ in range(int(16 * canvas.width))])
    canopy = (clusters[:, None] + canvas.rng.normal(size=(len(clusters), 42, 2)) @ [0.055, 0.028j]).ravel()
    falling = [canvas.sample_point(0.3, base_y) for _ in range(5)]
    fallen = canvas.rng.uniform(0, canvas.width, 220) + 1j * (base_y + canvas.rng.normal(0.02, 0.012 + 0.03 * z, 220))
    centres = np.concatenate([fallen, canopy, falling])[:, None]
    leaves = np.array([-1, -0.4 - 0.5j, 0.3 - 0.45j, 1.1, 0.3 + 0.45j, -0.4 + 0.5j]) * (0.008 + 0.009 * z)
    leaves = leaves * np.exp(7j * canvas.rng.random(centres.shape)) * canvas.rng.uniform(0.6, 1.2, centres.shape)
    leaves.imag[: len(fallen)] *= 0.45  # fallen leaves are foreshortened
    canvas.fill_polygons(centres + leaves, colour * (1 + 0.12 * canvas.sample_noise(22, 22)), 0.92)


def paint_flowers(canvas: Canvas, rng: Generator) -> None:
    tip, base, disc, light, green = canvas.sample_palette(
        "ffc9dd d62f7d f7c531 b9cf8a 1c4028",
        "ffdf4a e8860f 4a2610 a9cfc4 24482a",
        "ffffff c9cde0 f2b01e a8c46a 1b3d22",
        "d3b8f7 6534b8 fad24b 9fb8a8 182f33",
        "ff7350 b5121f 2b1420 d5d08a 2f4420",
        "ffe0c8 f2687a d99a22 8fc0b5 143a3c",
    )
    canvas.pixels[:] = lerp_values(green, light, ease_values(0.5 * canvas.sample_noise(2, 2, 2) - canvas.y, -1.2, 0.3))
    bokeh = lerp_values(lerp_values(light, WHITE, 0.5), tip, rng.uniform(0, 1))
    canvas.fill_polygons(shapes.make_dots(canvas, 26, 0.09), bokeh, 0.3, blur=rng.uniform(0.004, 0.012))
    grass = [(canvas.sample_point(1.05, 1.1), rng.uniform(-0.2, 0.2) - 1j * rng.uniform(0.2, 0.6)) for _ in range(18)]
    canvas.fill_polygons([make_stroke(*blade, 0.03 * LEAF, 0.2) for blade in grass], green, 0.6, blur=0.005)
    count = canvas.sample_int(1, 4 if canvas.width > 1 else 2)
    petal_count, ring_count = canvas.sample_int(7, 18), canvas.sample_int(2, 3)
    centres = [
        complex((i + rng.uniform(0.3, 0.7)) * canvas.width / count, rng.uniform(0.25, 0.7)) for i in range(count)
    ]
    stems = [make_stroke(centre, rng.uniform(-0.2, 0.2) + 0.9j, np.full(15, 0.014), 0.2) for centre in centres]
    canvas.fill_polygons(stems, lerp_values(green, light, 0.3))
    widths = np.sin(np.pi * STEPS**1.5).clip(0) ** rng.uniform(0.45, 0.9) * 3.6 / petal_count
    for centre in centres:
        radius = rng.uniform(0.28, 0.48) / count**0.5
        rotation = np.exp(1j * rng.uniform(0, 7))
        shade = lerp_values(base, tip, ease_values(canvas.measure_distance(centre), 0, 0.85 * radius))
        tilt = rng.uniform(0, 0.16) * np.exp(1j * rng.uniform(-1.2, 1.2))  # foreshortens the flower
        for ring in range(ring_count):
            length = radius * (1 - 0.22 * ring)
            vectors = length * rotation * np.exp(2j * np.pi * (np.arange(petal_count) + ring / 2) / petal_count)
            vectors = (vectors + tilt * vectors.conj()) * rng.uniform(0.88, 1.05, petal_count)
            outlines = [make_stroke(centre, vector, length * widths, rng.uniform(-0.15, 0.15)) for vector in vectors]
            canvas.fill_polygons(outlines, base * 0.5, 0.5, blur=0.008)
            canvas.fill_polygons(outlines, shade)
        seeds = np.arange(1, 130)[:, None]
        spiral = centre + 0.0175 * radius * seeds**0.5 * np.exp(2.39996j * seeds)  # the golden angle
        canvas.fill_polygons([centre + 0.21 * radius * CIRCLE], disc * 0.65, blur=0.002)
        canvas.fill_polygons(spiral + 0.012 * radius * CIRCLE[::7], lerp_values(disc, parse_colour("ffe9a0"), 0.25))
