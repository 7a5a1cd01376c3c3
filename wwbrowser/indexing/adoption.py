"""The reuse of images from the indexes of the same directories, or of directories above or below them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import batched

from wwbrowser.core.roots import Roots
from wwbrowser.core.tasks import Stage, TaskContext
from wwbrowser.index.index import Index
from wwbrowser.index.registry import visit_overlapping_indexes
from wwbrowser.indexing.planner import ExtractionJob

_BATCH_SIZE = 256


def adopt_images(
    index: Index,
    roots: Roots,
    jobs: Sequence[ExtractionJob],
    indexed_paths: Collection[str],
    keys: set[str],
    task: TaskContext,
) -> Counter[str]:
    """Copy the images of `jobs` whose files another index holds unchanged, and count the changes.

    An image in `indexed_paths` is copied only for a descriptor among `keys` that this index lacks.
    """
    # A job with candidates may be a moved file, which must keep its id.
    pending = {
        job.path: job for job in jobs if job.needs_models and (job.path in indexed_paths or not job.ids_by_file_hash)
    }
    counts: Counter[str] = Counter()

    def copy_images(other_index: Index, other_roots: Roots) -> None:
        other_paths = map(other_roots.find_relative_path, roots.list_absolute_paths(pending))
        jobs_by_path = {path: job for path, job in zip(other_paths, pending.values(), strict=True) if path}
        is_complete = all(len(other_index.descriptors.list_image_ids(key)) for key in keys)
        paths = [path for path, job in jobs_by_path.items() if is_complete or job.path not in indexed_paths]
        for batch_index, batch in enumerate(batched(paths, _BATCH_SIZE, strict=False)):
            records = [
                replace(image, path=job.path, stat=job.stat)
                for image in other_index.images.read_whole_images(batch)
                if image.stat.matches_stat((job := jobs_by_path[image.path]).stat)
                and (job.path not in indexed_paths or keys <= image.descriptors.keys())
            ]
            if records:
                task.report_progress(Stage.ADOPTING, batch_index * _BATCH_SIZE, len(paths))
                counts.update(index.images.write_records(records))
            for record in records:
                if keys <= record.descriptors.keys():
                    del pending[record.path]

    if pending:
        visit_overlapping_indexes(index, roots, copy_images)
    return counts
