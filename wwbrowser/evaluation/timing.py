"""The duration of each step of one query (journal paper, Tables 2 and 3)."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wwbrowser.descriptors.base import SimilarityMethod
from wwbrowser.evaluation.split import Split
from wwbrowser.imaging.preprocessing import read_working_image
from wwbrowser.numerics.wald_wolfowitz.statistic import standardise_runs
from wwbrowser.search.context import SearchContext

_REPEAT_COUNT = 15


@dataclass(frozen=True)
class QueryTime:
    """Durations on one core, with the query decoded and the database descriptors in memory."""

    extraction_s: float
    comparison_s: float
    """For the WW test: building the spanning trees and counting their runs."""
    statistic_s: float
    """The conversion of run counts to W; zero for a histogram."""

    @property
    def total_s(self) -> float:
        return self.extraction_s + self.comparison_s + self.statistic_s


def measure_query_time(context: SearchContext, split: Split, method: SimilarityMethod) -> QueryTime:
    pixels = read_working_image(split.snapshot.get_path(split.query_rows[0])).pixels
    descriptor, database_ids = method.extract_descriptor(pixels), split.snapshot.image_ids[split.database_rows]
    batch = method.stack_descriptors(context.reader.get_descriptors(method, database_ids))
    scoring_s, statistic_s = _measure_seconds(lambda: method.compute_raw_scores(descriptor, batch, workers=1)), 0.0
    if method.explainer:
        runs = np.full(len(batch), len(descriptor))
        statistic_s = _measure_seconds(lambda: standardise_runs(runs, 2 * runs, len(descriptor), len(descriptor)))
    return QueryTime(
        _measure_seconds(lambda: method.extract_descriptor(pixels)), max(scoring_s - statistic_s, 0), statistic_s
    )


def _measure_seconds(function: Callable[[], object]) -> float:
    """Return the minimum duration of repeated calls, since other load on the machine can only add time."""
    durations_s = []
    for _ in range(_REPEAT_COUNT):
        start_s = time.perf_counter()
        function()
        durations_s.append(time.perf_counter() - start_s)
    return min(durations_s)
