"""Residuals between two images in the 8 x 8 DCT blocks of JPEG (ITU-T T.81, A.3.3).

Quantization changes a coefficient by at most half a step, and never makes a zero coefficient non-zero. An edit
violates the first property locally, and a different photograph violates the second throughout the image.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wwbrowser.core.typing import Array

_BLOCK_PX = 8
_BAND_AREA_PX = 1 << 17
# The example tables of T.81, Annex K, which encoders scale by their quality setting.
_LUMA_STEPS = np.array(
    """16 11 10 16 24 40 51 61  12 12 14 19 26 58 60 55  14 13 16 24 40 57 69 56  14 17 22 29 51 87 80 62
    18 22 37 56 68 109 103 77  24 35 55 64 81 104 113 92  49 64 78 87 103 121 120 101  72 92 95 98 112 100 103 99""".split(),  # noqa: E501, SIM905
    np.float32,
)
_CHROMA_STEPS = np.pad(
    np.array([[17, 18, 24, 47], [18, 21, 26, 66], [24, 26, 56, 99], [47, 66, 99, 99]], np.float32),
    (0, 4),
    constant_values=99,
).ravel()
_TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)
_BASIS = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) * np.sqrt([[1 / 8]] + [[1 / 4]] * 7)
_DCT = np.kron(_BASIS, _BASIS).T.astype(np.float32)
# All tolerances are in units of an orthonormal coefficient: 8 is one level of a block's mean.
_ROUNDING_ERROR = 5.0
_ROUNDING_VARIANCE = 0.1
_NOVELTY_NOISE = 3.0
# Fractions of a block's contrast, at strength 1: for an unknown resampling filter, and for interpolated chroma.
_RESAMPLING_ERROR, _CHROMA_ERROR = 0.2, 0.5
# Clipping, the image's edge and chroma interpolation spread a block's quantization error over all frequencies:
# these are multiples of its RMS.
_CLIPPING_LEAKAGE, _EDGE_LEAKAGE, _CHROMA_LEAKAGE = np.array([1.5, 6, 3], np.float32)
_FREQUENCIES = np.add.outer(np.arange(8), np.arange(8)).ravel()
_IS_LOW_FREQUENCY = (_FREQUENCIES > 0) & (_FREQUENCIES <= 3)
_SHARPNESS_WEIGHTS = (_FREQUENCIES**4).astype(np.float32)
# Keeps a local edit from dominating the lattice error.
_MAX_LATTICE_ERROR = 36
_MIN_LATTICE_COUNT = 60


@dataclass(frozen=True, eq=False)
class Residuals:
    strength: Array
    """(rows, columns) of luma blocks: the multiple of the Annex K steps that a further compression would need
    to explain the block. 1 is JPEG quality 50, and 2 is quality 25."""
    chroma_strength: Array
    """(rows, columns): the larger of the strengths of Cb and Cr."""
    contrast: Array
    """(rows, columns): the standard deviation of each block's luma, in levels of 255."""
    novel_per_block: float
    """The mean number of luma coefficients per textured block that only the actual image has."""
    lost_per_block: float
    """The mean number of luma coefficients per textured block that only the expected image has."""
    lattice_error: float
    """The mean squared residual of non-zero low frequencies: 1 where quantization caused it, and near 0 where
    the expected image already lies on the actual one's lattice. NaN if too few coefficients are non-zero."""
    sharpness_gain: float
    """The amplitude of the actual image's finest detail, relative to that of the expected one once quantized."""
    mean_shift: float
    """The largest change of the mean of Y, Cb or Cr beyond what quantization allows, in levels of 255."""


