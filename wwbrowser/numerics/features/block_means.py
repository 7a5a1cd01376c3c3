"""Means of colour and texture terms over the square blocks of a CIELAB image."""

from typing import Any

import numpy as np
from numba import njit

from wwbrowser.core.typing import Array
from wwbrowser.numerics.compilation import compile_kernel

_kernel = compile_kernel(fastmath=True, error_model="numpy")
_inline = njit(_nrt=False, forceinline=True, fastmath=True, error_model="numpy")
_f32 = np.float32


def compute_colour_means(lab: Array, block_px: int) -> Array:
    """Return (10, rows, columns): the means of L, a, b, LL, aa, bb, La, Lb and ab, and the minimum of L."""
    means = np.empty((10, lab.shape[1] // block_px, lab.shape[2] // block_px))
    _fill_colour_means(lab, block_px, means)
    return means


def compute_texture_means(lightness: Array, block_px: int) -> Array:
    """Return (8, rows, columns): the means of these terms of the Sobel gradient g, whose angle is t.

    |g|, |g|^2, |g| cos 2t, |g| sin 2t, |g| cos 4t, orientation coherence, squared high-pass, |g|^2 at half resolution.
    """
    padded = _pad_plane(lightness)
    means = np.zeros((8, lightness.shape[0] // block_px, lightness.shape[1] // block_px))
    _fill_texture_means(padded, _compute_structure_tensor(padded), block_px, means)
    # Downsample by 2 with the binomial filter 1 3 3 1.
    rows = padded[:-3:2] + padded[3::2] + 3 * (padded[1:-2:2] + padded[2:-1:2])
    half = (rows[:, :-3:2] + rows[:, 3::2] + 3 * (rows[:, 1:-2:2] + rows[:, 2:-1:2])) / 64
    power = _compute_structure_tensor(_pad_plane(half))[0, 1:-1, 1:-1]
    means[7] = power.reshape(means.shape[1], block_px // 2, -1, block_px // 2).mean(axis=(1, 3))
    return means


def _pad_plane(plane: Array) -> Array:
    padded = np.empty((plane.shape[0] + 2, plane.shape[1] + 2), _f32)
    padded[1:-1, 1:-1] = plane
    return _repeat_edges(padded)


def _repeat_edges(planes: Array) -> Array:
    planes[..., 0, :], planes[..., -1, :] = planes[..., 1, :], planes[..., -2, :]
    planes[..., 0], planes[..., -1] = planes[..., 1], planes[..., -2]
    return planes


def _compute_structure_tensor(padded: Array) -> Array:
    """Return the structure tensor as |g|^2, |g|^2 cos 2t and |g|^2 sin 2t, each of the shape of `padded`."""
    tensor = np.empty((3, *padded.shape), _f32)
    _fill_structure_tensor(padded, tensor)
    return _repeat_edges(tensor)


@_kernel
def _fill_colour_means(lab: Array, block_px: int, means: Array) -> None:
    for row in range(means.shape[1]):
        for column in range(means.shape[2]):
            sums, min_l = np.zeros(9), 100.0
            for y in range(row * block_px, (row + 1) * block_px):
                for x in range(np.uint32(column * block_px), np.uint32((column + 1) * block_px)):
                    l_star, a, b = np.float64(lab[0, y, x]), np.float64(lab[1, y, x]), np.float64(lab[2, y, x])
                    terms = (l_star, a, b, l_star * l_star, a * a, b * b, l_star * a, l_star * b, a * b)
                    for k, term in enumerate(terms):
                        sums[k] += term
                    min_l = min(min_l, l_star)
            for k in range(9):
                means[k, row, column] = sums[k] / block_px**2
            means[9, row, column] = min_l


@_kernel
def _fill_structure_tensor(padded: Array, tensor: Array) -> None:
    for y in range(1, len(padded) - 1):
        above, centre, below = padded[y - 1], padded[y], padded[y + 1]
        power, cosine, sine = tensor[0, y], tensor[1, y], tensor[2, y]
        for x in range(len(centre) - 2):
            dx = _blur_taps(above[x + 2] - above[x], centre[x + 2] - centre[x], below[x + 2] - below[x]) * _f32(0.5)
            dy = _blur_taps(below[x] - above[x], below[x + 1] - above[x + 1], below[x + 2] - above[x + 2]) * _f32(0.5)
            power[x + 1], cosine[x + 1] = dx * dx + dy * dy, dx * dx - dy * dy
            sine[x + 1] = _f32(2) * dx * dy


@_inline
def _blur_taps(first: Any, middle: Any, last: Any) -> Any:
    return (first + last + middle + middle) * _f32(0.25)


@_inline
def _blur_row(plane: Array, y: int, result: Array) -> None:
    above, centre, below = plane[y], plane[y + 1], plane[y + 2]
    for x in range(len(result)):
        left = _blur_taps(above[x], centre[x], below[x])
        right = _blur_taps(above[x + 2], centre[x + 2], below[x + 2])
        result[x] = _blur_taps(left, _blur_taps(above[x + 1], centre[x + 1], below[x + 1]), right)


@_kernel
def _fill_texture_means(padded: Array, tensor: Array, block_px: int, means: Array) -> None:
    """Fill `means[:7]`. Each term has a separate loop over a whole row, so that it vectorises."""
    width = padded.shape[1] - 2
    blurred, sums = np.empty((4, width), _f32), np.zeros((7, width), _f32)
    for y in range(len(padded) - 2):
        for k in range(3):
            _blur_row(tensor[k], y, blurred[k])
        _blur_row(padded, y, blurred[3])
        power, cosine, sine, lightness = tensor[0, y + 1], tensor[1, y + 1], tensor[2, y + 1], padded[y + 1]
        for x in range(width):
            sums[0, x] += np.sqrt(power[x + 1])
            sums[1, x] += power[x + 1]
        for x in range(width):
            scale = _f32(1) / (np.sqrt(power[x + 1]) + _f32(0.1))
            sums[2, x] += cosine[x + 1] * scale
            sums[3, x] += sine[x + 1] * scale
        for x in range(width):
            sums[4, x] += (cosine[x + 1] ** 2 - sine[x + 1] ** 2) / (power[x + 1] * np.sqrt(power[x + 1]) + _f32(0.01))
        for x in range(width):
            sums[5, x] += np.sqrt(blurred[1, x] ** 2 + blurred[2, x] ** 2) / (blurred[0, x] + _f32(0.1))
        for x in range(width):
            sums[6, x] += (lightness[x + 1] - blurred[3, x]) ** 2
        if (y + 1) % block_px == 0:
            for k in range(7):
                for x in range(width):
                    means[k, y // block_px, x // block_px] += sums[k, x] / block_px**2
                    sums[k, x] = 0
