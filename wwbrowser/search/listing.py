"""Listings: the images that pass the filters, sorted, and with each burst represented by its sharpest shot."""

import numpy as np

from wwbrowser.catalog.user_data import Kind
from wwbrowser.core.typing import Floats, Integers
from wwbrowser.indexing.sharpness import SHARPNESS_FORMAT, SHARPNESS_KEY
from wwbrowser.search.bursts import get_burst_labels
from wwbrowser.search.context import SearchContext
from wwbrowser.search.filtering import apply_filters, count_undated
from wwbrowser.search.metadata_filters import AlbumFilter
from wwbrowser.search.query import Query
from wwbrowser.search.results import Ranking

SECONDS_PER_DAY = 86_400


def list_images(context: SearchContext, query: Query) -> Ranking:
    snapshot, rows = context.snapshot, np.flatnonzero(apply_filters(context, query))
    hidden_count, undated_count = len(snapshot) - len(rows), count_undated(snapshot, query, rows)
    sort_keys, section_keys = _compute_sort_keys(context, query)
    rows = rows[np.argsort(sort_keys[rows], kind="stable")]
    section_keys = None if section_keys is None else section_keys[rows]
    folded_counts = burst_ranks = None
    if query.fold_bursts:
        positions, first_positions, folded_counts, burst_ranks = _fold_bursts(context, query, rows)
        rows, section_keys = rows[positions], None if section_keys is None else section_keys[first_positions]
    zeros = np.zeros(len(rows))
    return Ranking(
        query,
        context.annotations,
        rows,
        zeros,
        zeros,
        zeros,
        hidden_count,
        undated_count,
        folded_counts=folded_counts,
        burst_ranks=burst_ranks,
        section_keys=section_keys,
    )


def list_burst_rows(context: SearchContext, query: Query, row: int | None = None) -> Integers:
    """Return the rows of the burst that has `row`; for None, of all bursts, but for those of identical images."""
    labels = get_burst_labels(context, query.methods)
    if row is not None:
        return np.flatnonzero(labels == labels[row])
    return np.flatnonzero(
        np.isin(labels, labels[context.snapshot.pixel_hashes != context.snapshot.pixel_hashes[labels]])
    )


def _compute_sort_keys(context: SearchContext, query: Query) -> tuple[Floats | Integers, Integers | None]:
    """Return each row's sort key, and the day since 1970 or the rating under whose heading it is listed."""
    snapshot, album = context.snapshot, query.find_filter(AlbumFilter)
    match query.sort_order:
        case "date" | "newest":
            times = snapshot.compute_local_times()
            return times if query.sort_order == "date" else -times, times // SECONDS_PER_DAY
        case "rating":
            ratings = np.where(context.annotations.flags < 0, -1, context.annotations.ratings)
            return -ratings, ratings
        case None if album:
            return context.annotations.get_numbers(
                Kind.ALBUM, context.user_data.resolve_name(Kind.ALBUM, album.name)
            ), None
    return np.arange(len(snapshot)), None


def _fold_bursts(context: SearchContext, query: Query, rows: Integers) -> tuple[Integers, Integers, Integers, Integers]:
    """Return, for each shown image: its position in `rows`, that of its burst's first shot, the number of shots that
    it hides, and its rank by sharpness if its burst is open, or else 0.

    A picked shot is the cover whatever its sharpness, and a rejected one only if all are.
    """
    snapshot, labels = context.snapshot, get_burst_labels(context, query.methods)
    _, first_positions, bursts, sizes = np.unique(
        labels[rows], return_index=True, return_inverse=True, return_counts=True
    )
    is_member = sizes[bursts] > 1
    is_open = is_member & np.isin(labels[rows], labels[snapshot.asset_ids == (query.open_burst or 0)])
    stored = context.reader.index.descriptors.read_descriptors(
        SHARPNESS_KEY, snapshot.image_ids[rows[is_member]].tolist()
    )
    sharpness = np.zeros(len(snapshot) + 1)
    sharpness[snapshot.find_rows(np.fromiter(stored, np.int64))] = np.frombuffer(
        b"".join(stored.values()), SHARPNESS_FORMAT
    )
    # A smaller copy has more contrast per pixel, but less detail.
    pixel_counts, flags = (snapshot.widths * snapshot.heights)[rows], context.annotations.flags[rows] * ~is_open
    order = np.lexsort((-sharpness[rows], -pixel_counts, -flags, first_positions[bursts]))
    burst_starts = first_positions[bursts[order]]
    ranks = np.arange(len(rows)) - np.searchsorted(burst_starts, burst_starts)
    is_shown = (ranks == 0) | is_open[order]
    positions = order[is_shown]
    folded_counts = (sizes[bursts[positions]] - 1) * ~is_open[positions]
    return positions, burst_starts[is_shown], folded_counts, (ranks[is_shown] + 1) * is_open[positions]
