"""Outlines and motifs that several kinds of scene share."""

import numpy as np

from wwbrowser.sample_data.canvas import WHITE, Canvas, Colour, Field, Outline, ease_values, lerp_values

CIRCLE: Outline = np.exp(2j * np.pi * np.arange(56) / 56)
STEPS = np.linspace(0, 1, 15)
# Width profiles for make_stroke: pointed at both ends, and narrowing towards the end.
LEAF = np.sin(np.pi * STEPS)
TAPER = 1 - 0.7 * STEPS


def make_box(left: float, top: float, width: float, height: float) -> Outline:
    return complex(left, top) + np.array([0, width, complex(width, height), height * 1j])


def make_stroke(start: complex, vector: complex, widths: Field, bend: float = 0) -> Outline:
    """Return the outline of a stroke from `start` to `start + vector`, curved sideways by `bend`."""
    spine = start + vector * (STEPS + 1j * bend * STEPS * (1 - STEPS))
    normal = widths * (0.5j * vector / abs(vector))
    return np.concatenate([spine + normal, (spine - normal)[::-1]])


def _make_pines(canvas: Canvas, bases: Outline, height: float) -> Outline:
    """Return one tree outline per row, with randomized height and branch lengths."""
    tier_count = int(4 + 26 * height**0.7)
    depths = np.append(np.repeat(np.linspace(0.07, 0.92, tier_count), 2), [0.92, 1.1])
    spread = depths * np.append(np.tile([0.24, 0.1], tier_count), [0.014, 0.014])
    right, left = spread * canvas.rng.uniform(0.7, 1.2, (2, len(bases), len(depths))) + 1j * depths
    trees = np.hstack([np.zeros((len(bases), 1)), right, -left.conj()[:, ::-1]]) - 1j
    return bases[:, None] + trees * height * canvas.rng.uniform(0.5, 1.2, (len(bases), 1))


def make_dots(canvas: Canvas, count: int, radius: float, top: float = 0, bottom: float = 1) -> list[Outline]:
    """Return randomly positioned circles, mostly small, for stars, snowflakes or bubbles."""
    x, y, size = canvas.rng.random((3, count, 1))
    centres = x * canvas.width + 1j * (top + y * (bottom - top))
    return list(centres + radius * (0.3 + 0.7 * size**3) * CIRCLE[:: 7 if radius < 0.008 else 2])


def paint_clouds(canvas: Canvas, horizon: float, colour: Colour, opacity: float = 0.8) -> None:
    threshold = canvas.rng.uniform(-0.1, 0.5)
    sky = canvas.slice_rows(0, horizon)
    noise = canvas.sample_noise(canvas.rng.uniform(0.7, 2), canvas.rng.uniform(5, 14), 5)
    density = ease_values(noise[: len(sky.y)], threshold, threshold + 0.9)
    sky.blend_colour(density * (opacity * ease_values(sky.y, horizon, horizon - 0.2)), colour[:, : len(sky.y)])


def paint_sun(canvas: Canvas, centre: complex, radius: float, colour: Colour, halo_radius: float = 0.25) -> None:
    canvas.paint_glow(centre, halo_radius, colour, 0.95, stretch=1.3)
    canvas.fill_polygons([centre + radius * CIRCLE], lerp_values(colour, WHITE, 0.75), blur=0.001)


def paint_sunbeams(canvas: Canvas, source: complex, colour: Colour, strength: float) -> None:
    """Paint rays that radiate from a `source` above the image."""
    angles = np.arctan2(canvas.y - source.imag, canvas.x - source.real)
    shafts = ease_values(canvas.sample_curve(11, 3, axis=np.linspace(0, np.pi, 4096, dtype=np.float32)), -0.3, 1.1)
    opacity = shafts[(angles * (4095 / np.pi)).astype(np.int32)] * (strength * ease_values(canvas.y, 1.1, -0.1))
    canvas.blend_colour(opacity, colour)


def paint_birds(canvas: Canvas, colour: Colour) -> None:
    flock, wings = canvas.sample_point(0.15, 0.35, 0.2), []
    for _ in range(canvas.sample_int(0, 7)):
        body = flock + complex(*canvas.rng.normal(0, (0.1, 0.04)))
        span = canvas.rng.uniform(0.01, 0.022) * complex(1, canvas.rng.uniform(-0.3, 0.3))
        wings += [make_stroke(body, span * (side - 0.4j), 0.003 * (1 - STEPS), -0.6 * side) for side in (-1, 1)]
    canvas.fill_polygons(wings, colour, 0.85)


def paint_hills(canvas: Canvas, curve: Field, colour: Colour, mist: Colour, tree_height: float = 0) -> None:
    """Fill below `curve` with a gradient from `colour` to `mist`, and add pines unless `tree_height` is 0."""
    mean_y = float(curve.mean())
    gradient = canvas.make_gradient([colour, mist], mean_y - 0.03, mean_y + 0.22)
    canvas.fill_below(curve, gradient)
    if tree_height:
        paint_pines(canvas, curve, tree_height, int(canvas.width * 5 / tree_height), gradient)


def paint_pines(canvas: Canvas, curve: Field, height: float, count: int, colour: Colour) -> None:
    xs = canvas.rng.uniform(0, canvas.width, count)
    bases = xs + 1j * (np.interp(xs, canvas.x, curve) + 0.1 * height)
    canvas.fill_polygons(_make_pines(canvas, bases, height), colour)


def paint_peaks(canvas: Canvas, base_y: float, height: float, lit: Colour, shadow: Colour, mist: Colour) -> None:
    """Paint a mountain range. An irregular ridge splits each peak into a lit and a shaded face."""
    light_sign, noise = canvas.sample_sign(), canvas.sample_noise(20, 14, 4)
    peak_count = canvas.sample_int(2, 4) if canvas.width > 1 else 2
    for slot in canvas.rng.permutation(peak_count).tolist():
        x = (slot + canvas.rng.uniform(0.15, 0.85)) * canvas.width / peak_count
        top, slope = base_y - height * canvas.rng.uniform(0.55, 1), canvas.rng.uniform(0.6, 0.9)
        curve = top + slope * abs(canvas.x - x) + 0.024 * canvas.sample_curve(11, 4, is_smooth=False)
        face = canvas.slice_rows(top - 0.04, base_y + 0.03)
        depth = np.maximum(face.y - top, 0) + 0.02
        # Ridges radiate from the summit, so the illumination depends on the bearing from it.
        bearing = (canvas.x - x) / depth + 0.15 * canvas.sample_curve(12, 3, is_smooth=False, axis=face.y)
        bearing += 0.16 * noise[: len(face.y)]
        bearings = np.linspace(-2, 2, 1024, dtype=np.float32)
        ridges = canvas.sample_curve(5, 2, is_smooth=False, axis=bearings)
        sunlight = 0.82 * ease_values(bearings * light_sign + 0.3 * ridges, -0.02, 0.02)
        sunlight += 0.18 * ease_values(ridges, -0.3, -0.1)
        sunlit = sunlight.take(((bearing + 2) * 256).astype(np.int32), mode="clip")
        face.fill_below(curve, lerp_values(shadow, lit, sunlit))
    canvas.blend_colour(ease_values(canvas.y, base_y - 0.55 * height, base_y + 0.03), mist)
