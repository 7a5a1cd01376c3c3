"""Search results: as arrays for the window, and as objects for the Python API."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from wwbrowser.catalog.annotations import Annotations
from wwbrowser.core.roots import Roots
from wwbrowser.core.typing import Box, Floats, Integers, Mask
from wwbrowser.index.snapshot import IndexSnapshot, create_empty_snapshot
from wwbrowser.numerics.wald_wolfowitz.statistic import compute_pvalue
from wwbrowser.search.query import Query, RegionQuery
from wwbrowser.search.score_scale import GOOD_SCORE_LIMIT, WEAK_SCORE_LIMIT, get_score_label


@dataclass(frozen=True)
class Hit:
    path: Path
    score: float
    """The similarity to the query, as `compare` gives it. The order also depends on the collection."""
    w: float | None
    """The WW statistic against the query; None for the histogram baselines, for words, and in a listing."""
    pvalue: float | None
    area: Box | None = None
    """For a region, the matching box: left, top, right and bottom, in 0..1."""
    folded: int = 0
    """The number of further burst shots that it represents."""
    identical: bool = False
    """Whether the file has the same bytes as the query's."""
    pvalue_kind: str | None = None
    """"calibrated", or "nominal" if the points are not independent draws and p only orders the matches."""
    label: str | None = None
    """The label of the score, if that is on the scale 0..100 and against one image or text."""
    named: bool = False
    """Whether the file's name, keywords or tags contain the words of the query."""


class Hits(list[Hit]):
    """A list of hits, best first."""

    hidden = 0
    """The number of images excluded by the filters, or for having no other image to be compared with."""
    dated_by_file = 0
    """The number of images without a capture time that passed a date filter by their mtime."""
    weak = 0
    """The number of images that were left out because they do not fit the words."""
    unindexed = 0
    """The number of images that could not be searched, since they are offline and lack the method's descriptor."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """The results of a query. All arrays are in rank order."""

    query: Query
    annotations: Annotations
    _rows: Integers
    scores: Floats
    """The displayed pair scores; for outliers, the similarity to the nearest neighbours."""
    ranking_scores: Floats
    """The sort key, descending."""
    raw_scores: Floats
    """W, or a baseline's own score."""
    hidden_count: int = 0
    undated_count: int = 0
    remaining_count: int = 0
    """The number of further results that an exhaustive search would give."""
    weak_count: int = 0
    """The number of images that pass the filters, but do not fit the query's text."""
    pending_count: int = 0
    """The number of images that were not searched, because they lack a descriptor so far."""
    is_named: Mask | None = None
    """For a text query, see `TextMatches`."""
    has_keyword: Mask | None = None
    burst_ranks: Integers | None = None
    """In the open burst of a listing, the rank by sharpness from 1; elsewhere 0."""
    section_keys: Integers | None = None
    """In a listing by date or rating: the day since 1970, or the rating, which is -1 for a reject."""
    areas: Floats | None = None
    folded_counts: Integers | None = None

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def snapshot(self) -> IndexSnapshot:
        """The whole collection that was searched."""
        return self.annotations.snapshot

    @cached_property
    def ratings(self) -> Integers:
        return self.annotations.ratings[self._rows]

    @cached_property
    def flags(self) -> Integers:
        return self.annotations.flags[self._rows]

    @cached_property
    def images(self) -> IndexSnapshot:
        """The results, one row each."""
        is_whole_listing = len(self) == len(self.snapshot) and (np.diff(self._rows) == 1).all()
        return self.snapshot if is_whole_listing else self.snapshot.select_rows(self._rows)

    @property
    def image_ids(self) -> Integers:
        return self.images.image_ids

    @cached_property
    def is_identical(self) -> Mask:
        """Whether each result has the same bytes as a whole positive example."""
        examples = self.query.more if isinstance(self.query, RegionQuery) else self.query.positive_examples
        file_hashes = [image.file_hash for image in examples if image.file_hash is not None]
        return np.isin(self.snapshot.file_hashes[self._rows], file_hashes)

    def get_label(self, index: int) -> str | None:
        if self.has_matching_name(index) and self.scores[index] < WEAK_SCORE_LIMIT:
            return "Keyword matches" if self.has_matching_keyword(index) else "Name matches"
        return get_score_label(self.scores[index], self.query.score_labels) if self.query.has_score_labels else None

    @property
    def has_only_doubtful_matches(self) -> bool:
        """Whether a text query has results, but none that the model rates as good or that is named."""
        if self.is_named is None or not len(self) or not self.query.has_score_labels:
            return False
        return not self.is_named.any() and bool(self.scores.max() < GOOD_SCORE_LIMIT)

    def has_matching_name(self, index: int) -> bool:
        return self.is_named is not None and bool(self.is_named[index])

    def has_matching_keyword(self, index: int) -> bool:
        return self.has_keyword is not None and bool(self.has_keyword[index])

    def find_index(self, image_id: int | None) -> int | None:
        return self.images.find_row(image_id)

    def create_hits(self, indices: slice | Integers = np.s_[:]) -> Hits:
        hits = Hits()
        hits.hidden, hits.dated_by_file = self.hidden_count, self.undated_count
        hits.weak, hits.unindexed = self.weak_count, self.pending_count
        pvalue_kind = self.query.scoring_methods.pvalue_kind if self.query.has_ww_statistic else None
        arrays = np.arange(len(self)), self.scores, self.raw_scores, self.is_identical
        for index, score, raw_score, is_identical in zip(*(array[indices].tolist() for array in arrays), strict=True):
            w, pvalue = (raw_score, compute_pvalue(raw_score)) if pvalue_kind else (None, None)
            area = None if self.areas is None else tuple(self.areas[index].tolist())
            folded_count = 0 if self.folded_counts is None else int(self.folded_counts[index])
            path, label = self.snapshot.get_path(self._rows[index]), self.get_label(index)
            is_named = self.has_matching_name(index)
            hits.append(Hit(path, score, w, pvalue, area, folded_count, is_identical, pvalue_kind, label, is_named))
        return hits


def create_empty_ranking(query: Query, roots: Roots) -> Ranking:
    snapshot = create_empty_snapshot(roots)
    return Ranking(query, Annotations(snapshot), snapshot.image_ids, np.empty(0), np.empty(0), np.empty(0))
