"""A test in JPEG's DCT blocks of whether resizing and compressing one frame explain another."""

from dataclasses import replace
from enum import Enum, auto

import numpy as np

from wwbrowser.core.typing import Mask
from wwbrowser.imaging.full_resolution_reader import Frame
from wwbrowser.imaging.resizing import RESAMPLING_FILTERS, resample_pixels
from wwbrowser.numerics.image.block_residuals import Residuals, find_unequal_blocks, measure_residuals

# The bounds on `Residuals.strength` for a compression before the candidate's last one. 2.5 is JPEG quality 20.
_MIN_STRENGTH, _MAX_STRENGTH = 0.6, 2.5
# The novel coefficients allowed per block: from rounding, and per coefficient that the candidate has lost.
_MAX_NOVEL_PER_BLOCK, _NOVEL_PER_LOST = 0.015, 0.04
_MAX_CHROMA_STRENGTH = 2.0
# No reduction is sharper than these, whereas the source of an enlargement is: enlarging attenuates detail.
_SHARPEST_FILTERS = ("LANCZOS", "BOX")
_MAX_SHARPNESS_GAIN = 1.03
_MAX_MEAN_SHIFT = 0.8  # in levels of 255
# Below the minimum, the reference lies on the candidate's lattice; above the maximum, quantization is not the cause.
_MIN_LATTICE_ERROR, _MAX_LATTICE_ERROR = 0.6, 6.0
_STRIP_HEIGHT_PX = 128


class PixelMatch(Enum):
    EXPLAINED = auto()
    EQUAL_DETAIL = auto()
    """Explained, but the larger reference has no detail finer than the candidate's pixels: either may be the source."""
    DIFFERENT = auto()
    MORE_DETAIL = auto()
    """The candidate has detail that the reference lacks, or is the source of the reference."""
    ENLARGED = auto()
    """The reference is an enlargement of the candidate."""


def compare_frames(reference: Frame, candidate: Frame) -> tuple[PixelMatch, Mask]:
    """Return the match, and the differing blocks (rows, columns) of `candidate` as it is stored.

    `reference` must be in the stored orientation of `candidate`, whose DCT grid the test follows.
    """
    is_resampled = reference.size != candidate.size
    filter_name = _fit_strip(reference, candidate)[0] if is_resampled else None
    expected = resample_pixels(reference.pixels, candidate.size, filter_name) if filter_name else reference.pixels
    residuals = measure_residuals(
        expected, candidate.pixels, candidate.luma, candidate.quantization_steps, is_resampled=is_resampled
    )
    is_equal = not is_resampled and np.array_equal(expected, candidate.pixels)
    if (is_resampled or candidate.is_lossy) and not is_equal:
        differing = residuals.strength > _estimate_strength_limit(residuals)
        differing |= residuals.chroma_strength > _MAX_CHROMA_STRENGTH
    else:
        differing = find_unequal_blocks(expected, candidate.pixels)
    if is_resampled and _is_enlargement(reference, candidate, residuals):
        match = PixelMatch.ENLARGED
    elif is_equal:
        # Only the coarser JPEG can be the source of equal pixels.
        is_source = candidate.quantization_steps[0].sum() > reference.quantization_steps[0].sum()
        match = PixelMatch.MORE_DETAIL if is_source else PixelMatch.EXPLAINED
    elif differing.any() or residuals.mean_shift > _MAX_MEAN_SHIFT:
        match = PixelMatch.DIFFERENT
    elif _has_more_detail(reference, candidate, residuals) or (
        filter_name in _SHARPEST_FILTERS and residuals.sharpness_gain > _MAX_SHARPNESS_GAIN
    ):
        match = PixelMatch.MORE_DETAIL
    elif is_resampled and _has_no_novel_detail(_fit_strip(replace(candidate, pixels=expected), reference)[1]):
        match = PixelMatch.EQUAL_DETAIL
    else:
        match = PixelMatch.EXPLAINED
    return match, differing


