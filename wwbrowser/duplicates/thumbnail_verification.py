"""Alignment and per-patch comparison of two thumbnails, which decides whether their images are grouped."""

from operator import itemgetter

import numpy as np

from wwbrowser.core.typing import Array, Pixels
from wwbrowser.duplicates.candidate_pairs import MAX_RESIDUAL, is_nested
from wwbrowser.duplicates.fingerprints import FULL_FRAME, VIEWS
from wwbrowser.numerics.image.patch_residuals import compare_patches, compute_mean_level
from wwbrowser.numerics.image.registration import align_pairs, invert_frame, refine_frame, reorient_image
from wwbrowser.numerics.image.resampling import resample_frame

_MAX_SIDE_PX = 240
# The error that compression and resampling may cause in a patch: in levels of 255, and as a fraction of its contrast.
_NOISE_TOLERANCE, _CONTRAST_TOLERANCE = 5.0, 0.3
_MIN_HIGHLIGHT_LEVEL = 170
_MAX_PATCH_CHROMA_ERROR, _MAX_MEAN_CHROMA_ERROR = 22.0, 6.0
_MAX_BRIGHTNESS_GAIN, _MAX_BRIGHTNESS_OFFSET = 1.7, 40


def is_copy(first: Pixels, second: Pixels, planes: Array) -> bool:
    """Return whether two thumbnails show the same image. `planes` (2, side, side, 1) are from their fingerprints."""
    # Alignment may converge in one direction only, or only when it starts near a crop.
    for views in (VIEWS[:1], VIEWS[1:]):
        for fixed, moving, ordered_planes in ((first, second, planes), (second, first, planes[::-1].copy())):
            if alignments := find_alignments(fixed, moving, ordered_planes, views):
                return any(
                    _is_match(fixed, reorient_image(moving, orientation) if orientation else moving, frame)
                    for orientation, frame in alignments
                )
    return False


def find_alignments(first: Pixels, second: Pixels, planes: Array, views: Array) -> list[tuple[int, Array]]:
    """Return the plausible (orientation, frame) of `second`, best first. A symmetric layout has several."""
    aspects = np.array([pixels.shape[1] / pixels.shape[0] for pixels in (first, second)])
    orientations, start_frames = np.repeat(np.arange(8), len(views)), np.tile(views, (8, 1))
    firsts, seconds = np.zeros_like(orientations), np.ones_like(orientations)
    residuals, frames = align_pairs(planes, aspects, firsts, seconds, orientations, start_frames)
    residuals[~is_nested(frames, 0.03)] = 1
    best_indices = residuals.reshape(8, -1).argmin(axis=1) + np.arange(8) * len(views)
    residuals, frames = residuals[best_indices], frames[best_indices]
    max_residual = min(1.5 * MAX_RESIDUAL, 2 * residuals.min() + 0.01)
    return [(i, frames[i]) for i in np.argsort(residuals)[:4].tolist() if residuals[i] < max_residual]


def _is_match(outer: Pixels, inner: Pixels, frame: Array) -> bool:
    """Refine `frame` on the green channels, with the cropped image as `inner`, and compare the aligned images."""
    if frame[2] * frame[3] > 1:
        outer, inner, frame = inner, outer, invert_frame(frame)
    outer_shape, inner_shape = np.array(outer.shape[:2]), np.array(inner.shape[:2])
    outer_green, inner_green = (np.ascontiguousarray(pixels[..., 1:2]) for pixels in (outer, inner))
    # Neither image is upsampled, since it lacks that detail.
    scale = min(1, _MAX_SIDE_PX / inner_shape.max(), (outer_shape * frame[:1:-1] / inner_shape).min())
    for side_px in (48, 128):
        shape = _scale_shape(inner_shape, min(scale, side_px / inner_shape.max()))
        outer_plane = resample_frame(outer_green, FULL_FRAME, *_scale_shape(np.array(shape) / frame[:1:-1], 1), 0.8)
        inner_plane = resample_frame(inner_green, FULL_FRAME, *shape, 0.8)
        if refine_frame(outer_plane.astype(np.float32), inner_plane.astype(np.float32), frame, 6, 0.4, False) > 0.4:
            return False
    pixel_size = 1 / min(inner_shape.min(), outer_shape.min())
    if not is_nested(frame, 0.002 + 0.6 * pixel_size):
        # Clipped highlights can bias the alignment, so a brightened image is also compared unaligned.
        is_brightened = abs(compute_mean_level(outer_green) - compute_mean_level(inner_green)) > _NOISE_TOLERANCE
        if not is_brightened or np.ptp(np.log(outer_shape / inner_shape)) > 2 * pixel_size:
            return False
        frame = FULL_FRAME
    shape = _scale_shape(inner_shape, scale)
    return _are_patches_equal(resample_frame(outer, frame, *shape, 1.0), resample_frame(inner, FULL_FRAME, *shape, 1.0))


def _scale_shape(shape: Array, scale: float) -> tuple[int, int]:
    return max(round(shape[0] * scale), 8), max(round(shape[1] * scale), 8)


def _are_patches_equal(first: Array, second: Array) -> bool:
    # Brightening clips highlights, so only the darker image can predict the other.
    levels_and_images = [(compute_mean_level(image), image) for image in (first, second)]
    (dark_level, dark), (bright_level, bright) = sorted(levels_and_images, key=itemgetter(0))
    if bright_level > _MAX_BRIGHTNESS_GAIN * dark_level + _MAX_BRIGHTNESS_OFFSET:
        return False
    luma_error, contrast, chroma_error, peak = compare_patches(dark, bright)
    # Highlights were clipped at full resolution, in detail that the thumbnail lacks.
    clipping_error = (1 - dark_level / max(bright_level, 1)) * np.maximum(peak - _MIN_HIGHLIGHT_LEVEL, 0)
    relative_error = luma_error / (_NOISE_TOLERANCE + _CONTRAST_TOLERANCE * contrast + clipping_error)
    # Two screenshots may differ in a single line, so the limit falls with the error at the other edges.
    median_edge_error = np.median(relative_error[np.argsort(contrast)[len(contrast) * 9 // 10 :]])
    return bool(
        relative_error.max() < min(0.5 + 4 * median_edge_error, 1.2)
        and (luma_error**2).sum() < _CONTRAST_TOLERANCE**2 * (contrast**2 + clipping_error**2 + 9).sum()
        and chroma_error.max() < _MAX_PATCH_CHROMA_ERROR
        and chroma_error.mean() < _MAX_MEAN_CHROMA_ERROR
    )
