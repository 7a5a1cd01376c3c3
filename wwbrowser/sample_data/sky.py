"""Scenes that are mostly sky: auroras, balloons and skylines."""

import numpy as np
from numpy.random import Generator

from wwbrowser.sample_data import shapes
from wwbrowser.sample_data.canvas import WHITE, Canvas, Colour, ease_values, lerp_values, parse_colour
from wwbrowser.sample_data.shapes import TAPER, make_stroke


def paint_aurora(canvas: Canvas, rng: Generator) -> None:
    night, dusk, lower_glow, upper_glow = canvas.sample_palette(
        "030a1c 0d3548 4dffa0 1a78a8",
        "08061f 1d2858 55f5b8 9038d0",
        "020f16 0f3d3a a0ff70 12a080",
        "0c0622 2c2258 f070c0 4a40d8",
        "030822 10305e 50e8f0 4850d8",
    )
    horizon = rng.uniform(0.66, 0.82)
    canvas.pixels[:] = canvas.make_gradient([night, dusk], 0, horizon)
    canvas.fill_polygons(shapes.make_dots(canvas, 220, 0.0018, 0, horizon), WHITE, 0.8)
    for _ in range(canvas.sample_int(2, 3)):
        edge = rng.uniform(0.3, 0.55) + 0.11 * canvas.sample_curve(2.2, 2)
        edge += rng.uniform(-0.25, 0.25) * (canvas.x - canvas.width / 2)
        sky = canvas.slice_rows(0, horizon)
        rise = (edge - sky.y) / (rng.uniform(0.1, 0.17) * (1 + 0.2 * canvas.sample_curve(26, 3)))
        brightness = np.exp(-abs(rise)) * ease_values(rise, -0.25, 0.2) + 0.12 / (1 + rise**2)
        brightness *= np.clip(0.75 + 0.6 * canvas.sample_curve(2.5, 2), 0, 1.1)
        altitude = ease_values(rise, 0.1, 1.6)
        for plane, low, high in zip(sky.pixels, lower_glow, upper_glow, strict=True):
            plane += (1 - plane) * brightness * lerp_values(low, high, altitude)  # screen blending
    ridge = horizon - 0.08 + 0.06 * canvas.sample_curve(4, 5, is_smooth=False)
    shapes.paint_hills(canvas, ridge, lerp_values(dusk, night, 0.5), lerp_values(dusk, lower_glow, 0.3))
    shore = horizon - 0.005 + 0.012 * canvas.sample_curve(3)
    shapes.paint_hills(canvas, shore, night, dusk, 0.05 if rng.random() < 0.6 else 0)
    if rng.random() < 0.65:
        canvas.paint_reflection(horizon + 0.01, 0.008, night)
    else:
        curve = horizon + 0.09 + 0.04 * canvas.sample_curve(2)
        shapes.paint_hills(canvas, curve, lerp_values(dusk, lerp_values(lower_glow, WHITE, 0.5), 0.35), dusk)
        shapes.paint_pines(canvas, curve, 0.36, canvas.sample_int(3, 8), night * 0.6)


def paint_balloons(canvas: Canvas, rng: Generator) -> None:
    zenith, haze, land = canvas.sample_palette(
        "3b8ad9 dff0f7 3c7358", "6fa3cf ffe2b8 7d5a48", "9a96d4 ffdcd2 55507f", "45aebf f6f3d6 557a3e"
    )
    horizon = rng.uniform(0.7, 0.86)
    canvas.pixels[:] = canvas.make_gradient([zenith, haze], 0, horizon)
    canvas.paint_glow(canvas.sample_point(0.5, horizon), 0.3, haze, 0.9)
    shapes.paint_clouds(canvas, horizon, lerp_values(haze, WHITE, 0.7), 0.9)
    for z in (0.2, 0.45, 0.7, 1):
        colour = lerp_values(lerp_values(haze, zenith, 0.3), land, z)
        curve = horizon - 0.05 + (1 - horizon) * z + 0.035 * canvas.sample_curve(3, 4)
        shapes.paint_hills(canvas, curve, colour, lerp_values(colour, haze, 0.6))
    balloon_count, position = canvas.sample_int(3, 8), rng.uniform(0, 1)
    for index in range(balloon_count):
        z = ((index + 1) / balloon_count) ** 3
        position = (position + 0.618) % 1  # golden-ratio increments keep the balloons apart
        x = 0.1 + 0.08 * z + position * (canvas.width - 0.2 - 0.16 * z)
        centre = complex(x, rng.uniform(0.12 + 0.16 * z, 0.6 - 0.2 * z))
        _paint_balloon(canvas, centre, 0.025 + z * rng.uniform(0.09, 0.16), haze, 0.35 * (1 - z))


