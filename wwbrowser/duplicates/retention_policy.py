"""The order in which the files of a group are preferred, before their pixels are verified."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from operator import lt
from pathlib import Path
from stat import S_ISLNK

import numpy as np

from wwbrowser.core.typing import Integers
from wwbrowser.duplicates import reasons
from wwbrowser.duplicates.attachments import DirectoryReader
from wwbrowser.duplicates.groups import DuplicateFile
from wwbrowser.index.snapshot import ImageRecord, IndexSnapshot, get_path_sort_key

# WebP, HEIC, AVIF and JPEG XL can also be lossless; among them the file size decides.
_LOSSY_SUFFIXES = tuple(".jpg .jpeg .jpe .jfif .mpo .gif .webp .heic .heif .hif .avif .jxl".split())  # noqa: SIM905
_MIN_AGE_DIFFERENCE_NS = 60 * 10**9  # files that are copied together get their mtimes in arbitrary order
_MIN_ORIGINAL_SIZE_RATIO = 0.6
# The markers that file managers add to the name of a copy, in several languages.
_COPY_MARKER_PATTERN = re.compile(
    r"\(\d+\)(\.\w+)?$|(?<![^\W_])(copy|copie|c[oó]pia|kopie|kopia|kopi|копия|backups?|duplicates?)(?![^\W_])|副本|コピー|복사본",
    re.IGNORECASE,
)
_SEPARATOR_PATTERN = re.compile(r"[\W_]")


def sort_rows_by_quality(snapshot: IndexSnapshot) -> Integers:
    """Return all rows by most pixels, then lossless, then with a capture time, then larger file, then older."""
    is_lossy = np.array([_is_lossy(path) for path in snapshot.paths], bool)
    pixel_counts = snapshot.widths * snapshot.heights
    return np.lexsort((snapshot.mtimes_ns, -snapshot.file_sizes, snapshot.capture_times == 0, is_lossy, -pixel_counts))


def _is_lossy(path: str) -> bool:
    return path.lower().endswith(_LOSSY_SUFFIXES)


def _get_quality_key(image: ImageRecord) -> tuple[int, bool, bool]:
    """Return the first three keys of `sort_rows_by_quality`; lower is better."""
    return -image.width * image.height, _is_lossy(image.relative_path), not image.capture_time


def is_clearly_older(image: ImageRecord, other: ImageRecord) -> bool:
    return image.mtime_ns < other.mtime_ns - _MIN_AGE_DIFFERENCE_NS


def _move_original_first(images: Sequence[ImageRecord]) -> list[ImageRecord]:
    """Move a clearly older image of about equal quality to the front, since an edit is often saved slightly larger."""
    best = images[0]
    older_images = [
        image
        for image in images
        if is_clearly_older(image, best)
        and image.file_size > _MIN_ORIGINAL_SIZE_RATIO * best.file_size
        and _get_quality_key(image) == _get_quality_key(best)
    ]
    original = min(older_images, key=lambda image: image.mtime_ns, default=best)
    return sorted(images, key=lambda image: image is not original)


def sort_files_by_retention_priority(
    images: Sequence[ImageRecord], reader: DirectoryReader, reference_directory: Path | None = None
) -> list[DuplicateFile]:
    """Return the files of a group, the most preferred first. `images` are in the order of `sort_rows_by_quality`."""
    files = [_inspect_file(image, reader) for image in _move_original_first(images)]
    for index, file in enumerate(files):
        if reference_directory and file.path.is_relative_to(reference_directory):
            files[index] = replace(file, protection=reasons.REFERENCE_DIRECTORY)
    stems = {file.path.stem.casefold() for file in files}

    def get_sort_key(file: DuplicateFile) -> tuple[object, ...]:
        image = file.image
        return (
            file.is_symlink,
            -image.width * image.height,
            file.protection not in reasons.USER_PROTECTIONS,
            bool(file.protection),
            not file.attachments,
            _count_copy_markers(image.relative_path, stems),
            # By path, not by age, so that a RAW file and its JPEG stay in the same directory.
            (-image.file_size, get_path_sort_key(image.relative_path)) if file.attachments.related_files else (),
        )

    return sorted(files, key=get_sort_key)


def explain_preference(first: DuplicateFile, second: DuplicateFile) -> str:
    """Return the main advantage of the first file of a group over the second, if any."""
    stems = {file.path.stem.casefold() for file in (first, second)}
    marker_counts = [_count_copy_markers(file.image.relative_path, stems) for file in (first, second)]
    quality_keys = _get_quality_key(first.image), _get_quality_key(second.image)
    has_more_pixels, is_lossless, has_date = map(lt, *quality_keys, strict=True)
    advantages = {
        "the real file": second.is_symlink and not first.is_symlink,
        "the original": second.reason == reasons.ENLARGEMENT,
        "most frames": second.reason == reasons.FEWER_FRAMES,
        "most pixels": has_more_pixels,
        "protected": first.protection in reasons.USER_PROTECTIONS,
        "has your marks": bool(first.attachments.annotations) and not second.attachments,
        "has companions": bool(first.attachments) and not second.attachments,
        "plainest name": marker_counts[0] < marker_counts[1],
        "lossless": is_lossless,
        "has its date": has_date,
        "largest file": first.image.file_size > second.image.file_size,
        "oldest": first.image.mtime_ns < second.image.mtime_ns,
    }
    return next((advantage for advantage, applies in advantages.items() if applies), "")


def _count_copy_markers(relative_path: str, stems: Collection[str]) -> int:
    """Count the signs of a copy: a marker in any component, and a stem that extends one of the group's `stems`."""
    components = relative_path.split("/")
    stem = components[-1].rpartition(".")[0].casefold()
    extends_other = any(stem[: separator.start()] in stems for separator in _SEPARATOR_PATTERN.finditer(stem))
    return extends_other + sum(bool(_COPY_MARKER_PATTERN.search(component)) for component in components)


def _inspect_file(image: ImageRecord, reader: DirectoryReader) -> DuplicateFile:
    path = image.path
    try:
        stat = path.lstat()
    except OSError:
        return DuplicateFile(image, path, False, (-1, image.image_id), 0)
    inode = (stat.st_dev, stat.st_ino) if stat.st_ino else (-1, image.image_id)
    is_symlink = S_ISLNK(stat.st_mode)
    attachments, protection = reader.find_attachments(path), reader.find_protection_reason(path, is_symlink=is_symlink)
    return DuplicateFile(image, path, is_symlink, inode, stat.st_nlink or 1, attachments, protection)
