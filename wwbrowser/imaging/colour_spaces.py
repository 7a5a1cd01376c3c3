"""Conversion to sRGB from colour spaces, HDR included, that a file declares without an ICC profile."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from wwbrowser.core.typing import Pixels
from wwbrowser.imaging.dtype_conversion import split_rows

Primaries = tuple[tuple[float, float], ...]
"""The CIE (x, y) chromaticities of red, green and blue. The white point is D65."""
TransferFunction = Literal["srgb", "adobe", "linear", "pq", "hlg"]

_SRGB: Primaries = ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))
_P3: Primaries = ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))
_REC2020: Primaries = ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046))
_D65 = (0.3127, 0.329)
_PRIMARIES_BY_CODE = {9: _REC2020, 11: _P3, 12: _P3}
_TRANSFERS_BY_CODE: dict[int, TransferFunction] = {8: "linear", 16: "pq", 18: "hlg"}
_REFERENCE_WHITE_NITS = 203
_TONE_MAP_KNEE = 0.6
_LINEAR_LEVEL_COUNT = 1 << 14


@dataclass(frozen=True)
class ColourSpace:
    primaries: Primaries
    transfer: TransferFunction


ADOBE_RGB = ColourSpace(((0.64, 0.33), (0.21, 0.71), (0.15, 0.06)), "adobe")


def parse_code_points(primaries_code: int, transfer_code: int) -> ColourSpace | None:
    """Return the colour space for ITU-T H.273 code points, or None if it is treated as sRGB."""
    if primaries_code not in _PRIMARIES_BY_CODE and transfer_code not in _TRANSFERS_BY_CODE:
        return None
    return ColourSpace(_PRIMARIES_BY_CODE.get(primaries_code, _SRGB), _TRANSFERS_BY_CODE.get(transfer_code, "srgb"))


def convert_space_to_srgb(pixels: Pixels, space: ColourSpace) -> Pixels:
    """Convert `pixels` from `space` to sRGB, clipping out-of-gamut colours and tone-mapping HDR highlights."""
    decoding_table = _linearise_signal(np.linspace(0, 1, 256), space.transfer).astype(np.float32)
    matrix = np.linalg.solve(_compute_xyz_matrix(_SRGB), _compute_xyz_matrix(space.primaries)).T.astype(np.float32)
    thresholds = _linearise_signal((np.arange(255) + 0.5) / 255, "srgb")
    srgb_table = np.searchsorted(thresholds, np.arange(_LINEAR_LEVEL_COUNT + 1) / _LINEAR_LEVEL_COUNT).astype(np.uint8)
    result = np.empty_like(pixels)
    for rows in split_rows(pixels):
        rgb = decoding_table[pixels[rows]] @ matrix
        if space.transfer in ("pq", "hlg"):
            # Scaling all three channels by one factor preserves the hue.
            peak = np.maximum(rgb.max(axis=2, keepdims=True), _TONE_MAP_KNEE)
            excess = peak - _TONE_MAP_KNEE
            rgb *= (_TONE_MAP_KNEE + excess / (1 + excess / (1 - _TONE_MAP_KNEE))) / peak
        result[rows] = srgb_table[(rgb.clip(0, 1) * _LINEAR_LEVEL_COUNT + 0.5).astype(np.uint16)]
    return result


def _linearise_signal(signal: NDArray[np.float64], transfer: TransferFunction) -> NDArray[np.float64]:
    """Convert a signal in 0..1 to linear light, with reference white at 1."""
    match transfer:
        case "linear":
            return signal
        case "srgb":
            return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
        case "adobe":
            return signal ** (563 / 256)
        case "pq":
            root = signal ** (1 / 78.84375)
            ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
            return ratio ** (1 / 0.1593017578125) * 10_000 / _REFERENCE_WHITE_NITS
        case "hlg":
            upper_segment = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
            return np.where(signal <= 0.5, signal**2 / 3, upper_segment) ** 1.2 * 1000 / _REFERENCE_WHITE_NITS


def _compute_xyz_matrix(primaries: Primaries) -> NDArray[np.float64]:
    """Return the (3, 3) matrix from linear RGB to CIE XYZ."""
    xyz = np.array([(x / y, 1, (1 - x - y) / y) for x, y in (*primaries, _D65)]).T
    return xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3])