def _estimate_strength_limit(residuals: Residuals) -> float:
    """Return the strength above which a block is an edit. Compression is uniform, and clearest at high contrast."""
    contrast, strength = residuals.contrast.ravel(), residuals.strength.ravel()
    is_detailed = contrast >= min(0.25 * contrast.max(), np.sort(contrast)[-64:][0])
    typical_strength = np.percentile(strength[is_detailed], 80)
    margin = 0.3 * np.fmax(residuals.lattice_error - 2, 0) ** 0.5
    return float(min(_MIN_STRENGTH + margin + 2.5 * max(typical_strength, np.percentile(strength, 90)), _MAX_STRENGTH))


def _has_more_detail(reference: Frame, candidate: Frame, residuals: Residuals) -> bool:
    is_jpeg = bool(candidate.quantization_steps.any())
    # Other codecs add their own noise, which is novel in JPEG's basis.
    novel_per_lost = 0.5 if candidate.is_lossy and not is_jpeg else _NOVEL_PER_LOST
    # The frames of a burst share their tables, whereas a much coarser file has likely been saved several times.
    is_much_coarser = candidate.quantization_steps[0].sum() > 2 * reference.quantization_steps[0].sum() > 0
    max_novel_count = _MAX_NOVEL_PER_BLOCK * (8 if is_much_coarser else 1) + novel_per_lost * residuals.lost_per_block
    if residuals.novel_per_block > max_novel_count:
        return True
    is_on_lattice = is_jpeg and residuals.lattice_error < _MIN_LATTICE_ERROR
    if reference.size != candidate.size:
        return is_on_lattice
    if not is_jpeg:
        return False
    if candidate.quantization_steps[0].sum() > reference.quantization_steps[0].sum():
        return is_on_lattice
    # A finer file that its own compression does not explain is the better one, unless it has lost detail.
    has_lost_detail = residuals.lost_per_block > _MAX_NOVEL_PER_BLOCK + 10 * residuals.novel_per_block
    return residuals.lattice_error > _MAX_LATTICE_ERROR and not has_lost_detail


def _is_enlargement(reference: Frame, candidate: Frame, forward: Residuals) -> bool:
    """Return whether enlarging `candidate`, and the reference's own compression, explain `reference`."""
    reverse = _fit_strip(candidate, reference)[1]
    min_error, max_error = _MIN_LATTICE_ERROR if reference.quantization_steps.any() else 0, _MAX_LATTICE_ERROR
    # Without compression artefacts, a smooth image and its reduction explain each other.
    if not candidate.quantization_steps.any() and not reference.quantization_steps.any():
        max_error = min(max_error, forward.lattice_error / 2)
    return min_error <= reverse.lattice_error <= max_error and _has_no_novel_detail(reverse)


def _has_no_novel_detail(residuals: Residuals) -> bool:
    """Return whether the larger image of `residuals` adds no detail to the enlargement of the smaller one."""
    return residuals.novel_per_block <= 3 * _MAX_NOVEL_PER_BLOCK + residuals.lost_per_block / 4


def _fit_strip(source: Frame, target: Frame) -> tuple[str, Residuals]:
    """Return the filter by which `source` best explains the most detailed strip of `target`, and its residuals."""
    width, full_height = target.size
    height = min(_STRIP_HEIGHT_PX, full_height)
    row_detail = np.abs(np.diff(target.pixels[::4, :, 1].astype(np.int16), axis=1)).sum(axis=1)
    top = max(range(0, full_height - height + 1, 32), key=lambda y: row_detail[y // 4 : (y + height) // 4].sum())
    rows, scale = slice(top, top + height), source.size[1] / full_height
    box = (0, top * scale, source.size[0], min((top + height) * scale, source.size[1]))
    pixels, luma, fits = target.pixels[rows], None if target.luma is None else target.luma[rows], {}
    for name in RESAMPLING_FILTERS:
        expected = resample_pixels(source.pixels, (width, height), name, box)
        fits[name] = measure_residuals(expected, pixels, luma, target.quantization_steps, is_resampled=True)
    return min(fits.items(), key=lambda fit: fit[1].lattice_error)
