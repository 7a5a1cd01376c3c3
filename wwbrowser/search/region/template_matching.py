"""Template matching, which finds the images that a region was cropped from.

Sixty blocks are too coarse for that: a region with a quarter of each side covers four. So the region is matched
against each tiny image at several sizes, and the best matches are refined and verified on the thumbnails.
"""

from functools import partial

import numpy as np

from wwbrowser.core.tasks import Stage
from wwbrowser.core.thread_pool import map_chunks
from wwbrowser.core.typing import Array, Floats, Integers, Pixels
from wwbrowser.descriptors.tiny_image import (
    GRID_SIDE_PX,
    TinyImage,
    compute_cell_means,
    convert_to_opponent,
    get_colour_grids,
)
from wwbrowser.imaging import downscale_pixels
from wwbrowser.index.artifact_store import ArtifactKey
from wwbrowser.search.scoring import SearchRequest

_TEMPLATE_LONG_SIDES = (3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16)
_MIN_TEMPLATE_CELLS = 9
_BATCH_SIZE = 1024
_ASPECT_BINS_PER_OCTAVE = 12
_VERIFICATION_COUNT = 24
_VERIFICATION_GRID_SIDE = 10
_VERIFICATION_SIZE_PX = 160
_NOISE_FLOOR = 1.0  # In 8-bit levels: about JPEG's error in a cell's mean. It keeps a uniform region from matching.
_MAX_RELATIVE_DIFFERENCE = 0.15  # Below this fraction of the region's own spread, an area is the region itself.


def find_source_images(request: SearchRequest, region: Pixels) -> tuple[Integers, Floats, Floats]:
    """Return the filtered candidates (n,) that contain `region`, their distances (n,) in 0..1, and the boxes (n, 4)."""
    from wwbrowser.numerics.image.template_matching import refine_box
    from wwbrowser.numerics.neighbours.top_k import find_top_k

    candidates, indices = request.candidates, np.flatnonzero(request.filter_mask)
    differences, boxes = _match_tiny_images(request, region, indices)
    template = compute_cell_means(region, _VERIFICATION_GRID_SIDE, _VERIFICATION_GRID_SIDE)
    shortlist, distances = find_top_k(-differences, _VERIFICATION_COUNT), np.full(len(indices), np.inf)

    def verify_chunk(chunk: slice) -> None:
        for position in shortlist[chunk].tolist():
            thumbnail = candidates.reader.read_thumbnail(candidates.image_ids[indices[position]].item())
            pixels = convert_to_opponent(downscale_pixels(thumbnail, _VERIFICATION_SIZE_PX))
            difference, boxes[position] = refine_box(pixels, template, boxes[position])
            distances[position] = difference / _compute_spread(template) / _MAX_RELATIVE_DIFFERENCE

    map_chunks(verify_chunk, len(shortlist), min_chunk_size=8)
    is_source = distances < 1
    return indices[is_source], distances[is_source], boxes[is_source]


def _match_tiny_images(request: SearchRequest, region: Pixels, indices: Integers) -> tuple[Floats, Floats]:
    """Return each candidate's minimum difference (n,) relative to the region's spread, and its box (n, 4); n > 0."""
    from wwbrowser.numerics.image.template_matching import match_template

    candidates, snapshot, rows = request.candidates, request.candidates.snapshot, request.candidates.rows[indices]
    grids = candidates.reader.get_vectors(
        ArtifactKey("colour grids"),
        candidates.image_ids,
        lambda image_ids: get_colour_grids(candidates.reader.read_descriptor_stack(TinyImage(), image_ids)),
        partial(request.task.report_progress, Stage.PREPARING_REGIONS),
    )
    differences, boxes = np.full(len(indices), np.inf), np.zeros((len(indices), 4))
    aspect_ratios = region.shape[1] / region.shape[0] * snapshot.heights[rows] / snapshot.widths[rows]
    aspect_bins = np.round(np.log2(aspect_ratios) * _ASPECT_BINS_PER_OCTAVE)
    templates: dict[tuple[int, int], Array] = {}
    jobs = []
    for aspect_bin in np.unique(aspect_bins).tolist():
        sizes = _get_template_sizes(2 ** (aspect_bin / _ASPECT_BINS_PER_OCTAVE))
        templates |= {size: compute_cell_means(region, *size) for size in sizes if size not in templates}
        positions = np.flatnonzero(aspect_bins == aspect_bin)
        jobs += [(batch, sizes) for batch in np.split(positions, range(_BATCH_SIZE, len(positions), _BATCH_SIZE))]
    spreads = {size: _compute_spread(template) for size, template in templates.items()}

    def match_chunk(chunk: slice) -> None:
        for positions, sizes in jobs[chunk]:
            batch = np.ascontiguousarray(np.moveaxis(grids[indices[positions]], 0, -1))
            means, starts = np.array([match_template(batch, templates[size]) for size in sizes]).swapaxes(0, 1)
            relative_differences = means / np.array([spreads[size] for size in sizes])[:, None]
            best = relative_differences.argmin(axis=0)
            corners = np.column_stack(np.divmod(starts[best, np.arange(len(best))], GRID_SIDE_PX)[::-1])
            differences[positions] = relative_differences.min(axis=0)
            boxes[positions] = np.hstack([corners, corners + np.array(sizes)[best]]) / GRID_SIDE_PX

    map_chunks(match_chunk, len(jobs), min_chunk_size=1)
    return differences, boxes


def _get_template_sizes(aspect_ratio: float) -> list[tuple[int, int]]:
    """Return widths and heights in cells. `aspect_ratio` is the region's, divided by the image's."""
    shape = np.array([min(aspect_ratio, 1), min(1 / aspect_ratio, 1)])
    sizes = [np.maximum(np.round(shape * side), 1).astype(int).tolist() for side in _TEMPLATE_LONG_SIDES]
    return [(width, height) for width, height in sizes if width * height >= _MIN_TEMPLATE_CELLS]


def _compute_spread(template: Array) -> float:
    return float(abs(template - template.mean(axis=(0, 1))).mean()) + _NOISE_FLOOR