def _paint_balloon(canvas: Canvas, centre: complex, radius: float, haze: Colour, haziness: float) -> None:
    palettes = ["e23d3d fff3dc", "f7b92b e4572e", "1f4e9c fff3dc e23d3d", "12999b ffd45c", "c2338a ff9e4a ffd966"]
    stripes = [parse_colour(hex_code) for hex_code in palettes[canvas.sample_int(0, len(palettes) - 1)].split()]
    arc = np.linspace(0, 2.25, 22)
    profile = np.append(np.sin(arc) - 1j * np.cos(arc), 0.2 + 1.3j)
    widths = 0.02 * radius * TAPER
    ropes = [make_stroke(centre + radius * (x + 1.3j), radius * (0.22j - x / 3), widths) for x in (-0.17, 0.17)]
    basket = centre + radius * shapes.make_box(-0.12, 1.5, 0.24, 0.19)
    canvas.fill_polygons([*ropes, basket], lerp_values(parse_colour("4a2e1e"), haze, haziness))
    angles = np.linspace(-np.pi / 2, np.pi / 2, 10)
    seams = [centre + radius * (profile.real * np.sin(angle) + 1j * profile.imag) for angle in angles]
    for panel in range(9):
        colour = stripes[panel % len(stripes)] * (0.84 + 0.2 * float(np.cos(angles[panel] + 0.7)) ** 3)
        tones = [
            lerp_values(tone, haze, haziness) for tone in (lerp_values(colour, WHITE, 0.25), colour, colour * 0.68)
        ]
        # Each panel extends under the next, so that no background shows at the seam.
        outline = np.concatenate([seams[panel], seams[min(panel + 2, 9)][::-1]])
        canvas.fill_polygons([outline], canvas.make_gradient(tones, centre.imag - radius, centre.imag + 1.3 * radius))


def paint_city(canvas: Canvas, rng: Generator) -> None:
    zenith, middle, glow, dark, lamp = canvas.sample_palette(
        "0a1033 27357a e58a78 090c22 ffd382",
        "190c38 5e2580 f5609a 120826 8fe8ff",
        "06182b 14506b 7cc7c4 04101c ffe2a0",
        "33477f a07c9f ffc48a 171a35 ffdf9e",
        "0c1430 34386a e8884a 06070f ffbb5c",
    )
    has_water = rng.random() < 0.55
    street, centre_x = rng.uniform(0.64, 0.78) if has_water else 1.0, canvas.sample_point(0, 0, 0.2).real
    canvas.pixels[:] = canvas.make_gradient([zenith, middle, glow], 0, street - 0.1)
    shapes.paint_clouds(canvas, street, lerp_values(middle, glow, 0.6), 0.5)
    if rng.random() < 0.5:
        moon = canvas.sample_point(0.1, 0.25, 0.1)
        shapes.paint_sun(canvas, moon, rng.uniform(0.02, 0.04), lerp_values(glow, WHITE, 0.4), halo_radius=0.07)
    for z in (0.3, 0.62, 1):
        towers, windows, left = [], [], -0.02
        while left < canvas.width:
            width = rng.uniform(0.04, 0.09) * (0.6 + 0.6 * z) * street
            prominence = 0.4 + 0.6 * np.exp(-(((left - centre_x) / 0.4) ** 2))
            height = street * rng.uniform(0.3, 1) * prominence * (0.85 - 0.33 * z)
            top = street - height
            towers.append(shapes.make_box(left, top, width, height + 0.01))
            if rng.random() < 0.4:
                towers.append(shapes.make_box(left + width / 4, top - 0.018, width / 2, 0.02))
                towers.append(make_stroke(complex(left + width / 2, top), -0.2j * height, 0.004 * TAPER))
            bay, storey = width / canvas.sample_int(4, 6), 0.008 + 0.008 * z
            is_lit = rng.random((int(height / storey), round(width / bay) - 1)) < rng.uniform(0.08, 0.5) * z
            corners = (np.argwhere(is_lit) + np.array([0.7, 0.75])) @ [storey * 1j, bay]
            windows += list(corners[:, None] + shapes.make_box(left, top, bay * 0.5, storey * 0.4))
            left += width + rng.uniform(-0.003, 0.02)
        wall = lerp_values(lerp_values(middle, glow, 0.4), dark, z)
        gradient = canvas.make_gradient([wall, lerp_values(wall, glow, 0.5 - 0.38 * z)], street - 0.3, street)
        canvas.fill_polygons(towers, gradient)
        canvas.fill_polygons(windows, lamp, 0.2 + 0.7 * z)
    canvas.paint_glow(complex(centre_x, street), 0.06, lerp_values(glow, lamp, 0.5), 0.5, stretch=9)
    if has_water:
        canvas.paint_reflection(street, 0.016, dark)
