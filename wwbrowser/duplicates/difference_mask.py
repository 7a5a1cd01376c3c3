"""The regions in which two duplicates differ, for the review to highlight. It decodes both, so it runs in a worker."""

from pathlib import Path

import numpy as np

from wwbrowser.core.typing import Mask, Pixels
from wwbrowser.duplicates.pixel_verification import compare_frames
from wwbrowser.imaging import read_image
from wwbrowser.imaging.full_resolution_reader import read_full_resolution_image, reorient_array
from wwbrowser.imaging.resizing import has_same_aspect_ratio
from wwbrowser.indexing.workers.timeout import DECODE_TIMEOUT_S, enforce_timeout

_ALIGNMENT_SIZE_PX = 384
_MAX_DIFFERING_FRACTION = 0.5  # of the blocks; more may mean that the images are only misaligned
# The tolerance in levels of 255, and as a fraction of the local contrast, with which alignment errors scale.
_NOISE_TOLERANCE, _CONTRAST_TOLERANCE = 10, 0.5


def compute_difference_mask(path: Path, other_path: Path) -> Mask:
    """Return a mask that, stretched over the upright image at `path`, is true where `other_path` differs."""
    with enforce_timeout(10 * DECODE_TIMEOUT_S):
        mask = _compare_blocks(path, other_path)
        if mask is not None and mask.mean() < _MAX_DIFFERING_FRACTION:
            return mask
        return _align_and_compare(*(read_image(source, _ALIGNMENT_SIZE_PX).pixels for source in (path, other_path)))


def _compare_blocks(path: Path, other_path: Path) -> Mask | None:
    """Return the DCT blocks that fail full-resolution verification, or None if the aspect ratios differ."""
    frames = [read_full_resolution_image(source).first_frame for source in (other_path, path)]
    if frames[0].profile != frames[1].profile:
        frames = [frame.convert_to_srgb() for frame in frames]
    reference, candidate = sorted(frames, key=lambda frame: -frame.pixels.size)
    reference = reference.convert_to_orientation(candidate.orientation)
    if not has_same_aspect_ratio(reference.size, candidate.size):
        return None
    _, differing_blocks = compare_frames(reference, candidate)
    return reorient_array(differing_blocks, candidate.orientation, 1)


def _align_and_compare(pixels: Pixels, other: Pixels) -> Mask:
    """Return the mask (height, width) against a cropped, mirrored or rotated `other`. Pixels outside it differ too."""
    from scipy import ndimage

    from wwbrowser.descriptors.tiny_image import TinyImage, get_luma_planes
    from wwbrowser.duplicates.fingerprints import FULL_FRAME, VIEWS
    from wwbrowser.duplicates.thumbnail_verification import find_alignments
    from wwbrowser.numerics.image.registration import invert_frame, refine_frame, reorient_image
    from wwbrowser.numerics.image.resampling import resample_frame

    planes = np.ascontiguousarray(
        get_luma_planes(np.array([TinyImage().extract_descriptor(image) for image in (pixels, other)]))
    )
    orientation, frame = next(iter(find_alignments(pixels, other, planes, VIEWS)), (0, FULL_FRAME.copy()))
    other = reorient_image(other, orientation)
    green_planes = [np.ascontiguousarray(image[..., 1:2]) for image in (pixels, other)]
    for side_px in (48, 128):
        reduced = (resample_frame(green, FULL_FRAME, side_px, side_px, 0.8) for green in green_planes)
        refine_frame(*(green.astype(np.float32) for green in reduced), frame, 8, 1.0, False)
    height, width = pixels.shape[:2]
    smoothed = resample_frame(pixels, FULL_FRAME, height, width, 1.5).astype(np.float32)
    difference = np.abs(smoothed - resample_frame(other, invert_frame(frame), height, width, 1.5)).max(axis=2)
    contrast = ndimage.morphological_gradient(smoothed.mean(axis=2), 5)
    is_inside = [
        np.abs((np.arange(length) + 0.5) / length - frame[axis]) < frame[axis + 2] / 2 + 2 / length
        for axis, length in ((1, height), (0, width))
    ]
    return (difference > _NOISE_TOLERANCE + _CONTRAST_TOLERANCE * contrast) | ~np.outer(*is_inside)
