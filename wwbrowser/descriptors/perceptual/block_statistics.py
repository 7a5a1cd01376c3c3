"""Colour, texture and position statistics of the blocks of an image, in CIELAB."""

import numpy as np

from wwbrowser.core.typing import Array, Pixels

# Every image is resampled to this block size, so that the statistics hardly depend on its resolution.
_BLOCK_SIDE_PX = 20


def measure_blocks(pixels: Pixels, rows: int, columns: int) -> dict[str, Array]:
    """Return each statistic by name, as float64 (rows, columns)."""
    from wwbrowser.numerics.features.block_means import compute_colour_means, compute_texture_means
    from wwbrowser.numerics.features.colour_conversion import compute_lab_planes
    from wwbrowser.numerics.image.resampling import resample_image

    lab = compute_lab_planes(resample_image(pixels, rows * _BLOCK_SIDE_PX, columns * _BLOCK_SIDE_PX))
    colour = _compute_colour_statistics(compute_colour_means(lab, _BLOCK_SIDE_PX))
    texture = _compute_texture_statistics(compute_texture_means(lab[0], _BLOCK_SIDE_PX))
    y, x = (np.indices((rows, columns)) + 0.5) / [[[rows]], [[columns]]]
    return colour | texture | {"y": y, "centre_distance": np.hypot(y - 0.5, x - 0.5)}


def compute_chroma_compression(a: Array, b: Array) -> Array:
    """Return the factor that maps chroma to its square root: grey and beige look less alike than two saturated reds."""
    return np.sqrt(30 / (np.hypot(a, b) + 1))


def _compute_colour_statistics(means: Array) -> dict[str, Array]:
    lightness, a, b, ll, aa, bb, la, lb, ab, min_lightness = means
    # A variance of 1 is imperceptible; adding it suppresses the noise in flat blocks.
    var_l, var_a, var_b = ll - lightness**2 + 1, aa - a**2 + 1, bb - b**2 + 1
    compression = compute_chroma_compression(a, b)
    return {
        "lightness": lightness,
        "min_lightness": np.sqrt(np.maximum(min_lightness, 0) + 1),
        "a": a * compression,
        "b": b * compression,
        "a_spread": np.log(var_a),
        "b_spread": np.log(var_b),
        "la_correlation": (la - lightness * a) / np.sqrt(var_l * var_a),
        "lb_correlation": (lb - lightness * b) / np.sqrt(var_l * var_b),
        "ab_correlation": (ab - a * b) / np.sqrt(var_a * var_b),
    }


def _compute_texture_statistics(means: Array) -> dict[str, Array]:
    magnitude, energy, cos_2t, sin_2t, cos_4t, coherence, fine_energy, coarse_energy = means
    # The offsets approximate the JPEG noise in a clear sky.
    magnitude, energy = magnitude + 0.1, energy + 0.05
    return {
        "contrast": np.log(magnitude),
        "uniformity": magnitude / np.sqrt(energy),  # high for grass, low for a single edge in a smooth block
        "fine_energy": np.log((fine_energy + 0.01) / energy),
        "coarse_energy": np.log((coarse_energy + 0.05) / energy),
        "verticality": cos_2t / magnitude,  # vertical versus horizontal edges
        "obliquity": abs(sin_2t) / magnitude,  # unsigned, for invariance to mirroring
        "axis_alignment": cos_4t / magnitude,  # axis-aligned versus diagonal edges: man-made versus natural
        "coherence": coherence,  # lines versus speckle
    }
