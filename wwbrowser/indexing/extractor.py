"""Decoding and descriptor extraction. They depend only on the arguments and the files, so any executor can run them."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from wwbrowser.core.errors import PictureError
from wwbrowser.core.roots import Roots
from wwbrowser.core.typing import Pixels
from wwbrowser.descriptors.base import FeatureExtractor
from wwbrowser.imaging import encode_jpeg, estimate_decoding_bytes
from wwbrowser.imaging.file_hash import compute_file_hash
from wwbrowser.imaging.metadata.details import FileDetails
from wwbrowser.imaging.pixel_hash import compute_pixel_hash
from wwbrowser.imaging.preprocessing import THUMBNAIL_SIZE_PX, WORKING_SIZE_PX, compute_mean_colour, read_working_image
from wwbrowser.imaging.reader import read_details, read_header_metadata
from wwbrowser.imaging.resizing import fit_size
from wwbrowser.index.file_records import (
    CaptureTime,
    DescribedFile,
    ExtractedImage,
    FailedFile,
    FileRecord,
    FileStat,
    MatchedFile,
    StoredDetails,
)
from wwbrowser.indexing.planner import ExtractionJob
from wwbrowser.indexing.scanner import Sidecars
from wwbrowser.indexing.workers.timeout import enforce_timeout

_THUMBNAIL_QUALITY = 72
# A file that needs more memory than this to decode is deferred until no other job is running.
_MAX_CONCURRENT_DECODE_BYTES = 400_000_000


@dataclass(frozen=True)
class BatchResult:
    records: list[FileRecord]
    deferred_jobs: list[ExtractionJob]


@dataclass(frozen=True)
class BatchExtractor:
    roots: Roots
    extractors: tuple[FeatureExtractor, ...]
    timeout_s: float

    def __call__(self, jobs: Sequence[ExtractionJob], *, is_exclusive: bool = False) -> BatchResult:
        """Run `jobs`; an empty batch only loads the models. `is_exclusive` states that no other job is running."""
        if not jobs or any(job.needs_models for job in jobs):
            for extractor in self.extractors:
                extractor.load_model()
        result = BatchResult([], [])
        decoded: list[tuple[ExtractedImage, Pixels]] = []
        for job in jobs:
            if not (record := self._read_file(job, is_exclusive, decoded)):
                result.deferred_jobs.append(job)
            # A file that was modified or unmounted during the read is left to the next scan.
            elif self._is_unchanged(job):
                result.records.append(record)
        for extractor in self.extractors if decoded else ():
            descriptors = extractor.extract_batch([pixels for _, pixels in decoded])
            for (image, _), descriptor in zip(decoded, descriptors, strict=True):
                image.descriptors[extractor.key] = extractor.pack_descriptor(descriptor)
        return result

    def _read_file(
        self, job: ExtractionJob, is_exclusive: bool, decoded: list[tuple[ExtractedImage, Pixels]]
    ) -> FileRecord | None:
        """Return the record, or None to defer the job. An image that needs descriptors is appended to `decoded`."""
        file = self.roots / job.path
        try:
            with enforce_timeout(self.timeout_s * (1 + job.stat.size / 20e6)):
                details = _read_details(file, job.sidecars)
                if job.is_indexed:
                    return DescribedFile(job.path, details)
                file_hash = compute_file_hash(file) if job.ids_by_file_hash else None
                if file_hash in job.ids_by_file_hash:
                    return MatchedFile(job.path, job.stat, job.ids_by_file_hash[file_hash], details=details)
                # Every version of the decoder gives the same JPEG pixels, so the header suffices.
                if job.outdated and (metadata := read_header_metadata(file)):
                    return MatchedFile(
                        job.path, job.stat, job.outdated.image_id, _convert_time(metadata.capture_time), details
                    )
                memory_bytes = estimate_decoding_bytes(file, WORKING_SIZE_PX)
            if memory_bytes > _MAX_CONCURRENT_DECODE_BYTES and not is_exclusive:
                return None
            with enforce_timeout(self.timeout_s * (1 + job.stat.size / 20e6 + memory_bytes / 200e6)):
                image = read_working_image(file)
                file_hash = file_hash or compute_file_hash(file)
        except PictureError as error:
            return FailedFile(job.path, job.stat, error.reason, 0 if error.is_transient else None)
        pixel_hash, capture_time = compute_pixel_hash(image.pixels), _convert_time(image.capture_time)
        if job.outdated and job.outdated.outdated_pixel_hash == pixel_hash:
            return MatchedFile(job.path, job.stat, job.outdated.image_id, capture_time, details)
        thumbnail, mean_colour = _encode_thumbnail(image.pixels), compute_mean_colour(image.pixels)
        record = ExtractedImage(
            job.path,
            job.stat,
            file_hash,
            pixel_hash,
            image.width,
            image.height,
            capture_time,
            mean_colour,
            thumbnail,
            details=details,
        )
        decoded.append((record, image.pixels))
        return record

    def _is_unchanged(self, job: ExtractionJob) -> bool:
        try:
            return FileStat.from_stat((self.roots / job.path).stat())[:2] == job.stat[:2]
        except OSError:
            return False


def _read_details(path: Path, sidecars: Sidecars) -> StoredDetails:
    try:
        return StoredDetails(read_details(path, map(path.with_name, sidecars.names)), sidecars.state)
    except PictureError as error:
        if error.is_transient:
            raise
        # Whether the picture itself is usable is for the decoder to say.
        return StoredDetails(FileDetails(), sidecars.state)


def _convert_time(timestamp: datetime | None) -> CaptureTime:
    if timestamp is None:
        return CaptureTime(0, 0)
    local = calendar.timegm(timestamp.timetuple())
    return CaptureTime(local, 0 if (offset := timestamp.utcoffset()) is None else local - int(offset.total_seconds()))


def _encode_thumbnail(pixels: Pixels) -> bytes:
    from wwbrowser.numerics.image.resampling import resample_image

    width, height = fit_size((pixels.shape[1], pixels.shape[0]), THUMBNAIL_SIZE_PX)
    # For a reduction this small, `resample_image` is several times as fast as `downscale_pixels`.
    return encode_jpeg(resample_image(pixels, height, width, "cubic"), _THUMBNAIL_QUALITY)
