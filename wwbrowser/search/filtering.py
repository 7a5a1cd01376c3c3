"""The application of a query's filters."""

import numpy as np

from wwbrowser.core.typing import Integers, Mask
from wwbrowser.index.snapshot import IndexSnapshot
from wwbrowser.search.context import SearchContext
from wwbrowser.search.filters import DateFilter
from wwbrowser.search.query import ImageQuery, Query, TextQuery


def apply_filters(context: SearchContext, query: Query) -> Mask:
    """Return whether each snapshot row passes all filters."""
    has_query_image = isinstance(query, ImageQuery | TextQuery) and query.positive_examples
    query_row = context.find_row(query.positive_examples[0]) if has_query_image else None
    mask = np.ones(len(context.snapshot), bool)
    for item in query.all_filters:
        mask &= item.compute_mask(context, query_row)
    return mask


def count_undated(snapshot: IndexSnapshot, query: Query, rows: Integers) -> int:
    return int(np.count_nonzero(snapshot.capture_times[rows] == 0)) if query.find_filter(DateFilter) else 0