def measure_residuals(
    expected: Array, actual: Array, actual_luma: Array | None, steps: Array, *, is_resampled: bool
) -> Residuals:
    """Compare two uint8 RGB images (height, width, 3).

    `actual_luma` (height, width) is a JPEG's decoded Y plane, which the conversion to RGB has not clipped.
    `steps` (2, 64) are the luma and chroma quantization steps of `actual`, or zeros if it has none.
    """
    height, width = actual.shape[:2]
    band_height = max(_BAND_AREA_PX // width // 16, 1) * 16
    bands = [
        _measure_band(
            expected[rows], actual[rows], None if actual_luma is None else actual_luma[rows], steps, is_resampled
        )
        for rows in (slice(top, top + band_height) for top in range(0, height, band_height))
    ]
    maps = np.hstack([maps for maps, _ in bands])[:, : -(-height // _BLOCK_PX), : -(-width // _BLOCK_PX)]
    sums = {name: sum(band_sums[name] for _, band_sums in bands) for name in bands[0][1]}
    lattice_error = np.nan
    # Intact blocks take precedence, but a page of text has only clipped ones.
    for subset in ("all", "intact"):
        if sums[f"{subset} lattice count"] >= _MIN_LATTICE_COUNT:
            lattice_error = sums[f"{subset} lattice error"] / sums[f"{subset} lattice count"]
    dc_shifts = np.abs(sums["DC shifts"]) / max(sums["intact count"], 1) - steps[[0, 1, 1], 0] / 2
    return Residuals(
        strength=maps[0],
        chroma_strength=maps[1],
        contrast=maps[2],
        novel_per_block=sums["novel count"] / max(sums["textured count"], 1),
        lost_per_block=sums["lost count"] / max(sums["textured count"], 1),
        lattice_error=lattice_error,
        sharpness_gain=sums["covariance"] / sums["variance"] if sums["variance"] else 1.0,
        mean_shift=dc_shifts.max() / _BLOCK_PX,
    )


def _measure_band(
    expected: Array, actual: Array, actual_luma: Array | None, steps: Array, is_resampled: bool
) -> tuple[Array, dict[str, Any]]:
    """Return the per-block maps (3, rows, columns) and the partial sums of `Residuals` for a band of rows."""
    expected_planes, actual_planes = _convert_to_ycbcr(expected), _convert_to_ycbcr(actual)
    if actual_luma is not None:
        actual_planes[0] = actual_luma.astype(np.float32)
    luma, *chroma = (
        (_compute_block_dct(first, index > 0), _compute_block_dct(second, index > 0))
        for index, (first, second) in enumerate(zip(expected_planes, actual_planes, strict=True))
    )
    is_clipped, is_partial = _find_clipped_and_padded_blocks(actual_planes[0])
    if steps.all():
        luma[1][is_clipped] -= _predict_clipping(luma[0][is_clipped], steps[0])
    contrast = _measure_contrast(luma[0])
    leakage = np.maximum(_EDGE_LEAKAGE * is_partial, _CLIPPING_LEAKAGE * is_clipped)
    tolerance = _RESAMPLING_ERROR * is_resampled * contrast
    chroma_strengths = [
        _measure_strength(*pair, steps[1], _CHROMA_STEPS, _CHROMA_ERROR * _measure_contrast(pair[0]), _CHROMA_LEAKAGE)
        for pair in chroma
    ]
    strength = _measure_strength(*luma, steps[0], _LUMA_STEPS, tolerance, leakage)
    is_intact = leakage == 0
    dc_shifts = [second[..., 0] - first[..., 0] for first, second in (luma, *chroma)]
    sums = _sum_detail_terms(*luma, steps[0], tolerance, leakage) | {
        "intact count": np.count_nonzero(is_intact),
        "DC shifts": np.array([shift[is_intact].sum() for shift in (dc_shifts[0], *map(_upsample_map, dc_shifts[1:]))]),
    }
    return np.stack([strength, _upsample_map(np.maximum(*chroma_strengths)), contrast]), sums


def _upsample_map(chroma_map: Array) -> Array:
    return chroma_map.repeat(2, axis=0).repeat(2, axis=1)


def find_unequal_blocks(first: Array, second: Array) -> Array:
    """Return a mask (rows, columns) of the blocks in which two RGB images differ in any pixel."""
    is_unequal = (first != second).view(np.uint8) @ np.ones(3, np.uint8)
    return _split_blocks(np.pad(is_unequal, [(0, -side % _BLOCK_PX) for side in is_unequal.shape])).any(axis=2)


def _convert_to_ycbcr(band: Array) -> list[Array]:
    return list((_TO_YCBCR @ band.reshape(-1, 3).astype(np.float32).T).reshape(3, *band.shape[:2]))


def _get_padding(plane: Array) -> list[tuple[int, int]]:
    """Return the `np.pad` widths that extend `plane` to whole 16 x 16 macroblocks."""
    return [(0, -side % 16) for side in plane.shape]


def _find_clipped_and_padded_blocks(luma: Array) -> tuple[Array, Array]:
    """Return masks of the blocks that are clipped and of those that extend past the image's edge."""
    is_clipped = np.pad((luma <= 2) | (luma >= 253), _get_padding(luma))
    is_padding = np.pad(np.zeros(luma.shape, bool), _get_padding(luma), constant_values=True)
    return _split_blocks(is_clipped).any(axis=2), _split_blocks(is_padding).any(axis=2)


def _predict_clipping(coefficients: Array, steps: Array) -> Array:
    """Return the error (n, 64) that clipping adds to `coefficients` (n, 64) after quantization and decoding."""
    level_shift = np.eye(64, dtype=np.float32)[0] * 128 * _BLOCK_PX
    decoded = (np.rint((coefficients - level_shift) / steps) * steps + level_shift) @ _DCT.T
    return (decoded.clip(0, 255) - decoded) @ _DCT


def _split_blocks(plane: Array) -> Array:
    """Rearrange `plane` into flattened blocks (rows, columns, 64)."""
    rows, columns = plane.shape[0] // _BLOCK_PX, plane.shape[1] // _BLOCK_PX
    return plane.reshape(rows, 8, columns, 8).swapaxes(1, 2).reshape(rows, columns, 64)


def _compute_block_dct(plane: Array, is_subsampled: bool) -> Array:
    """Return the DCT coefficients (rows, columns, 64). Padding repeats the last row and column, as encoders do."""
    plane = np.pad(plane, _get_padding(plane), "edge")
    if is_subsampled:
        plane = plane[::2] + plane[1::2]
        plane = (plane[:, ::2] + plane[:, 1::2]) / 4
    blocks = _split_blocks(plane)
    return (blocks.reshape(-1, 64) @ _DCT).reshape(blocks.shape)


def _measure_contrast(coefficients: Array) -> Array:
    return np.sqrt(np.einsum("ijk,ijk->ij", coefficients[..., 1:], coefficients[..., 1:]) / 64)


def _estimate_quantization_error(coefficients: Array, steps: Array) -> Array:
    """Return an upper estimate of each block's RMS error."""
    return _measure_contrast(np.minimum(np.abs(coefficients), steps / 2))


def _measure_strength(
    expected: Array, actual: Array, steps: Array, unit_steps: Array, tolerance: Array, leakage: Array | np.float32
) -> Array:
    """Return (rows, columns): each block's largest residual that `steps` do not explain, in half `unit_steps`."""
    excess = np.abs(actual - expected)
    excess -= steps / 2
    excess -= (leakage * _estimate_quantization_error(expected, steps) + _ROUNDING_ERROR)[..., None]
    unit_tolerance = leakage * _estimate_quantization_error(expected, unit_steps) + tolerance
    excess /= unit_steps / 2 + unit_tolerance[..., None]
    return excess.max(axis=2, initial=0)


def _sum_detail_terms(expected: Array, actual: Array, steps: Array, tolerance: Array, leakage: Array) -> dict[str, Any]:
    noise = (_NOVELTY_NOISE + tolerance + leakage * _measure_contrast(actual - expected) / 2)[..., None]
    expected_abs, actual_abs = np.abs(expected), np.abs(actual)
    # Two quantizations in a row can nearly quadruple a coefficient, but keep its sign.
    factor = np.float32(3) * (expected * actual > 0)
    quantized = np.rint(expected / steps) * steps if steps.all() else expected
    weighted = quantized * _SHARPNESS_WEIGHTS
    sums = {
        "textured count": np.count_nonzero(expected_abs[..., 1:].max(axis=2) > 1),
        "novel count": np.count_nonzero((actual_abs > noise + factor * expected_abs)[..., 1:]),
        "lost count": np.count_nonzero((expected_abs > noise + factor * actual_abs)[..., 1:]),
        "covariance": float(np.vdot(weighted, actual)),
        "variance": float(np.vdot(weighted, quantized)),
    }
    is_low = _IS_LOW_FREQUENCY
    errors = np.square(actual[..., is_low] - expected[..., is_low]) / (steps[is_low] ** 2 / 12 + _ROUNDING_VARIANCE)
    errors, is_nonzero = np.minimum(errors, _MAX_LATTICE_ERROR), actual_abs[..., is_low] > steps[is_low] / 2 + 1
    for subset, is_counted in (("all", is_nonzero), ("intact", is_nonzero & (leakage == 0)[..., None])):
        sums[f"{subset} lattice count"] = np.count_nonzero(is_counted)
        sums[f"{subset} lattice error"] = float(errors[is_counted].sum())
    return sums
