"""Classification of the files of one group from the known verdicts."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wwbrowser.core.typing import Array
from wwbrowser.duplicates import reasons
from wwbrowser.duplicates.groups import DuplicateFile, MatchKind, has_replacement
from wwbrowser.duplicates.retention_policy import is_clearly_older
from wwbrowser.imaging.decoders.registry import has_raw_suffix
from wwbrowser.imaging.resizing import has_same_aspect_ratio
from wwbrowser.index.snapshot import ImageRecord

# The mean absolute difference of two tiny images, in levels of 255, above which their files are not decoded.
_MAX_TINY_IMAGE_DISTANCE = 3.0
# The references of a file besides the first of its group. The limit keeps the work on a long burst linear.
_MAX_EXTRA_REFERENCE_COUNT = 2


class Classification(NamedTuple):
    files: list[DuplicateFile]
    open_pairs: list[tuple[ImageRecord, ImageRecord]]
    """The images (retained, candidate) whose verdict is needed next."""


@dataclass(frozen=True)
class Classifier:
    verdicts: reasons.Verdicts
    tiny_images: Mapping[int, Array]
    """By image id. Only groups with several file hashes need them."""
    removed_ids: Collection[int] = ()
    """The files that the caller intends to remove. They are compared with the others, never the reverse."""

    def classify_files(self, files: list[DuplicateFile]) -> Classification:
        """Classify `files`, which are in order of preference. Verdicts may change that order."""
        files_by_hash: dict[int, list[DuplicateFile]] = {}
        for file in sorted(files, key=lambda file: file.image_id in self.removed_ids):
            files_by_hash.setdefault(file.image.file_hash, []).append(file)
        order = [identical_files[0] for identical_files in files_by_hash.values()]
        for _ in order if len(order) > 1 else ():
            if not self._promote_better_file(order):
                break
        result = Classification([], [])
        for file, reference, reason in self._iterate_matches(order):
            if reference and reason == reasons.PENDING:
                result.open_pairs.append((reference.image, file.image))
            result.files.extend(_classify_identical_files(files_by_hash[file.image.file_hash], reference, reason))
        return result

    def _promote_better_file(self, order: list[DuplicateFile]) -> bool:
        """Move the first file that is verified as better than its reference ahead of it; return whether one moved."""
        for file, reference, reason in self._iterate_matches(order):
            if (
                reference
                and reason not in reasons.INFERIOR
                and self.verdicts.get((file.image.file_hash, reference.image.file_hash)) in reasons.INFERIOR
                and not (file.is_symlink or file.image_id in self.removed_ids)
            ):
                order.remove(file)
                order.insert(order.index(reference), file)
                return True
        return False

    def _iterate_matches(self, order: list[DuplicateFile]) -> Iterator[tuple[DuplicateFile, DuplicateFile | None, str]]:
        """Yield each file of `order`, the retained file that is its reference, and the reason why it is not a copy."""
        retained = [order[0]]
        yield order[0], None, ""
        for file in order[1:]:
            results = []
            for reference in self._choose_references(file, retained):
                results.append((reference, self._find_reason(reference, file)))
                reverse_verdict = self.verdicts.get((file.image.file_hash, reference.image.file_hash))
                if results[-1][1] in ("", reasons.PENDING) or reverse_verdict in reasons.INFERIOR:
                    break
            else:
                del results[1:]
            reference, reason = results[-1]
            # Most files are copies of the first, so one whose verdict against it is pending is not used as a reference.
            if reason and not (reason == reasons.PENDING and reference is order[0]):
                retained.append(file)
            yield file, reference, reason

    def _choose_references(self, file: DuplicateFile, retained: list[DuplicateFile]) -> Iterator[DuplicateFile]:
        yield retained[0]
        if others := retained[1:]:
            stack = np.array([self.tiny_images[other.image_id] for other in others])
            distances = np.abs(stack - self.tiny_images[file.image_id]).mean(axis=1)
            yield from (others[index] for index in np.argsort(distances, kind="stable")[:_MAX_EXTRA_REFERENCE_COUNT])

    def _find_reason(self, retained: DuplicateFile, file: DuplicateFile) -> str:
        if has_raw_suffix(file.path.name):
            return reasons.RAW_FILE
        if not has_same_aspect_ratio(*((image.width, image.height) for image in (retained.image, file.image))):
            return reasons.DIFFERENT_ASPECT_RATIO
        difference = np.abs(self.tiny_images[retained.image_id] - self.tiny_images[file.image_id])
        if difference.sum() > _MAX_TINY_IMAGE_DISTANCE * difference.size:
            return reasons.DIFFERENT_PIXELS
        reason = self.verdicts.get((retained.image.file_hash, file.image.file_hash), reasons.PENDING)
        # If the pixels cannot distinguish a reduction from the source of an enlargement, the mtimes decide.
        return "" if reason == reasons.EQUAL_DETAIL and not is_clearly_older(file.image, retained.image) else reason


def _classify_identical_files(
    files: list[DuplicateFile], reference: DuplicateFile | None, reason: str
) -> Iterator[DuplicateFile]:
    """Classify `files`, which have the same bytes and are copies of `reference` unless there is a `reason`."""
    retained: list[DuplicateFile] = []
    for file in files:
        if reference is None and not retained:
            result = file
        elif reference and not reason and not _find_retention_reason(file, reference):
            result = replace(file, match=MatchKind.COPY, reference=reference.image)
        elif retained:
            identical = next((other for other in retained if not _find_retention_reason(file, other)), retained[0])
            file_reason = _find_retention_reason(file, identical)
            result = replace(file, match=MatchKind.IDENTICAL, reference=identical.image, reason=file_reason)
        else:
            assert reference
            file_reason = reason or _find_retention_reason(file, reference)
            result = replace(file, match=MatchKind.SIMILAR, reference=reference.image, reason=file_reason)
        if not result.is_redundant and not (retained and result.reason == reasons.REFERENCE_MISSING):
            retained.append(file)
        yield result


def _find_retention_reason(file: DuplicateFile, retained: DuplicateFile) -> str:
    """Return the file-system reason why `retained` cannot replace `file`, or ""."""
    if not has_replacement(file, [retained]):
        return reasons.ONLY_REAL_FILE
    if not retained.link_count:
        return reasons.REFERENCE_MISSING
    return file.attachments.describe_exclusive_item(retained.attachments)
