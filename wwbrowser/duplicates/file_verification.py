"""Verification that one file is a copy of another. It decodes both at full resolution, so it runs in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, lru_cache
from itertools import zip_longest
from pathlib import Path

import numpy as np

from wwbrowser.core.errors import PictureError
from wwbrowser.duplicates import reasons
from wwbrowser.duplicates.pixel_verification import PixelMatch, compare_frames
from wwbrowser.imaging.file_hash import compute_file_hash
from wwbrowser.imaging.full_resolution_reader import (
    Frame,
    FullResolutionImage,
    iterate_later_frames,
    read_full_resolution_image,
)
from wwbrowser.imaging.reader import read_header_metadata
from wwbrowser.index.snapshot import ImageRecord
from wwbrowser.indexing.workers.timeout import DECODE_TIMEOUT_S, enforce_timeout

_PIXELS_PER_TIMEOUT = 10e6
_PIXEL_REASONS = {
    PixelMatch.EXPLAINED: "",
    PixelMatch.EQUAL_DETAIL: "",
    PixelMatch.DIFFERENT: reasons.DIFFERENT_PIXELS,
    PixelMatch.MORE_DETAIL: reasons.MORE_DETAIL,
    PixelMatch.ENLARGED: reasons.MORE_DETAIL,
}


def verify_pairs(pairs: Sequence[tuple[ImageRecord, ImageRecord]]) -> reasons.Verdicts:
    """Verify each (retained, candidate), and also the reverse pair if the candidate is not a copy."""
    read_cached_image, verdicts = lru_cache(2)(_read_unchanged_image), {}
    for retained, candidate in pairs:
        pixel_count = retained.width * retained.height + candidate.width * candidate.height
        try:
            with enforce_timeout(DECODE_TIMEOUT_S * (3 + pixel_count / _PIXELS_PER_TIMEOUT)):
                forward, reverse = _verify_both_directions(retained, candidate, read_cached_image)
        except PictureError:
            forward = reverse = reasons.UNREADABLE
        verdicts[retained.file_hash, candidate.file_hash] = forward
        if reverse is not None:
            verdicts[candidate.file_hash, retained.file_hash] = reverse
    return verdicts


def _read_unchanged_image(record: ImageRecord) -> FullResolutionImage:
    image = read_full_resolution_image(record.path)
    if compute_file_hash(record.path) != record.file_hash:
        raise PictureError(record.path, "the file has changed since it was indexed")
    return image


def _verify_both_directions(
    first: ImageRecord, second: ImageRecord, read_image: Callable[[ImageRecord], FullResolutionImage]
) -> tuple[str, str | None]:
    # The headers distinguish the frames of a burst without decoding them.
    headers = [read_header_metadata(record.path) for record in (first, second)]
    if headers[0] and headers[1] and _are_different_times(headers[0].capture_time, headers[1].capture_time):
        return reasons.DIFFERENT_CAPTURE_TIME, reasons.DIFFERENT_CAPTURE_TIME

    @cache
    def match_pixels(reference: ImageRecord, candidate: ImageRecord) -> PixelMatch:
        return _match_frames(read_image(reference).first_frame, read_image(candidate).first_frame)

    def find_reason(retained: ImageRecord, candidate: ImageRecord) -> str:
        if _are_different_times(read_image(retained).capture_time, read_image(candidate).capture_time):
            return reasons.DIFFERENT_CAPTURE_TIME
        if candidate.width * candidate.height > retained.width * retained.height:
            is_enlarged = match_pixels(candidate, retained) is PixelMatch.ENLARGED
            return reasons.ENLARGEMENT if is_enlarged else reasons.MORE_DETAIL
        return (
            _PIXEL_REASONS[match_pixels(retained, candidate)]
            or _compare_later_frames(retained.path, read_image(retained), candidate.path, read_image(candidate))
            or _compare_metadata(read_image(retained), read_image(candidate))
            or reasons.EQUAL_DETAIL * (match_pixels(retained, candidate) is PixelMatch.EQUAL_DETAIL)
        )

    forward = find_reason(first, second)
    return forward, find_reason(second, first) if forward else None


def _match_frames(reference: Frame, candidate: Frame) -> PixelMatch:
    reference = reference.convert_to_orientation(candidate.orientation)
    if (reference.alpha is None) != (candidate.alpha is None):
        return PixelMatch.DIFFERENT
    match, _ = compare_frames(reference, candidate)
    # A copy has either lost the colour profile or been converted through it.
    if match is PixelMatch.DIFFERENT and reference.profile != candidate.profile:
        match, _ = compare_frames(reference.convert_to_srgb(), candidate.convert_to_srgb())
    if not _PIXEL_REASONS[match] and candidate.alpha is not None:
        alpha_match, _ = compare_frames(_extract_alpha(reference), _extract_alpha(candidate))
        return alpha_match if alpha_match is PixelMatch.DIFFERENT else match
    return match


def _extract_alpha(frame: Frame) -> Frame:
    assert frame.alpha is not None
    return replace(frame, pixels=np.dstack([frame.alpha] * 3), alpha=None)


def _compare_later_frames(
    retained_path: Path, retained: FullResolutionImage, candidate_path: Path, candidate: FullResolutionImage
) -> str:
    if not (retained.has_later_frames and candidate.has_later_frames):
        return reasons.MORE_FRAMES * candidate.has_later_frames or reasons.FEWER_FRAMES * retained.has_later_frames
    for reference, frame in zip_longest(iterate_later_frames(retained_path), iterate_later_frames(candidate_path)):
        if reference is None or frame is None:
            return reasons.MORE_FRAMES if reference is None else reasons.FEWER_FRAMES
        # The caller's timeout covers one frame, so each later frame renews it.
        with enforce_timeout(DECODE_TIMEOUT_S * (3 + frame.pixels.size / _PIXELS_PER_TIMEOUT)):
            is_incompatible = frame.pixels.size > reference.pixels.size or frame.duration_ms != reference.duration_ms
            if is_incompatible or _PIXEL_REASONS[_match_frames(reference, frame)]:
                return reasons.DIFFERENT_FRAMES
    return ""


def _compare_metadata(retained: FullResolutionImage, candidate: FullResolutionImage) -> str:
    # The frames were compared at 8 bits, so any lower bits are unverified.
    if candidate.bit_depth > 8:
        return reasons.HIGH_BIT_DEPTH
    if categories := [item.category for item in candidate.metadata_items - retained.metadata_items]:
        return reasons.describe_exclusive(min(categories, key=lambda category: (category == "metadata", category)))
    time, other = candidate.capture_time, retained.capture_time
    if time and (not other or (time.microsecond and not other.microsecond) or (time.tzinfo and not other.tzinfo)):
        return reasons.describe_exclusive("a fuller date" if other else "a date")
    return ""


def _are_different_times(first: datetime | None, second: datetime | None) -> bool:
    """Compare at the precision that both times have, and as instants if both have a time zone."""
    if first is None or second is None:
        return False
    if not (first.microsecond and second.microsecond):
        first, second = first.replace(microsecond=0), second.replace(microsecond=0)
    if not (first.tzinfo and second.tzinfo):
        first, second = first.replace(tzinfo=None), second.replace(tzinfo=None)
    return first != second
